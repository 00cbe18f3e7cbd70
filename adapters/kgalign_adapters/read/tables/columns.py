"""The role of each column: the user's choice, else what its heading and cells suggest."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from kgalign.errors import InputError
from kgalign_adapters.read import vocabulary
from kgalign_adapters.read.choices import Role
from kgalign_adapters.read.meaning import roles
from kgalign_adapters.read.tables import headings
from kgalign_adapters.read.tables.identity import IRI, is_only_an_id, named_columns
from kgalign_adapters.read.tables.values import Texts, spread_sample

_DEGREES = r"[+-]?\d{1,3}(?:[.,]\d+)?(?:[eE][+-]\d+)?"
_POINT = r"[+-]?\d{1,2}\.\d+ *[,; ] *[+-]?\d{1,3}\.\d+"
_WKT = r"(?i)(?:<\S+> *)?POINT *\(.*"
_WORD = re.compile(r"[^\W\d_].*[^\W\d_]")
_MOSTLY = 0.8
"""The share of a column's cells that gives it a role. The others may be remarks or slips."""
_LONGEST_NAME = 120
"""A column of longer texts holds descriptions."""


class ColumnRoles(NamedTuple):
    """`unused` are the user's choices that name no column."""

    of: dict[str, Role]
    unused: dict[str, Role]
    notes: list[str]


def column_roles(columns: Mapping[str, Texts], key: str | None, given: Mapping[str, Role]) -> ColumnRoles:
    """`key` is the column that identifies the rows."""
    chosen = {heading: Role(role) for name, role in given.items() for heading in named_columns(columns, name)}
    samples = {heading: _sample(texts) for heading, texts in columns.items()}
    found = {heading: chosen.get(heading) or _guess(heading, sample) for heading, sample in samples.items()}
    if key is not None and key not in chosen and is_only_an_id(key):
        found[key] = Role.IGNORE
    has_parts = any(headings.PART_OF_NAME.fullmatch(headings.words_of(heading)) for heading in columns)
    names = [heading for heading in found if found[heading] is Role.NAME]
    if has_parts or any(_are_distinct(samples[heading]) for heading in names):  # then a `title` of Dr and Ms is none
        found |= {each: Role.ATTRIBUTE for each in names if each not in chosen and not _are_distinct(samples[each])}
    degrees = [heading for heading in found if found[heading] is Role.COORDINATES and _are_degrees(samples[heading])]
    if len(degrees) != 2:
        found |= {heading: Role.ATTRIBUTE for heading in degrees if heading not in chosen}

    notes = [
        f"The column {heading!r} does not hold plain degrees, such as -89.2, so it gives no coordinates."
        for heading, sample in samples.items()
        if found[heading] is Role.ATTRIBUTE and heading not in chosen and _is_axis(heading) and not _are_degrees(sample)
    ]
    if Role.NAME not in found.values() and not has_parts:
        free = {each: samples[each] for each in found if found[each] is Role.ATTRIBUTE and each not in chosen}
        if heading := _likeliest_name(free):
            found[heading] = Role.NAME
            notes.append(f"No column is headed name, so {heading!r} gives the names. --read-as COLUMN=name chooses.")
    unused = {name: role for name, role in given.items() if not named_columns(columns, name)}
    return ColumnRoles(found, unused, notes)


def axes(columns: Mapping[str, Texts], found: Mapping[str, Role], source: str) -> dict[str, str]:
    """The columns that give `latitude` and `longitude`: as their headings say, or else in this order."""
    degrees = [each for each in found if found[each] is Role.COORDINATES and _are_degrees(_sample(columns[each]))]
    if not degrees:
        return {}
    if len(degrees) != 2:
        raise InputError(
            f"Coordinates are one column of points, or two of latitude and longitude. {source} would have "
            f"{len(degrees)} of numbers: {', '.join(degrees)}."
        )
    first, second = map(headings.words_of, degrees)
    if headings.LONGITUDE.fullmatch(first) or headings.LATITUDE.fullmatch(second) or (first, second) == ("x", "y"):
        degrees.reverse()
    return dict(zip(degrees, ("latitude", "longitude"), strict=True))


def _sample(texts: Texts) -> Texts:
    return spread_sample(texts[texts != ""])


def _guess(heading: str, sample: Texts) -> Role:
    words = headings.words_of(heading)
    are_iris = _mostly(sample, IRI)
    if sample.empty or headings.EXPORTED.fullmatch(words):
        return Role.IGNORE
    if headings.ROW_NUMBER.fullmatch(words) and _counts_up(sample):
        return Role.IGNORE
    if known := roles.KNOWN.get(headings.stated_predicate(heading)):
        return known
    if headings.NAME.fullmatch(words):
        return Role.NAME
    if by_words := roles.role_of_words(words.replace("_", " ")):
        return by_words
    is_image = [bool(vocabulary.IMAGE_FILE.search(text)) for text in sample.tolist()]
    if sum(is_image) >= _MOSTLY * len(sample) or (are_iris and headings.IMAGE.fullmatch(words)):
        return Role.IMAGE
    if are_iris and headings.SAME_AS.fullmatch(words):
        return Role.SAME_AS
    if are_iris and headings.TYPE.fullmatch(words):
        return Role.TYPE
    if (_is_axis(heading) and _are_degrees(sample)) or _mostly(sample, _WKT) or _mostly(sample, _POINT):
        return Role.COORDINATES
    return Role.RELATION if are_iris else Role.ATTRIBUTE


def _likeliest_name(samples: Mapping[str, Texts]) -> str | None:
    """The first column of short, mostly distinct words. One headed like `product_name` comes before the others."""
    wordy = [
        heading
        for heading, sample in samples.items()
        if sum(bool(_WORD.search(text)) for text in sample.tolist()) >= _MOSTLY * len(sample)
        and sample.str.contains(r"(?i)^(?:\S*\d\S*|true|false)$|@|://").mean() < 0.5
        and sample.str.len().median() <= _LONGEST_NAME
        and _are_distinct(sample)
    ]
    headed = [heading for heading in wordy if headings.words_of(heading).endswith(("name", "title", "label"))]
    return next(iter(headed or wordy), None)


def _counts_up(sample: Texts) -> bool:
    if not sample.str.fullmatch("[0-9]{1,9}").all():
        return False
    numbers = sample.astype(int)
    return bool(numbers.is_unique and numbers.is_monotonic_increasing and numbers.iloc[0] <= 1)


def _are_distinct(sample: Texts) -> bool:
    return bool(2 * sample.nunique() > len(sample))


def _is_axis(heading: str) -> bool:
    words = headings.words_of(heading)
    return bool(headings.LATITUDE.fullmatch(words) or headings.LONGITUDE.fullmatch(words))


def _are_degrees(sample: Texts) -> bool:
    return _mostly(sample, _DEGREES)


def _mostly(sample: Texts, pattern: str) -> bool:
    return bool(len(sample) and sample.str.fullmatch(pattern).mean() >= _MOSTLY)
