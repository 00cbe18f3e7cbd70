"""The result of a run that gives clusters. It holds plain arrays, so it can be stored and used without torch."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from html import escape

import numpy as np
from numpy.typing import NDArray

from kgalign.alignment import Alignment, Correspondence, Link, Member
from kgalign.clusters.numbering import GraphPair, Numbering
from kgalign.errors import InputError
from kgalign.figures import counted
from kgalign.graph import Graph, Ints, Mask
from kgalign.numerics.components import components, same_label
from kgalign.numerics.rows import first_rows, pair_codes
from kgalign.resolve.clustering import Clusters, Rules, cluster
from kgalign.settings import Settings

_CLUSTERS_SHOWN = 10
"""About a screenful, in a notebook."""


@dataclass(frozen=True, eq=False, repr=False)
class Clustering:
    """One graph, or three or more, and which of their entities are one thing. Iterating gives the links.

    Attributes:
        numbering: The graphs. Every table here has their nodes under this one numbering.
        alignments: The run on each pair of graphs, or of the one graph against itself.
        pairs, confidence: (n, 2) and (n,) all their candidates, each once with its lower node first, the best first.
        rules: What holds whatever the evidence says.
        partition: Each node's cluster and confidence at the run's threshold.
        seeds, forbidden: (n, 2) the pairs that were given as one thing and as two, apart from what the graphs state.
        doubted: (n, 2) the seeds and shared IRIs that the evidence speaks against.
        notes: What was dropped, missing or doubtful, one sentence each.
        seconds: The time taken, by stage.
    """

    numbering: Numbering
    settings: Settings
    alignments: Mapping[GraphPair, Alignment]
    pairs: Ints
    confidence: NDArray[np.float64]
    rules: Rules
    partition: Clusters
    seeds: Ints
    forbidden: Ints
    doubted: Ints
    notes: Sequence[str] = ()
    seconds: Mapping[str, float] = field(default_factory=dict)

    @property
    def graphs(self) -> tuple[Graph, ...]:
        return self.numbering.graphs

    @property
    def correspondences(self) -> list[Correspondence]:
        """Those of all the alignments."""
        return [found for each in self.alignments.values() for found in each.correspondences]

    def __iter__(self) -> Iterator[Link]:
        return iter(self.links())

    def __len__(self) -> int:
        return len(self.linked()[0])

    def __repr__(self) -> str:
        sources = ", ".join(graph.source for graph in self.graphs)
        return f"<Clustering of {sources}: {counted(len(self.sizes()), 'cluster')}>"

    def _repr_html_(self) -> str:
        """The first clusters as a table, for a notebook."""
        clusters = self.clusters()
        rows = "".join(
            f"<tr><td>{number}</td><td>{graph}</td><td>{escape(iri)}</td><td>{confidence:.3f}</td></tr>"
            for number, members in enumerate(clusters[:_CLUSTERS_SHOWN], 1)
            for graph, iri, confidence in members
        )
        return (
            '<table class="tex2jax_ignore mathjax_ignore">'
            f"<caption>{min(len(clusters), _CLUSTERS_SHOWN)} of {counted(len(clusters), 'cluster')}</caption><thead>"
            f"<tr><th>cluster</th><th>graph</th><th>iri</th><th>confidence</th></tr></thead><tbody>{rows}</tbody></table>"
        )

    def clusters(self, threshold: float | None = None) -> list[list[Member]]:
        """The clusters of two or more entities. Members are sorted by graph and IRI, and clusters by their first.

        >>> for members in dedupe(load("markets.csv")).clusters(threshold=0.9):
        ...     print([member.iri for member in members])
        """
        partition = self._at(threshold)
        nodes, firsts = self.members(partition).T
        clusters: dict[int, list[Member]] = {}
        for first, member in zip(firsts.tolist(), self._described(nodes, partition), strict=True):
            clusters.setdefault(first, []).append(member)
        return list(clusters.values())

    def cluster_of(self, iri: str) -> list[Member]:
        """The entity's cluster, which is the entity alone if nothing is the same as it."""
        if not (nodes := self.numbering.nodes(iri)):
            raise InputError(f"{iri!r} is in none of {', '.join(graph.source for graph in self.graphs)}.")
        return self._described(self.fellows(nodes[0]), self.partition)

    def links(self, threshold: float | None = None) -> list[Link]:
        """A link from each member to its cluster's first, with the lower of their two confidences."""
        pairs, confidence = self.linked(threshold)
        return [Link(*pair, sure) for pair, sure in zip(self.numbering.named(pairs), confidence.tolist(), strict=True)]

    def linked(self, threshold: float | None = None) -> tuple[Ints, NDArray[np.float64]]:
        """`links` as sorted (n, 2) nodes and (n,) confidences."""
        partition = self._at(threshold)
        pairs = self.members(partition)
        same_iri = self.numbering.first_with_iri[pairs]
        distinct = first_rows(pair_codes(same_iri))
        pairs = pairs[distinct[same_iri[distinct, 0] != same_iri[distinct, 1]]]
        pairs = pairs[np.argsort(pair_codes(pairs))]
        return pairs, np.where(self.is_given(pairs), 1, partition.confidence[pairs].min(1))

    def found(self, threshold: float | None = None) -> tuple[Ints, NDArray[np.float64]]:
        """`linked`, without the links that follow from seeds and accepted pairs."""
        pairs, confidence = self.linked(threshold)
        is_new = ~self.is_given(pairs)
        return pairs[is_new], confidence[is_new]

    def expected_precision(self, threshold: float | None = None) -> float | None:
        """The mean confidence of the links found; None if there are none."""
        confidence = self.found(threshold)[1]
        return float(confidence.mean()) if len(confidence) else None

    def members(self, partition: Clusters | None = None) -> Ints:
        """(n, 2) each member and its cluster's first, sorted by that. An IRI that graphs share is no cluster yet."""
        labels = (partition or self.partition).labels
        nodes = np.flatnonzero((np.bincount(labels)[labels] > 1) & self._is_member)
        _, starts, clusters = np.unique(labels[nodes], return_index=True, return_inverse=True)
        table = np.column_stack([nodes, nodes[starts][clusters]])
        same_iri = self.numbering.first_with_iri[table]
        table = table[np.isin(clusters, clusters[same_iri[:, 0] != same_iri[:, 1]])]
        return table[np.argsort(table[:, 1], kind="stable")]

    def sizes(self) -> Ints:
        """How many members each cluster has."""
        return np.unique(self.members()[:, 1], return_counts=True)[1]

    def fellows(self, node: int) -> Ints:
        """The members of a node's cluster."""
        labels = self.partition.labels
        return np.flatnonzero((labels == labels[node]) & self._is_member)

    def is_joined(self, pairs: Ints) -> Mask:
        """Which of the (n, 2) pairs are in one cluster."""
        return same_label(self.partition.labels, pairs)

    def is_given(self, pairs: Ints) -> Mask:
        """Which of the (n, 2) pairs a chain of seeds, accepted pairs and shared IRIs joins."""
        return same_label(self._given, pairs)

    @cached_property
    def _given(self) -> Ints:
        return components(len(self.numbering), self.rules.together[self.is_joined(self.rules.together)])

    @cached_property
    def _is_member(self) -> Mask:
        """A graph that merely refers to another's entity adds no member. Its node has a source of its own."""
        sources = self.rules.sources
        return np.ones(len(self.numbering), bool) if sources is None else sources < len(self.graphs)

    def _at(self, threshold: float | None) -> Clusters:
        if threshold is None or threshold == self.settings.threshold:
            return self.partition
        return cluster(len(self.numbering), self.pairs, self.confidence, self.rules, threshold)

    def _described(self, nodes: Ints, partition: Clusters) -> list[Member]:
        iris = (self.numbering.iris[node] for node in nodes.tolist())
        graphs = self.numbering.graph_of[nodes] + 1
        return list(map(Member, graphs.tolist(), iris, partition.confidence[nodes].tolist()))


Result = Alignment | Clustering
"""What a run gives: links between two graphs, or clusters."""
