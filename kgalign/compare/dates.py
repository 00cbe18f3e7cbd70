"""Dates and years."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kgalign.compare.comparison import Key, Prepared, first_met
from kgalign.compare.edits import edits
from kgalign.compare.text import plain
from kgalign.graph import Ints

_ZONE = r"(?:Z|[+-]\d\d:\d\d)?"
_ISO = re.compile(rf"\+?(-?\d{{4}})[-/.](\d\d?)(?:[-/.](\d\d?))?(?:{_ZONE}|[T ]\d\d?:.*)", re.ASCII)
_YEAR = re.compile(rf"(?:c\.|ca\.?|circa|about|um|~)? ?\[?\+?(-?\d{{1,4}})(?:\.0)?\??\]?{_ZONE}", re.ASCII)
_COMPACT = re.compile(r"(1[5-9]\d\d|20\d\d)(\d\d)(\d\d)", re.ASCII)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})(?: \d\d?:.*)?", re.ASCII)
_WORDED = re.compile(
    r"(?:(\d\d?)(?:st|nd|rd|th|er)? (?:de |of )?)?([a-z]{3,10}) (?:(\d\d?)(?:st|nd|rd|th)? )?(?:de )?(\d{4})"
)
_MONTHS = (
    "jan january januar janvier enero gennaio januari janeiro",
    "feb february februar fevrier febrero febbraio februari fevereiro",
    "mar march marz mars marzo maart marco",
    "apr april avril abril aprile",
    "may mai mayo maggio mei maio",
    "jun june juni juin junio giugno junho",
    "jul july juli juillet julio luglio julho",
    "aug august aout agosto augustus",
    "sep sept september septembre septiembre settembre setembro",
    "oct october oktober octobre octubre ottobre outubro",
    "nov november novembre noviembre novembro",
    "dec december dezember decembre diciembre dicembre dezembro",
)
_MONTH_NUMBERS = {name: number for number, names in enumerate(_MONTHS, 1) for name in names.split()}
_MOSTLY = 0.8
"""Four digits are read as a year only if this share of the predicate's values look like dates."""


class DateStyle(NamedTuple):
    """What one date cannot tell, and the other values of its attribute do.

    Attributes:
        years, compact: Whether plain digits, such as 1960 and 19601105, are dates.
        day_first: How to read 05/11/1960. None if nothing tells, and then only its year is used.
    """

    years: bool = False
    compact: bool = False
    day_first: bool | None = None

    @classmethod
    def of(cls, texts: Sequence[str], datatype: str) -> "DateStyle":
        years = sum(1000 <= int(found[1]) <= 2100 for text in texts if (found := _YEAR.fullmatch(text)))
        dates = sum(bool(_ISO.fullmatch(text)) for text in texts)
        compact = [found for text in texts if (found := _COMPACT.fullmatch(text))]
        days = sum(1 <= int(found[2]) <= 12 and 1 <= int(found[3]) <= 31 for found in compact)
        slashed = [found for text in texts if (found := _YEAR_LAST.fullmatch(text))]
        day_first = sum((int(found[1]) > 12 or found[2] == ".") - (int(found[3]) > 12) for found in slashed)
        return cls(
            years=datatype.endswith("#gYear") or years + dates + len(slashed) >= _MOSTLY * len(texts),
            compact=days >= _MOSTLY * len(texts),
            day_first=day_first > 0 if day_first else None,
        )


def read_date(text: str, style: DateStyle) -> str | None:
    """The date in its canonical spelling, if that is all the text says."""
    if style.years and (found := _YEAR.fullmatch(text)):
        return _spelled(found[1])
    if style.compact and (found := _COMPACT.fullmatch(text)):
        return _spelled(*found.groups())
    if (found := _ISO.fullmatch(text)) and _is_month(found):
        return _spelled(*found.groups("0"))
    if found := _YEAR_LAST.fullmatch(text):
        first, _, second, year = found.groups()
        day_first = int(first) > 12 if max(int(first), int(second)) > 12 or first == second else style.day_first
        if day_first is None:
            return _spelled(year)
        return _spelled(year, second, first) if day_first else _spelled(year, first, second)
    if text[-4:].isdigit() and (found := _WORDED.fullmatch(plain(text))) and found[2] in _MONTH_NUMBERS:
        return _spelled(found[4], _MONTH_NUMBERS[found[2]], found[1] or found[3] or 0)
    return None


def _is_month(found: re.Match[str]) -> bool:
    """1960.11 is a number, and 2010-13 a span of years."""
    return int(found[2]) <= 12 and bool(found[3] or (len(found[2]) == 2 and "." not in found[0]))


def _spelled(year: str, month: str | int = 0, day: str | int = 0) -> str:
    return f"{int(year)} {int(month):02} {int(day):02}"


class Date:
    """A date is spelled "1960 11 05", with 00 for a part that is not known."""

    name = "date"
    levels: tuple[str, ...] = (
        "the same",
        "the same as far as both are known",
        "a typo apart",
        "within a year",
        "within five years",
        "different",
    )

    def keys(self, value: str) -> Iterator[Key]:
        year, month, day = value.split()
        if day != "00":
            yield "day", year + month + day
        if month != "00":
            yield "month", f"{year}-{month}"
        yield "year", year

    def parts(self, values: Sequence[str]) -> Ints:
        """(values, 3) year, month and day."""
        return np.array([value.split() for value in values], np.int64).reshape(-1, 3)

    def prepare(self, values: Sequence[str]) -> Prepared:
        rows = [(*map(int, value.split()), value.replace(" ", "")) for value in values]
        return np.array(rows, [("year", int), ("month", int), ("day", int), ("digits", object)])

    def grade(self, left: Prepared, right: Prepared) -> Ints:
        gap = np.abs(left["year"] - right["year"])
        vague = [_is_vague(dates) for dates in (left, right)]
        same_month = (left["month"] == right["month"]) | (left["month"] == 0) | (right["month"] == 0)
        compatible = (gap == 0) & ((vague[0] | vague[1]) | same_month & ((left["day"] == 0) | (right["day"] == 0)))
        distance = edits(left["digits"], right["digits"])
        swapped = (gap == 0) & (left["month"] == right["day"]) & (left["day"] == right["month"])
        mistyped = ~vague[0] & ~vague[1] & ((distance <= 1) | swapped)
        return first_met(distance == 0, compatible, mistyped, gap <= 1, gap <= 5)


def _is_vague(dates: Prepared) -> Prepared:
    """Many sources write the first of January where they know only the year."""
    vague: Prepared = (dates["month"] == 0) | (dates["month"] == 1) & (dates["day"] == 1)
    return vague


DATE = Date()
