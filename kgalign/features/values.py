"""The keys under which two literals can agree: their text, their words, rounded numbers and parts of dates."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from kgalign.features.text import words

KINDS = ("text", "word", "3 digits", "5 digits", "day", "month", "year")
MAX_WORDS = 64
"""A long text is known by its whole and by its first distinct words."""

_NUMBER = re.compile(r"[+-]?(?:0|[1-9]\d{0,17})(?:\.\d{1,30})?(?:[eE][+-]?\d{1,2})?", re.ASCII)
_QUANTITY = re.compile(r"([+-]?[1-9]\d{0,2}(?:,\d{3}){1,5}(?:\.\d+)?|[+-]?\d{1,15}(?:\.\d+)?(?= \D))(?: |$)", re.ASCII)
_DATE = re.compile(r"(-?\d{4})-(0[1-9]|1[0-2])(?:-([0-3]\d))?(?:$|[T Z+])", re.ASCII)
_SERIAL = re.compile(r"(\D{0,40})(\d{1,12})(?:\.0)?", re.ASCII)


def keys(text: str, *, identifier: bool = False) -> Iterator[tuple[str, str]]:
    """(kind, key) for a literal. An identifier is only ever compared whole."""
    text = text.strip()
    if _NUMBER.fullmatch(text):
        number = float(text)
        # Digits alone stay as written, since a float cannot tell long identifiers apart.
        yield "text", text if text.isdigit() else f"{number:.15g}"
        if not identifier:
            yield from _rounded(number)
            if "." in text and 1000 <= number < 2200:
                yield from _fractional_year(number)
    elif date := _DATE.match(text):
        year, month, day = date.groups()
        if day:
            yield "day", f"{int(year)}-{month}-{day}"
        yield "month", f"{int(year)}-{month}"
        yield "year", str(int(year))
    elif found := words(text):
        yield "text", "".join(found)
        if not identifier:
            yield from (("word", word) for word in list(dict.fromkeys(found))[:MAX_WORDS])
            if quantity := _QUANTITY.match(text):
                yield from _rounded(float(quantity[1].replace(",", "")))


def are_identifiers(texts: Sequence[str]) -> bool:
    """Whether an attribute's values are long, nearly all distinct, made of digits and of one or two fixed lengths."""
    codes = [code for text in texts if (code := re.sub(r"[- ]", "", text))[:-1].isdigit() and not _DATE.match(text)]
    lengths = Counter(map(len, codes)).most_common(2)
    # Quantities spread over neighbouring lengths; ISBNs have 10 or 13 digits, and GTINs 8, 12, 13 or 14.
    fixed = sum(count for length, count in lengths if length >= 8) + sum(n for size, n in lengths[:1] if 5 <= size < 8)
    return fixed >= 0.9 * len(texts) and len(set(codes)) >= 0.8 * len(codes)


def are_serials(texts: Sequence[str]) -> bool:
    """Whether an attribute's values count up, as row numbers do. Two sources' counts agree by accident."""
    found = [serial for text in texts if (serial := _SERIAL.fullmatch(text))]
    numbers = sorted({int(serial[2]) for serial in found})
    if len(numbers) < max(0.8 * len(texts), 3) or len({serial[1] for serial in found}) > 1:
        return False
    steps = sorted(later - earlier for earlier, later in pairwise(numbers))
    return steps[len(steps) // 2] <= 3 or steps[len(steps) // 4] == steps[3 * len(steps) // 4]


def _rounded(number: float) -> Iterator[tuple[str, str]]:
    yield "5 digits", f"{number:.4e}"
    if not (number.is_integer() and 1000 <= number < 10000):  # more often a year or a code than a measure
        yield "3 digits", f"{number:.2e}"


def _fractional_year(number: float) -> Iterator[tuple[str, str]]:
    """A time on the border of two months may mean the end of one or the start of the next."""
    for months in sorted({math.floor(number * 12 - 0.05), math.floor(number * 12 + 0.05)}):
        yield "month", f"{months // 12}-{months % 12 + 1:02}"
        yield "year", str(months // 12)
