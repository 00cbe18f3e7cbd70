"""The IRIs of a table's rows."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from kgalign.errors import InputError
from kgalign_adapters.iris import expand, guessed_base, record_iri
from kgalign_adapters.messages import excerpt
from kgalign_adapters.read.tables import headings
from kgalign_adapters.read.tables.values import Texts

IRI = r"(?:https?://|urn:)\S+"
_PLAIN = r"[A-Za-z0-9._~-]+"


def id_column(columns: Mapping[str, Texts], wanted: Sequence[str], source: str) -> str | None:
    """The column that the user names, else one headed as the id, else any id that every row has to itself."""
    words = {heading: headings.words_of(heading) for heading in columns}
    if wanted:
        if found := [heading for name in wanted for heading in named_columns(columns, name)]:
            return found[0]
        raise InputError(
            f"{source} has no column {' or '.join(wanted)} to identify its rows by. "
            f"Its columns are {excerpt(', '.join(columns), 400)}."
        )
    filled = [heading for heading in columns if (columns[heading] != "").any()]
    for heading in filled:
        if is_only_an_id(heading) and _are_iris(columns[heading]):
            return heading
    for heading in filled:
        if headings.ID.fullmatch(words[heading]):
            return heading
    for heading in filled:
        is_id = headings.SOME_ID.fullmatch(words[heading]) and not headings.EXPORTED.fullmatch(words[heading])
        if (is_id or (heading == "column 1" and _are_iris(columns[heading]))) and _is_key(columns[heading]):
            return heading
    return None


def named_columns(columns: Iterable[str], name: str) -> list[str]:
    """The column that an option names, by its heading or in another spelling of that."""
    words = headings.words_of(name.removeprefix("column:"))
    stated = headings.stated_predicate(name)
    exact = [heading for heading in columns if heading == name or (stated and expand(heading) == stated)]
    return exact or [heading for heading in columns if not stated and headings.words_of(heading) == words]


def is_only_an_id(heading: str) -> bool:
    """Whether a column that identifies the rows says nothing else of them, as an ISBN would."""
    words = headings.words_of(heading)
    return bool(headings.ID.fullmatch(words) or headings.IRI_HOLDER.fullmatch(words)) or heading == "column 1"


def made_up_base(name: str, columns: Iterable[Texts]) -> str:
    """A base that no other table has, so that two tables' rows are never taken for one because both are number 1."""
    digests = sorted(hashlib.sha256("\n".join(texts.tolist()).encode()).hexdigest() for texts in columns)
    return guessed_base(hashlib.sha256(ascii([name, digests]).encode()).hexdigest())


def identify(columns: Mapping[str, Texts], heading: str | None, base: str) -> tuple[Texts, list[str]]:
    """Each row's IRI, and notes on them.

    Rows with one IRI are one entity. Any other id that several rows have identifies none of them.
    """
    index = next(iter(columns.values())).index
    numbered = base + "row/" + pd.Series(range(1, len(index) + 1), index).astype("str")
    if heading is None:
        note = "No column identifies the rows, so their numbers stand in. --identify-by COLUMN names one."
        return numbered, [note]
    ids = columns[heading].str.replace(r"^(\d+)\.0$", r"\1", regex=True)
    iris = iris_for(ids, base)
    is_shared = ids.duplicated(keep=False) & (ids != "")
    if is_only_an_id(heading):
        is_shared &= iris.str.startswith(base) & ~ids.str.fullmatch(IRI)
    notes = [] if headings.ID.fullmatch(headings.words_of(heading)) else [f"The rows are identified by {heading!r}."]
    if (is_blank := ids == "").any():
        notes.append(f"{_rows(is_blank)} no {heading!r}, so row numbers stand in.")
    if is_shared.any():
        example = excerpt(ids[is_shared].iloc[0], 60)
        notes.append(f"{_rows(is_shared)} the same {heading!r} as another ({example!r}), so row numbers stand in.")
    return iris.mask(is_blank | is_shared, numbered), notes


def iris_for(ids: Texts, base: str) -> Texts:
    """An IRI stays, a well-known prefix is spelled out, and any other id follows `base`."""
    unusual = ~ids.str.fullmatch(_PLAIN)
    iris = base + ids
    iris[unusual] = [_iri_for(expand(text), base) for text in ids[unusual].tolist()]
    return iris


def _iri_for(text: str, base: str) -> str:
    """A web address stays even if it is not valid, as it does in RDF."""
    return text if text.startswith(("http://", "https://")) else record_iri(text, base)


def _are_iris(texts: Texts) -> bool:
    return bool(texts[texts != ""].str.fullmatch(f"<?{IRI}").all())


def _is_key(texts: Texts) -> bool:
    return bool((texts != "").all() and texts.is_unique)


def _rows(which: "pd.Series[bool]") -> str:
    return f"Row {which.idxmax()} has" if which.sum() == 1 else f"{which.sum():,} rows, from row {which.idxmax()}, have"
