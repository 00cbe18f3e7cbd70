"""The words of a name that tell a thing from its siblings."""

import re
from typing import NamedTuple

from kgalign.compare.names import PARTICLES, ROMAN
from kgalign.compare.text import plain

_ASIDE = re.compile(r"\([^()]*\)|\b[^\W\d]\.|['’]s\b")
"""A remark in brackets, an initial, or a possessive."""
_SECOND_CENTURY = re.compile(r"(?<=\d{4}[-–/])\d\d(?=\d\d\b)")
"""The season 2009-2010 is also written 2009-10."""
_PART = re.compile(r"[a-z+#]+|[\d.]+")
_FILLERS = {
    *PARTICLES,
    *("an", "part", "vol", "volume"),
    *("inc", "incorporated", "corp", "corporation", "co", "company", "ltd", "limited", "llc", "plc", "gmbh", "ag"),
}
_MARKS = {
    *("pro", "max", "plus", "mini", "ultra", "lite", "air", "slim", "xs", "xl", "xxl", "se", "ti", "zero", "deluxe"),
    *("junior", "senior", "younger", "elder", "old", "new", "non", "anti"),
    *("north", "south", "east", "west", "northern", "southern", "eastern", "western"),
    *("central", "upper", "lower", "inner", "outer"),
}
_SPELLINGS = ROMAN | {"jr": "junior", "sr": "senior"}
_MOST_ORDERED = 24
"""The order of a longer name's last words is not looked at."""


class Parts(NamedTuple):
    """A name's words and numbers, each in one spelling: "128GB" is "128 GB", and "Rocky II" is "Rocky 2".

    Attributes:
        telling: Less those that sources add or drop at will.
        marks: Of those: numbers, words such as "Pro" and "South", and a closing letter.
        wording: A number that names share if their other telling parts are the same, in any order.
        order: One that they share only if these are also in one order, from any start, as in "Curie, Marie".
    """

    written: list[str]
    telling: list[str]
    marks: list[str]
    wording: int
    order: int


def read_parts(name: str) -> Parts:
    telling = [part for part in _split(_ASIDE.sub(" ", name)) if part not in _FILLERS]
    marks = [part for part in telling if part in _MARKS or part[0].isdigit()]
    if len(telling) > 1 and len(telling[-1]) == 1:
        marks.append(telling[-1])
    words = [part for part in telling if part not in marks][:_MOST_ORDERED]
    turned = min((words[start:] + words[:start] for start in range(len(words))), default=[])
    return Parts(_split(name), telling, marks, hash(tuple(sorted(words))), hash(tuple(turned)))


def _split(name: str) -> list[str]:
    return [_SPELLINGS.get(part, part) for part in _PART.findall(plain(_SECOND_CENTURY.sub("", name)))]
