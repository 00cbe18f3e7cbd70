"""Attributes that tell of a source's record, and not of the thing. Two sources never agree on when they entered it."""

import re

import numpy as np

from kgalign.graph import Graph, Ints

_CONCEPT = "http://www.w3.org/2004/02/skos/core#Concept"
_OF_ANY_RECORD = re.compile(
    r"(date|last|record)?(modified|updated)(at|on|by|date|time)?|last(update|change|changed|edited)|modificationdate"
    r"|(created|inserted|imported)at|record(created|creator)|dateadded|generatedattime|changenote|editorialnote"
)
_OF_A_CONCEPT = re.compile(r"created|issued|date(created|submitted|accepted)?|creator|contributor|source|notation")
"""A painting has a creator and a date of its own. Those of a concept are its record's."""


def is_bookkeeping(name: str, graph: Graph, subjects: Ints) -> bool:
    """For an attribute, by its local name and the nodes that have it."""
    word = re.sub(r"[\W_]", "", name).lower()
    if _OF_A_CONCEPT.fullmatch(word):
        concepts = graph.types[graph.types[:, 1] == graph.index.get(_CONCEPT, -1), 0]
        return bool(np.isin(subjects, concepts).mean() > 0.5)
    return bool(_OF_ANY_RECORD.fullmatch(word))
