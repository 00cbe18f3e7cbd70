"""What is known before any learning: given links, links that the graphs state, shared IRIs, forbidden pairs."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kgalign.alignment import Alignment
from kgalign.errors import InputError
from kgalign.figures import counted
from kgalign.graph import FROM_IRI, Graph, Ints, Mask
from kgalign.numerics.rows import among, distinct_rows

IriPair = tuple[str, str]
Pair = tuple[int, int]
_UNSOUND_SHARE, _UNSOUND_COUNT = 0.03, 10
"""If both this share and this number of the user's seeds are doubted, the list itself is unsound."""


@dataclass(frozen=True)
class Known:
    """(n, 2) tables of left node and right node. No node is in both `seeds` and `anchors`, or twice in either.

    Attributes:
        stated: The seeds that nobody gave, and that merely stand in a graph.
        anchors: The nodes that have the same IRI.
        mentions: The same, where one graph describes the entity and the other only refers to it. The entity is still
            free to be linked.
    """

    seeds: Ints
    stated: Ints
    anchors: Ints
    mentions: Ints
    forbidden: Ints
    notes: Sequence[str]

    def after_doubting(self, doubted: Ints) -> "Known":
        """Without the doubted links that are not the user's word.

        That stands against a few doubts, which may be the run's own mistakes. Many show that the seeds are unsound.
        """
        notes, dropped = list(self.notes), doubted[among(doubted, self.stated)]
        if len(dropped):
            links = counted(len(dropped), "identity link in the graphs is", "identity links in the graphs are")
            notes.append(f"{links} doubted, and not written.")
        if reused := among(self.anchors, doubted).sum():
            iris = counted(reused, "IRI names", "IRIs name")
            notes.append(f"{iris} different things in the two graphs, which are matched like any others.")
        of_user = among(doubted, self.seeds).sum() - len(dropped)
        if of_user >= max(_UNSOUND_SHARE * len(self.seeds), _UNSOUND_COUNT):
            notes.append(f"So many seeds are doubted ({of_user:,}) that they are set aside, and matched anew.")
            dropped = doubted
        seeds, anchors = self.seeds[~among(self.seeds, dropped)], self.anchors[~among(self.anchors, doubted)]
        return replace(self, seeds=seeds, anchors=anchors, notes=notes)


def resolve(left: Graph, right: Graph, seeds: Iterable[IriPair] | None, forbidden: Iterable[IriPair]) -> Known:
    """Turn pairs of IRIs, in either order, into pairs of nodes. Given seeds outrank those that the graphs state."""
    notes: list[str] = []
    listed = sorted({(pair[0], pair[1]) for pair in seeds or ()})
    given, unknown = locate(left, right, listed)
    if listed and not given:
        raise InputError(
            f"No seed joins an entity of {left.source} with one of {right.source} ({_examples(unknown)}). "
            "Seeds are pairs of full IRIs, spelled as in the graphs."
        )
    if unknown:
        notes.append(f"{len(unknown):,} of {len(listed):,} seeds name an unknown entity ({_examples(unknown)}).")

    different = [*left.different_from, *right.different_from]
    ruled_out, _ = locate(left, right, [*forbidden, *different, *(pair[::-1] for pair in different)])
    shared = {(node, right.index[iri]) for iri, node in left.index.items() if iri in right.index}
    in_left, in_right = described(left), described(right)
    mentions = {(node, other) for node, other in shared - given if in_left[node] != in_right[other]}
    shared -= mentions
    stated = {
        (node, other)
        for node, other in locate(left, right, [*left.same_as, *right.same_as])[0]
        if left.linkable[node] and right.linkable[other]
    }
    kept: set[Pair] = set()
    for what, pairs in (("seeds", given), ("IRIs", shared), ("identity links in the graphs", stated)):
        lefts, rights = {node for node, _ in kept}, {node for _, node in kept}
        sound, clashing = _one_to_one(
            {pair for pair in pairs - ruled_out if pair[0] not in lefts and pair[1] not in rights}
        )
        kept |= sound
        if clashing:
            named = _examples([(left.nodes[node], right.nodes[other]) for node, other in sorted(clashing)])
            notes.append(f"{len(clashing):,} {what} give an entity several partners and are not used ({named}).")
    if from_graphs := kept & stated - given - shared:
        notes.append(seeds_from(len(from_graphs), "identity links in the graphs"))
    return Known(
        _table(kept - shared), _table(from_graphs), _table(kept & shared), _table(mentions), _table(ruled_out), notes
    )


