"""The words of a name that tell a thing from its siblings."""

import re

from kgalign.compare.names import PARTICLES, ROMAN
from kgalign.compare.text import plain

_ASIDE = re.compile(r"\([^()]*\)|\b[^\W\d]\.|['’]s\b")
"""A remark in brackets, an initial, or a possessive."""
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


def parts(name: str) -> list[str]:
    """Its words and numbers, each in one spelling, so that "128GB" is "128 GB" and "Rocky II" is "Rocky 2"."""
    return [_SPELLINGS.get(part, part) for part in _PART.findall(plain(name))]


def telling_parts(name: str) -> list[str]:
    """Less those that sources add or drop at will."""
    return [part for part in parts(_ASIDE.sub(" ", name)) if part not in _FILLERS]


def marks(telling: list[str]) -> list[str]:
    """Of a name's telling parts: numbers, words such as "Pro" and "South", and a closing letter."""
    closing = [part for part in telling[1:][-1:] if len(part) == 1]
    return [part for part in telling if part in _MARKS or part[0].isdigit()] + closing
