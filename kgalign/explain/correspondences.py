"""The correspondences that a run learned, in plain words."""

from typing import NamedTuple

import numpy as np

from kgalign.alignment import Alignment, Correspondence
from kgalign.evidence.paths import Path
from kgalign.explain.facts import EDGE
from kgalign.explain.labels import path_label
from kgalign.graph import Graph
from kgalign.numerics.rows import distinct_rows

_VERBS = {
    EDGE: "linked neighbours",
    "text": "the same value",
    "word": "words in common",
    "day": "the same day",
    "month": "the same month",
    "year": "the same year",
}


class Finding(NamedTuple):
    """`how` the predicates `left` and `right` agree, on the share `agreement` of `support` likely pairs with both."""

    left: str
    right: str
    how: str
    agreement: float
    support: int
    is_edge: bool


def findings(alignment: Alignment) -> list[Finding]:
    """Each pair of predicates once, the telling ones first: those that often agree, on values that few entities share.

    A pair is a repeat if both its predicates are listed already: followed the other way, compared in another way, or
    reached through a neighbour. Since many graphs state a relation both ways, one listed end makes an edge a repeat.
    """

    varieties = [_varieties(graph) for graph in alignment.graphs]

    def weight(each: Correspondence) -> float:
        rarity = min(varieties[0].get(each.left[-1], 1), varieties[1].get(each.right[-1], 1))
        return each.agreement * each.support * rarity / max(len(each.left), len(each.right))

    found: list[Finding] = []
    listed: set[tuple[int, str]] = set()
    for each in sorted(alignment.correspondences, key=weight, reverse=True):
        left, right = _forwards(each.left, each.right)
        ends, is_edge = {(0, left[-1].lstrip("^")), (1, right[-1].lstrip("^"))}, each.kind == EDGE
        if ends <= listed or (is_edge and ends & listed):
            continue
        listed |= ends
        how = _VERBS.get(each.kind, f"agreement by {each.kind}")
        found.append(Finding(path_label(left), path_label(right), how, each.agreement, each.support, is_edge))
    return found


def _forwards(left: Path, right: Path) -> tuple[Path, Path]:
    """Two predicates that are both followed backwards say the same when followed forwards."""
    if len(left) == len(right) == 1 and left[0].startswith("^") and right[0].startswith("^"):
        return (left[0][1:],), (right[0][1:],)
    return left, right


def _varieties(graph: Graph) -> dict[str, float]:
    """For each step of a path, the share of its values that are distinct. Classes tell no two entities apart."""
    forwards = np.concatenate([graph.edges, graph.attributes, graph.names[graph.names[:, 1] >= 0]])[:, 1:]
    varieties = {"(type)": 0.0}
    for prefix, facts in (("", forwards), ("^", graph.edges[:, [1, 0]])):
        distinct, total = (
            np.bincount(rows[:, 0], minlength=len(graph.predicates)) for rows in (distinct_rows(facts), facts)
        )
        shares = (distinct / np.maximum(total, 1)).tolist()
        varieties |= {prefix + predicate: share for predicate, share in zip(graph.predicates, shares, strict=True)}
    return varieties
