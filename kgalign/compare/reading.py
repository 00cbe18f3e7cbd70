"""Tells which kind each value of an attribute is."""

from collections.abc import Sequence
from typing import NamedTuple

from kgalign.compare.comparison import Comparison
from kgalign.compare.dates import DATE, DateStyle, read_date
from kgalign.compare.identifiers import IDENTIFIER, are_identifiers, are_serials, read_address, squashed
from kgalign.compare.phrases import PHRASE
from kgalign.compare.points import POINT, read_point
from kgalign.compare.quantities import QUANTITY, read_quantity
from kgalign.compare.text import is_null, plain
from kgalign.graph import Literal

COMPARISONS: tuple[Comparison, ...] = (PHRASE, QUANTITY, DATE, POINT, IDENTIFIER)
_SAMPLE = 1000
"""This many values show what kind a predicate holds."""
_MEASURES = ("#decimal", "#double", "#float")


class Value(NamedTuple):
    """A value in the canonical spelling of its kind."""

    kind: Comparison
    text: str


class Style(NamedTuple):
    """How an attribute writes its values. `serial` ones only number the records."""

    dates: DateStyle = DateStyle()
    identifiers: bool = False
    serial: bool = False

    @classmethod
    def of(cls, literals: Sequence[Literal]) -> "Style":
        texts = [literal.text.strip() for literal in literals]
        sample, datatype = texts[:: len(texts) // _SAMPLE + 1], literals[0].datatype
        dates = DateStyle.of(sample, datatype)
        if dates.years or dates.compact:
            return cls(dates)
        serial = any(map(str.isdigit, "".join(sample[:5]))) and are_serials(texts)
        measured = datatype.endswith(_MEASURES) or (" " in sample[0] and read_quantity(sample[0]))
        return cls(dates, serial or (not measured and are_identifiers(sample)), serial)


def read_value(text: str, style: Style) -> Value | None:
    """The value that a literal states, if any.

    >>> read_value("1500 g", Style()).text == read_value("1.5 kg", Style()).text
    True
    """
    text = text.strip()
    if is_null(text):
        return None
    if found := read_address(text):
        return Value(IDENTIFIER, found)
    if len(text) < 120 and any(map(str.isdigit, text)):
        if found := read_date(text, style.dates):
            return Value(DATE, found)
        if found := read_point(text):
            return Value(POINT, found)
        if style.identifiers:
            return Value(IDENTIFIER, squashed(text))
        if found := read_quantity(text):
            return Value(QUANTITY, found)
    return Value(PHRASE, found) if (found := plain(text)) else None


def common_kind(left: Comparison, right: Comparison) -> Comparison:
    """Values of different kinds are compared as text."""
    return left if left is right else PHRASE


def grade(left: Value, right: Value) -> tuple[int, str] | None:
    """The level of two values' closeness and its label, unless they are simply different."""
    kind = common_kind(left.kind, right.kind)
    level = int(kind.grade(kind.prepare([left.text]), kind.prepare([right.text]))[0])
    return (level, kind.levels[level]) if level < len(kind.levels) - 1 else None
