"""The result of a run. It holds plain arrays, so it can be stored and used without torch."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgalign.errors import InputError
from kgalign.graph import Floats, Graph, Ints
from kgalign.numerics.rows import among, join, pair_codes
from kgalign.settings import Settings

_ROWS_SHOWN = 20
"""About a screenful, in a notebook."""


class Link(NamedTuple):
    """Two IRIs for one thing, and the probability of that."""

    left: str
    right: str
    confidence: float


class Member(NamedTuple):
    """An entity in a cluster: its graph, counted from 1; its IRI; and the probability that it belongs there."""

    graph: int
    iri: str
    confidence: float


class Correspondence(NamedTuple):
    """Two predicates that were found to say the same.

    Each side is a path of predicate IRIs, with `^` before one that is followed backwards. `kind` is "edge", or the
    way in which values were compared. `agreement` is how far they agree on the `support` linked pairs that have both.
    """

    left: tuple[str, ...]
    right: tuple[str, ...]
    kind: str
    agreement: float
    support: int


@dataclass(frozen=True, eq=False)
class Candidates:
    """The best few partners of each unseeded left entity, sorted by that entity and then best first.

    Attributes:
        pairs: (n, 2) left node, right node.
        confidence: (n,) the probability that the pair is one thing.
        features: (n,) for each feature that the scorer saw, by its id in `scoring.schema`.
    """

    pairs: Ints
    confidence: NDArray[np.float64]
    features: Mapping[str, Floats]


def no_pairs() -> Ints:
    """An empty table of (left node, right node)."""
    return np.empty((0, 2), np.int64)


def one_to_one(pairs: Ints) -> Ints:
    """The positions of the pairs that remain when each, in turn, takes its two entities if both are still free."""
    kept = np.all([np.bincount(side)[side] == 1 for side in pairs.T], 0)
    lefts: set[int] = set()
    rights: set[int] = set()
    for position, (left, right) in zip(np.flatnonzero(~kept).tolist(), pairs[~kept].tolist(), strict=True):
        if left not in lefts and right not in rights:
            lefts.add(left)
            rights.add(right)
            kept[position] = True
    return np.flatnonzero(kept)


@dataclass(frozen=True, eq=False, repr=False)
class Alignment:
    """Two graphs and what was learned about them. Iterating gives the links.

    Attributes:
        seeds: (n, 2) the links that were given, one to one. They are links with confidence 1.
        anchors: (n, 2) the nodes that have the same IRI in both graphs, and so need no link.
        forbidden: (n, 2) the pairs that were ruled out.
        doubted: (n, 2) the given links and shared IRIs that the evidence speaks against. Those that the user gave are
            still in `seeds`, unless they are many.
        duplicates: For each graph, (n, 2) a node, and the node that stands for it because nothing tells them apart.
        modalities: The modalities that MEAformer was trained on; none if there was nothing to train on.
        embeddings: (left nodes + right nodes, modalities * width) MEAformer's embedding, a block per modality.
        modality_weights: (left nodes + right nodes, modalities) its meta weights; a row sums to 1.
        weights: The trained model's state.
        basis: What the confidences rest on or, if nothing convincing was found, why.
        fitted: How the run adapted the scorer, which a later run can start from.
        notes: What was dropped, missing or doubtful, one sentence each.
        seconds: The time taken, by stage.
    """

    left: Graph
    right: Graph
    settings: Settings
    candidates: Candidates
    seeds: Ints
    anchors: Ints
    forbidden: Ints
    doubted: Ints
    duplicates: tuple[Ints, Ints]
    modalities: Sequence[str]
    embeddings: Floats
    modality_weights: Floats
    weights: Mapping[str, Floats]
    correspondences: Sequence[Correspondence] = ()
    basis: str = ""
    notes: Sequence[str] = ()
    seconds: Mapping[str, float] = field(default_factory=dict)
    fitted: Mapping[str, Floats] = field(default_factory=dict)

    @property
    def graphs(self) -> tuple[Graph, Graph]:
        return self.left, self.right

    def __iter__(self) -> Iterator[Link]:
        return iter(self.links())

    def __len__(self) -> int:
        return len(self.linked()[0])

    def __repr__(self) -> str:
        return f"<Alignment of {self.left.source} and {self.right.source}: {len(self):,} links>"

    def _repr_html_(self) -> str:
        """The first links as a table, for a notebook."""
        links = self.links()
        rows = "".join(
            f"<tr><td>{escape(left)}</td><td>{escape(right)}</td><td>{confidence:.3f}</td></tr>"
            for left, right, confidence in links[:_ROWS_SHOWN]
        )
        shown = f"{min(len(links), _ROWS_SHOWN)} of {len(links):,} links"
        return (
            '<table class="tex2jax_ignore mathjax_ignore">'
            f"<caption>{shown} between {escape(self.left.source)} and {escape(self.right.source)}</caption>"
            f"<thead><tr><th>left</th><th>right</th><th>confidence</th></tr></thead><tbody>{rows}</tbody></table>"
        )

    def embedding_of(self, iri: str) -> Floats:
        """MEAformer's embedding of an entity of either graph. The left graph is asked first."""
        embedding: Floats = self.embeddings[self._row(iri)]
        return embedding

    def modality_weights_of(self, iri: str) -> dict[str, float]:
        """The share that each modality has in an entity's embedding."""
        return dict(zip(self.modalities, self.modality_weights[self._row(iri)].tolist(), strict=True))

    def _row(self, iri: str) -> int:
        if iri in self.left.index:
            return self.left.index[iri]
        if iri in self.right.index:
            return len(self.left) + self.right.index[iri]
        raise InputError(f"{iri!r} is in neither {self.left.source} nor {self.right.source}.")

    def chosen(self, threshold: float | None = None) -> Ints:
        """The positions of the candidates that become links: confident enough, and each entity at most once."""
        confidence = self.candidates.confidence
        eligible = np.flatnonzero(confidence >= (self.settings.threshold if threshold is None else threshold))
        eligible = eligible[np.argsort(-confidence[eligible], kind="stable")]
        return eligible[one_to_one(self.candidates.pairs[eligible])]

    def links(self, threshold: float | None = None) -> list[Link]:
        """The seeds and the links found, sorted. With `settings.many`, duplicates share their stand-in's link."""
        pairs, confidence = self.linked(threshold)
        lefts, rights = (
            [graph.nodes[node] for node in nodes] for graph, nodes in zip(self.graphs, pairs.T.tolist(), strict=True)
        )
        return list(map(Link, lefts, rights, confidence.tolist()))

    def linked(self, threshold: float | None = None) -> tuple[Ints, NDArray[np.float64]]:
        """`links` as (n, 2) nodes and (n,) confidences."""
        chosen = self.chosen(threshold)
        pairs = np.concatenate([self.seeds, self.candidates.pairs[chosen]])
        confidence = np.concatenate([np.ones(len(self.seeds)), self.candidates.confidence[chosen]])
        for side, duplicates in enumerate(self._sharing(pairs) if self.settings.many else ()):
            rows, members = join(pairs[:, side], duplicates[:, 1])
            copies = pairs[rows]
            copies[:, side] = duplicates[members, 0]
            pairs, confidence = np.concatenate([pairs, copies]), np.concatenate([confidence, confidence[rows]])
        order = np.argsort(pair_codes(pairs))  # nodes are numbered in the order of their IRIs
        order = order[~among(pairs[order], self.forbidden)]
        return pairs[order], confidence[order]

    def clusters(self, threshold: float | None = None) -> list[list[Member]]:
        """The links as clusters: two members each, or more where duplicates share a link. Left members come first."""
        pairs, confidence = self.linked(threshold)
        first_left: dict[int, int] = {}
        clusters: dict[int, set[Member]] = {}
        for (left, right), sure in zip(pairs.tolist(), confidence.tolist(), strict=True):
            members = clusters.setdefault(first_left.setdefault(right, left), set())
            members |= {Member(1, self.left.nodes[left], sure), Member(2, self.right.nodes[right], sure)}
        return [sorted(members) for members in clusters.values()]

    def _sharing(self, links: Ints) -> list[Ints]:
        """The duplicates that may share their stand-in's link, as it joins no pair that was ruled out."""
        stand_ins = [np.arange(len(graph)) for graph in self.graphs]
        for own, duplicates in zip(stand_ins, self.duplicates, strict=True):
            own[duplicates[:, 0]] = duplicates[:, 1]
        ends = np.column_stack([own[nodes] for own, nodes in zip(stand_ins, self.forbidden.T, strict=True)])
        broken, sharing = self.forbidden[among(ends, links)], []
        for side, (graph, own) in enumerate(zip(self.graphs, stand_ins, strict=True)):
            stated = (pair for each in self.graphs for pair in each.different_from)
            apart = [[graph.index[iri] for iri in pair] for pair in stated if all(iri in graph.index for iri in pair)]
            barred = [*broken[:, side], *(node for pair in apart if own[pair[0]] == own[pair[1]] for node in pair)]
            sharing.append(self.duplicates[side][~np.isin(self.duplicates[side][:, 0], barred)])
        return sharing

    def duplicate_groups(self) -> list[dict[int, list[int]]]:
        """For each graph, the groups of nodes that nothing tells apart, by the member that stands for them."""
        sides: list[dict[int, list[int]]] = [{}, {}]
        for groups, duplicates in zip(sides, self.duplicates, strict=True):
            for node, stand_in in duplicates.tolist():
                groups.setdefault(stand_in, [stand_in]).append(node)
        return sides

    def expected_precision(self, threshold: float | None = None) -> float | None:
        """The mean confidence of the links found, seeds aside; None if there are none."""
        chosen = self.chosen(threshold)
        return float(self.candidates.confidence[chosen].mean()) if len(chosen) else None
