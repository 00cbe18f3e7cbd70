"""What is known before any learning: given links, links that the graphs state, shared IRIs, forbidden pairs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kgalign.errors import InputError
from kgalign.graph import Graph, Ints

IriPair = tuple[str, str]
Pair = tuple[int, int]
_UNSOUND_SHARE, _UNSOUND_COUNT = 0.03, 10


@dataclass(frozen=True)
class Known:
    """(n, 2) tables of left node and right node. No node is in both `seeds` and `anchors`, or twice in either."""

    seeds: Ints
    anchors: Ints
    forbidden: Ints
    notes: Sequence[str]

    def after_doubting(self, doubted: Ints) -> "Known":
        """A few doubts may be the run's own mistakes, and the user's word stands. Many show that seeds are unsound."""
        if len(doubted) < max(_UNSOUND_SHARE * len(self.seeds), _UNSOUND_COUNT):
            return self
        note = f"So many seeds are doubted ({len(doubted):,}) that they are set aside, and their entities matched anew."
        return replace(self, seeds=self.seeds[~np.isin(self.seeds[:, 0], doubted[:, 0])], notes=[*self.notes, note])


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

    ruled_out, _ = locate(left, right, forbidden)
    shared = {(node, right.index[iri]) for iri, node in left.index.items() if iri in right.index}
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
    if from_graphs := len(kept & stated - given - shared):
        notes.append(f"{from_graphs:,} seeds come from identity links in the graphs.")
    return Known(_table(kept - shared), _table(kept & shared), _table(ruled_out), notes)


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


def _one_to_one(pairs: set[Pair]) -> tuple[set[Pair], set[Pair]]:
    """The pairs that share no node with another, and the rest."""
    lefts, rights = Counter(node for node, _ in pairs), Counter(node for _, node in pairs)
    sound = {(node, other) for node, other in pairs if lefts[node] == rights[other] == 1}
    return sound, pairs - sound


def _table(pairs: set[Pair]) -> Ints:
    return np.array(sorted(pairs), np.int64).reshape(-1, 2)


def _examples(pairs: Sequence[IriPair]) -> str:
    return ", ".join(f"{first} = {second}" for first, second in pairs[:2]) + (", ..." if len(pairs) > 2 else "")