def stated_different(graphs: Iterable[Graph], pair: IriPair) -> bool:
    """Whether a graph has owl:differentFrom between the two, either way round."""
    stated = (graph.different_from for graph in graphs)
    return any(
        way in pairs[bisect_left(pairs, way) : bisect_right(pairs, way)]
        for pairs in stated
        for way in (pair, pair[::-1])
    )


def described(graph: Graph) -> Mask:
    """The nodes that a graph says something about, and does not merely refer to."""
    subjects = [graph.edges, graph.attributes, graph.types, graph.images, graph.names[graph.names[:, 1] != FROM_IRI]]
    return np.isin(np.arange(len(graph)), np.concatenate([table[:, 0] for table in subjects]))


def locate(left: Graph, right: Graph, pairs: Iterable[IriPair]) -> tuple[set[Pair], list[IriPair]]:
    """The pairs as (left node, right node), whichever way round they were written; and those that are unknown."""
    found, unknown = set(), []
    for first, second in pairs:
        if first in left.index and second in right.index:
            found.add((left.index[first], right.index[second]))
        elif second in left.index and first in right.index:
            found.add((left.index[second], right.index[first]))
        else:
            unknown.append((first, second))
    return found, unknown


def renumbered(pairs: Ints, earlier: tuple[Graph, Graph], graphs: tuple[Graph, Graph]) -> Ints:
    """Pairs of the `earlier` graphs' nodes, with -1 for a node that is gone. The graphs may have changed places."""

    def numbers(sides: Sequence[Graph]) -> Ints:
        ends = zip(earlier, sides, pairs.T.tolist(), strict=True)
        return np.array(
            [[now.index.get(then.nodes[node], -1) for node in nodes] for then, now, nodes in ends], np.int64
        ).T

    return max(numbers(graphs), numbers(graphs[::-1])[:, ::-1], key=lambda found: int((found >= 0).sum()))


def given_to(alignment: Alignment) -> tuple[Ints, Ints]:
    """A run's seeds and forbidden pairs, without those that its graphs state."""
    stated, seeds, forbidden = resolve(*alignment.graphs, None, ()), alignment.seeds, alignment.forbidden
    return seeds[~among(seeds, stated.stated)], forbidden[~among(forbidden, stated.forbidden)]


def seeds_from(count: int, origin: str) -> str:
    """The note on seeds that the user did not give to this run."""
    return f"{counted(count, 'seed comes', 'seeds come')} from {origin}."


def with_earlier(known: Known, previous: Alignment, graphs: tuple[Graph, Graph]) -> Known:
    """With the seeds and forbidden pairs that an earlier run was given, where nothing given now says otherwise."""
    tables = (renumbered(pairs, previous.graphs, graphs) for pairs in given_to(previous))
    seeds, forbidden = (pairs[(pairs >= 0).all(1)] for pairs in tables)
    forbidden = distinct_rows(np.concatenate([known.forbidden, forbidden[~among(forbidden, known.seeds)]]))
    taken = np.concatenate([known.seeds, known.anchors])
    seeds = seeds[~among(seeds, forbidden) & ~np.isin(seeds[:, 0], taken[:, 0]) & ~np.isin(seeds[:, 1], taken[:, 1])]
    notes = [*known.notes, seeds_from(len(seeds), "the previous run")] if len(seeds) else known.notes
    return replace(known, seeds=distinct_rows(np.concatenate([known.seeds, seeds])), forbidden=forbidden, notes=notes)


def _one_to_one(pairs: set[Pair]) -> tuple[set[Pair], set[Pair]]:
    """The pairs that share no node with another, and the rest."""
    lefts, rights = Counter(node for node, _ in pairs), Counter(node for _, node in pairs)
    sound = {(node, other) for node, other in pairs if lefts[node] == rights[other] == 1}
    return sound, pairs - sound


def _table(pairs: set[Pair]) -> Ints:
    return np.array(sorted(pairs), np.int64).reshape(-1, 2)


def _examples(pairs: Sequence[IriPair]) -> str:
    return ", ".join(f"{first} = {second}" for first, second in pairs[:2]) + (", ..." if len(pairs) > 2 else "")
