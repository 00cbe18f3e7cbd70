"""What a run that gives clusters takes over from an earlier run, whose graphs may have been fewer or reordered."""

from collections.abc import Sequence
from dataclasses import replace

from kgalign.alignment import Alignment, no_pairs
from kgalign.clusters.numbering import GraphPair, Numbering
from kgalign.clusters.result import Clustering, Result
from kgalign.graph import Graph
from kgalign.known import IriPair, given_to


def given_before(previous: Result | None) -> tuple[list[IriPair], list[IriPair]]:
    """The seeds and the forbidden pairs that it was given."""
    if previous is None:
        return [], []
    if isinstance(previous, Clustering):
        return previous.numbering.named(previous.seeds), previous.numbering.named(previous.forbidden)
    numbering = Numbering(previous.graphs)
    seeds, forbidden = (numbering.named(numbering.across((0, 1), pairs)) for pairs in given_to(previous))
    return seeds, forbidden


def alignments_before(previous: Result | None, graphs: Sequence[Graph]) -> dict[GraphPair, Alignment]:
    """Its alignments, without what they were given, by the present positions of their graphs, either way round."""
    if previous is None:
        return {}
    alignments = previous.alignments if isinstance(previous, Clustering) else {(0, 1): previous}
    now, found = _positions(previous.graphs, graphs), {}
    for (left, right), each in alignments.items():
        if left in now and right in now:
            bare = replace(each, seeds=no_pairs(), forbidden=no_pairs())
            found[now[left], now[right]] = found[now[right], now[left]] = bare
    return found


def _positions(earlier: Sequence[Graph], graphs: Sequence[Graph]) -> dict[int, int]:
    """For each earlier graph, the present one that has the most of its IRIs."""
    overlaps = {
        (then, now): len(old.index.keys() & new.index.keys())
        for then, old in enumerate(earlier)
        for now, new in enumerate(graphs)
    }
    positions: dict[int, int] = {}
    for then, now in sorted(overlaps, key=overlaps.__getitem__, reverse=True):
        if overlaps[then, now] and then not in positions and now not in positions.values():
            positions[then] = now
    return positions
