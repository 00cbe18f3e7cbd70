"""A run beside an earlier one on changed graphs: what to keep as it was, and what has changed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgalign.alignment import Alignment, Candidates, Link
from kgalign.graph import Graph, Ints
from kgalign.numerics.rows import join, pair_codes
from kgalign_adapters.iris import valid_iri
from kgalign_adapters.runs.tables import Row

MARGIN = 0.9
"""How far the confidence of an untouched pair must move before the move counts as more than the noise of training."""

KINDS = ("added", "removed", "changed")
Hashes = NDArray[np.uint64]
_BLANK_HOPS = 3


class Change(NamedTuple):
    """What became of a left entity's link. `before` or `after` is empty where there is no link."""

    change: str
    left: str
    before: str
    after: str


def steadied(now: Alignment, earlier: Alignment) -> Alignment:
    """`now`, in which a pair of untouched entities keeps its earlier confidence unless that has moved by `MARGIN`.

    Training is chaotic: any edit gives another model, which would flip links near the threshold all over the graph.
    """
    was = [_untouched(*graphs) for graphs in zip(now.graphs, earlier.graphs, strict=True)]
    pairs, fresh = now.candidates.pairs, now.candidates.confidence
    then = np.stack([numbers[nodes] for numbers, nodes in zip(was, pairs.T, strict=True)], 1)
    rows, earlier_rows = join(pair_codes(then), pair_codes(earlier.candidates.pairs))
    old = np.full(len(pairs), np.nan)
    old[rows] = earlier.candidates.confidence[earlier_rows]
    confidence = np.where(np.abs(fresh - old) < MARGIN, old, fresh)
    order = np.lexsort([-confidence, pairs[:, 0]])
    features = {name: values[order] for name, values in now.candidates.features.items()}
    return replace(now, candidates=Candidates(pairs[order], confidence[order], features))


def compare(now: Alignment, earlier: Alignment) -> list[Change]:
    """The differences between two runs' links, whichever way round the earlier one had the graphs."""

    def pair(link: Link) -> tuple[str, str]:
        swapped = link.left not in now.left.index and (link.right in now.left.index or link.left in now.right.index)
        return (link.right, link.left) if swapped else (link.left, link.right)

    before, after = set(map(pair, earlier)), set(map(pair, now))
    gone: dict[str, list[str]] = {}
    for left, right in sorted(before - after):
        gone.setdefault(left, []).append(right)
    changes = [
        Change("changed", left, gone[left].pop(), right) if gone.get(left) else Change("added", left, "", right)
        for left, right in sorted(after - before)
    ]
    return sorted([*changes, *(Change("removed", left, right, "") for left in gone for right in gone[left])])


def count(changes: Sequence[Change]) -> dict[str, int]:
    counts = Counter(each.change for each in changes)
    return {kind: counts[kind] for kind in KINDS}


def change_rows(changes: Iterable[Change]) -> Iterator[Row]:
    yield Change._fields
    for change, *iris in changes:
        yield [change, *(iri and valid_iri(iri) for iri in iris)]


def _untouched(now: Graph, earlier: Graph) -> Ints:
    """For each node of `now`, its number in `earlier` if its facts are the same there, and otherwise -1."""
    numbers = np.array([earlier.index.get(iri, -1) for iri in now.nodes], np.int64)
    return np.where(_signatures(now) == _signatures(earlier)[numbers], numbers, -1)


def _signatures(graph: Graph) -> Hashes:
    """A hash of each node's facts, those of its blank nodes included. It holds within one process only."""
    literals, predicates = _hashes(graph.literals), _hashes([*graph.predicates, "name in the IRI"])
    blank = np.arange(len(graph)) >= len(graph.index)
    iris = np.where(blank, np.uint64(0), _hashes(graph.nodes))
    subjects, relations, objects = graph.edges.T
    own = np.zeros(len(graph), np.uint64)
    for table in (graph.attributes, graph.names):
        np.add.at(own, table[:, 0], _mixed(predicates[table[:, 1]], literals[table[:, 2]]))
    np.add.at(own, graph.images[:, 0], _hashes(graph.image_links)[graph.images[:, 1]])
    np.add.at(own, graph.types[:, 0], iris[graph.types[:, 1]])
    np.add.at(own, objects, _mixed(iris[subjects], predicates[relations]))
    signatures = own
    for _ in range(_BLANK_HOPS):
        ends, signatures = np.where(blank, signatures, iris), own.copy()
        np.add.at(signatures, subjects, _mixed(predicates[relations], ends[objects]))
    return signatures


def _hashes(items: Iterable[object]) -> Hashes:
    return np.fromiter(map(hash, items), np.int64).view(np.uint64)


def _mixed(first: Hashes, second: Hashes) -> Hashes:
    odd = np.uint64(0x9E3779B97F4A7C15)
    mixed = (first * odd + second) * odd
    return mixed ^ mixed >> np.uint64(29)
