"""IRIs and paths of predicates as short, plain words."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

SHORT_TEXT, LONG_TEXT = 80, 240
"""The characters of about one line on a page, and of three."""
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")


def path_label(path: Sequence[str]) -> str:
    """`birth place`, `address / city`, or `capital (inverse)` for a predicate that is followed backwards."""
    steps = (f"{plain_name(step[1:])} (inverse)" if step.startswith("^") else plain_name(step) for step in path)
    return clipped(" / ".join(steps))


def plain_name(iri: str) -> str:
    """The end of a predicate's or a class's IRI, with its words apart."""
    first, *rest = _HUMP.split(local_name(iri).replace("_", " "))
    return " ".join([first, *(word[0].lower() + word[1:] for word in rest)])


def local_name(iri: str) -> str:
    return unquote(re.split("[/#:]" if iri.startswith("urn:") else "[/#]", iri.rstrip("/#"))[-1])


def clipped(text: str, length: int = LONG_TEXT) -> str:
    return text if len(text) <= length else text[:length] + "…"
