"""Plain RDF 1.1, a line for each link, which every parser and store reads. It carries no confidences."""

import re

from kgalign_adapters.iris import PREFIXES, shorten
from kgalign_adapters.write.link_set import LinkSet

_UNICODE_SPACE = re.compile(r"[^\S \n]")
"""An IRI may hold one, such as a no-break space, but rdflib reads it only as an escape."""


def n_triples(link_set: LinkSet) -> str:
    return _lines(link_set, f"<{link_set.predicate}>")


def n_quads(link_set: LinkSet) -> str:
    return _lines(link_set, f"<{link_set.predicate}>", f" <{link_set.graph}>")


def turtle(link_set: LinkSet) -> str:
    prefix, _, local = shorten(link_set.predicate).partition(":")
    if not (PREFIXES.get(prefix, "") + local == link_set.predicate and local.isascii() and local.isalnum()):
        return n_triples(link_set)
    return f"@prefix {prefix}: <{PREFIXES[prefix]}> .\n\n" + _lines(link_set, f"{prefix}:{local}")


def _lines(link_set: LinkSet, verb: str, graph: str = "") -> str:
    text = "".join(sorted(f"<{left}> {verb} <{right}>{graph} .\n" for left, right, _ in link_set.links))
    return _UNICODE_SPACE.sub(lambda space: f"\\u{ord(space[0]):04X}", text)
