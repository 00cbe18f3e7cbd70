"""Numbers, and measures with a unit."""

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from kgalign.compare.comparison import Key, Prepared, first_met
from kgalign.compare.edits import edits
from kgalign.graph import Ints

_BARE = re.compile(r"[+-]?(?:0|[1-9]\d{0,14})(?:\.\d{1,30})?(?:[eE][+-]?\d{1,2})?", re.ASCII)
_GROUPED = r"[1-9]\d{0,2}(?:,\d{3}){1,4}(?:\.\d+)?"
_MEASURE = re.compile(
    rf"[$€£¥]? ?(?:(?P<point>[+-]?(?:{_GROUPED}|(?:0|[1-9]\d{{0,14}})(?:\.\d+)?))"
    r"|(?P<comma>[+-]?(?:[1-9]\d{0,2}(?:\.\d{3}){1,4}|\d{1,15}),\d+)) ?(?P<unit>[a-z²$€£¥%]{1,3}2?)?\.?"
)
_LEADING = re.compile(r"([1-9]\d{0,2}(?: \d{3}){1,4}(?:\.\d+)?|\d{1,15}(?:\.\d+)?) [a-z]")
_UNITS = {
    **dict.fromkeys(["", "%", "$", "€", "£", "¥", "usd", "eur", "gbp", "chf", "kg", "m", "m2", "m²", "l", "s"], 1.0),
    **{"mg": 1e-6, "g": 1e-3, "t": 1e3, "oz": 0.028349523125, "lb": 0.45359237, "lbs": 0.45359237},
    **{"mm": 1e-3, "cm": 1e-2, "km": 1e3, "in": 0.0254, "ft": 0.3048, "mi": 1609.344},
    **{"ha": 1e4, "km2": 1e6, "km²": 1e6, "ml": 1e-3, "cl": 1e-2, "ms": 1e-3, "sec": 1.0, "min": 60.0, "h": 3600.0},
    **{"w": 1e-6, "kw": 1e-3, "mw": 1.0, "gw": 1e3},
}
"""Factors to the unit in which a bare number of each dimension is most often meant."""


def read_quantity(text: str) -> str | None:
    """The number, if that is all the text says. A measure is converted to its dimension's usual unit."""
    if _BARE.fullmatch(text):
        return f"{float(text):.15g}"
    measure = _MEASURE.fullmatch(text.lower())
    if not measure or (unit := measure["unit"] or "") not in _UNITS:
        return None
    if len(unit) == 1 and unit.isalpha() and not text.endswith(f" {unit}"):  # 12L and 4G are more often codes
        return None
    digits = measure["point"].replace(",", "") if measure["point"] else measure["comma"].replace(".", "")
    return f"{float(digits.replace(',', '.')) * _UNITS[unit]:.15g}"


def leading_number(phrase: str) -> float | None:
    """The number in a phrase such as "1 200 inhabitants"."""
    found = _LEADING.match(phrase)
    return float(found[1].replace(" ", "")) if found else None


def rounded(number: float) -> Iterator[Key]:
    yield "5 digits", f"{number:.4e}"
    if not (number.is_integer() and 1000 <= number < 10000):  # more often a year or a code than a measure
        yield "3 digits", f"{number:.2e}"


class Quantity:
    """A quantity is spelled with up to 15 significant digits."""

    name = "number"
    levels: tuple[str, ...] = ("the same", "within 1%", "a digit apart", "within 10%", "within 40%", "different")

    def keys(self, value: str) -> Iterator[Key]:
        yield "text", value
        yield from rounded(float(value))
        if "." in value and 1000 <= float(value) < 2200:
            yield from _fractional_year(float(value))

    def prepare(self, values: Sequence[str]) -> Prepared:
        return np.array([(float(value), value) for value in values], [("number", float), ("digits", object)])

    def grade(self, left: Prepared, right: Prepared) -> Ints:
        sizes = np.abs([left["number"], right["number"]])
        gap = np.abs(left["number"] - right["number"]) / np.maximum(sizes.max(0), 1e-300)
        mistyped = (sizes.min(0) >= 1000) & (edits(left["digits"], right["digits"]) <= 1)
        return first_met(gap < 1e-9, gap <= 0.01, mistyped, gap <= 0.1, gap <= 0.4)


def _fractional_year(number: float) -> Iterator[Key]:
    """A time on the border of two months may mean the end of one or the start of the next."""
    for months in sorted({math.floor(number * 12 - 0.05), math.floor(number * 12 + 0.05)}):
        yield "month", f"{months // 12}-{months % 12 + 1:02}"
        yield "year", str(months // 12)


QUANTITY = Quantity()
