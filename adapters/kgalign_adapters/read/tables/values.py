"""One spelling for the numbers, dates and truth values of a column, however a locale wrote them.

A column is judged as a whole. Where it leaves the meaning open, its cells stay as they were typed, and a note says why.
"""

from collections.abc import Mapping
from typing import TypeAlias

import pandas as pd

from kgalign_adapters.read.tables import headings

Texts: TypeAlias = "pd.Series[str]"

_EXPONENT = r"(?:[eE][+-]\d+)?"
_NUMBERS = {
    ".": rf"[+-]?(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:[,']\d{{3}})+|[1-9]\d{{0,2}}(?: \d{{3}})+)(?:\.\d+)?{_EXPONENT}",
    ",": rf"[+-]?(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:[.']\d{{3}})+|[1-9]\d{{0,2}}(?: \d{{3}})+)(?:,\d+)?{_EXPONENT}",
}
"""By the decimal mark."""
_NO_NUMBER = ("nan", "n/a", "na", "null", "none", "-", "inf", "-inf", "infinity", "-infinity")
_DATE_FORMATS = ("%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y")
_DAY_FIRST, _MONTH_FIRST = "%d/%m/%Y", "%m/%d/%Y"
_MOSTLY = 0.75
"""The share of a column's cells that makes it one of numbers or dates. The others may be remarks, such as `unknown`."""
_SAMPLE = 2_000
"""Enough cells to tell a column's form, and to meet the rare one that shows its decimal mark."""


def spread_sample(texts: Texts) -> Texts:
    """Cells from the whole length of a column, as its start may be unlike the rest."""
    return texts.iloc[:: len(texts) // _SAMPLE + 1]


def decimal_mark(columns: Mapping[str, Texts]) -> str:
    """The mark that the table's numbers show, if they agree on one: `1,5` does, and `1,500` does not."""
    marks = {_own_mark(_sample(texts)) for texts in columns.values()} - {""}
    return marks.pop() if len(marks) == 1 else ""


def respelled(heading: str, texts: Texts, mark: str) -> tuple[Texts, list[str]]:
    """The distinct, non-empty `texts` of a column in their plain spelling. `mark` is the table's decimal mark."""
    sample = _sample(texts)
    if sample.str.lower().isin(("true", "false")).all():
        return texts.str.lower(), []
    if headings.DATE.fullmatch(headings.words_of(heading)) and _has_day_numbers(sample):
        return texts, [f"The column {heading!r} seems to hold a spreadsheet's day numbers. Format it as dates."]
    if _is_numeric(sample):
        return _numbers(heading, texts, _own_mark(sample) or mark)
    if sample.str.fullmatch(r"\d{1,2}[/-]\d{1,2}[/-]\d{4}").mean() >= _MOSTLY:
        return _slashed_dates(heading, texts)
    for form in _DATE_FORMATS if sample.str.contains(r"\d{4}").mean() >= _MOSTLY else ():
        if _dates(sample, form).notna().mean() >= _MOSTLY:
            return _dates(texts, form).fillna(texts), []
    return texts, []


def _sample(texts: Texts) -> Texts:
    sample = spread_sample(texts).str.normalize("NFKC")
    return sample[(sample != "") & ~sample.str.lower().isin(_NO_NUMBER)]


def _has_day_numbers(sample: Texts) -> bool:
    is_day_number, is_date = sample.str.fullmatch(r"[1-5]\d{4}(?:\.0)?"), sample.str.match(r"\d{4}-\d\d-\d\d")
    return bool(is_day_number.any() and (is_day_number | is_date).mean() >= _MOSTLY)


def _is_numeric(sample: Texts) -> bool:
    return bool((sample.str.fullmatch(_NUMBERS["."]) | sample.str.fullmatch(_NUMBERS[","])).mean() >= _MOSTLY)


def _own_mark(sample: Texts) -> str:
    if not _is_numeric(sample):
        return ""
    point, comma = (sample.str.fullmatch(pattern) for pattern in _NUMBERS.values())
    by_point, by_comma = (point & ~comma).sum(), (comma & ~point).sum()
    return "." if by_point > by_comma else "," if by_comma > by_point else ""


def _numbers(heading: str, texts: Texts, mark: str) -> tuple[Texts, list[str]]:
    texts = texts.mask(texts.str.lower().isin(_NO_NUMBER), "")
    if not texts.str.isascii().all():  # full-width digits
        texts = texts.str.normalize("NFKC")
    notes = []
    is_number = texts.str.fullmatch(_NUMBERS[mark or "."])
    if not mark and (unclear := is_number & texts.str.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")).any():
        is_number &= ~unclear
        example = texts[unclear].iloc[0]
        notes.append(
            f"In the column {heading!r}, {example!r} may have a decimal mark or a thousands separator, so such cells "
            "stay as typed. Save numbers with a decimal point and no separators."
        )
    plain = texts.str.replace("[ ',]" if mark != "," else "[ '.]", "", regex=True).str.replace(",", ".", regex=False)
    inexact = is_number & (plain.str.contains("[eE]") | plain.str.contains(".", regex=False) & (plain.str.len() > 16))
    if inexact.any():  # a float has 15 digits, and any more are noise
        plain = plain.mask(inexact, plain[inexact].map(lambda text: f"{float(text):.15g}"))
    plain = plain.str.replace(r"\.0*$", "", regex=True).str.replace(r"(\.\d*[1-9])0+$", r"\1", regex=True)
    return plain.where(is_number, texts), notes


def _slashed_dates(heading: str, texts: Texts) -> tuple[Texts, list[str]]:
    slashed = texts.str.replace("-", "/", regex=False)
    day_first, month_first = _dates(slashed, _DAY_FIRST), _dates(slashed, _MONTH_FIRST)
    only_day_first = (day_first.notna() & month_first.isna()).any()
    only_month_first = (month_first.notna() & day_first.isna()).any()
    if only_day_first != only_month_first:
        return (day_first if only_day_first else month_first).fillna(texts), []
    return texts, [
        f"The column {heading!r} does not show whether its dates, such as {texts.iloc[0]!r}, start with the day or "
        "the month, so they stay as typed. Save dates as 2024-01-31."
    ]


def _dates(texts: Texts, form: str) -> Texts:
    """In ISO's form, and missing where `form` does not fit."""
    return pd.to_datetime(texts, format=form, errors="coerce").dt.date.astype("str")
