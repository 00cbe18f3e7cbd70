"""Labels, as PyKEEN and the research data sets name their entities, and the IRIs that stand for them.

A label that is no IRI goes behind a base that only its own graph has. Otherwise `17` or `Paris` in two graphs would
be one IRI, and count as one entity.
"""

import re

from kgalign_adapters.iris import GUESSED_BASE

_KEPT = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://|urn:|_:")


def iri_for(label: str, base: str) -> str:
    return label if _KEPT.match(label) else base + label


def label_for(iri: str) -> str:
    """The inverse of `iri_for`, where kgalign made up the base."""
    return GUESSED_BASE.sub("", iri)
