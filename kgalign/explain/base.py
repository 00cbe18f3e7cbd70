"""What the explainers of links and of clusters have in common.

An entity is a side and a node. In a run on two graphs, a side is a graph. In a run that gives clusters, either side
has the nodes of all the graphs, so that any two entities make a pair.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from kgalign.evidence.paths import Path
from kgalign.explain.comparison import SIDES, Comparison, Entity, ScoredPair, objections, similarities
from kgalign.explain.entities import statements
from kgalign.explain.evidence import FactComparer
from kgalign.explain.facts import Describer
from kgalign.explain.labels import clipped
from kgalign.explain.search import Search
from kgalign.graph import Graph
from kgalign.known import Pair


class BaseExplainer(ABC):
    """`paths` has, for each graph, the paths of predicates that the run found to correspond to another's."""

    def __init__(self, graphs: Sequence[Graph], paths: Iterable[Iterable[Path]]) -> None:
        self.graphs = graphs
        self.describers = list(map(Describer, graphs, paths))
        self.searches = list(map(Search, graphs))

    def label(self, side: int, node: int) -> str:
        graph, own = self.locate(side, node)
        return self.describers[graph].label(own)

    def iri(self, side: int, node: int) -> str:
        graph, own = self.locate(side, node)
        return self.graphs[graph].nodes[own]

    def entity(self, side: int, node: int) -> Entity:
        graph, own = self.locate(side, node)
        describer = self.describers[graph]
        return Entity(
            iri=describer.graph.nodes[own],
            graph=graph + 1,
            side=SIDES[side],
            node=own,
            name=describer.label(own),
            other_names=[clipped(name) for name in describer.names(own)[1:]],
            facts={statement.relation: str(statement) for statement in statements(describer, own)},
            modality_weights=self._modality_weights(graph, own),
        )

    def compare(self, left: int, right: int) -> Comparison:
        scored, ends = self._scored_pair(left, right), (self.locate(0, left), self.locate(1, right))
        features = scored.features() if scored else {}
        facts = (self.describers[graph].facts(own) for graph, own in ends)
        facts_for, facts_against = self._fact_comparer(ends[0][0], ends[1][0]).compare(*facts)
        return Comparison(
            left=self.entity(0, left),
            right=self.entity(1, right),
            confidence=self.confidence(left, right),
            status=self.status(left, right),
            modality_similarities=scored.cosines() if scored else {},
            similarities=similarities(features),
            objections=objections(features),
            features=features,
            facts_for=facts_for,
            facts_against=facts_against,
        )

    def confidence(self, left: int, right: int) -> float | None:
        scored = self._scored_pair(left, right)
        return scored.confidence() if scored else None

    @abstractmethod
    def locate(self, side: int, node: int) -> tuple[int, int]:
        """The position of the entity's graph, and its node there."""

    @abstractmethod
    def address(self, graph: int, node: int) -> tuple[int, int]:
        """The reverse of `locate`."""

    @abstractmethod
    def size(self, side: int) -> int:
        """How many nodes a side has."""

    @abstractmethod
    def status(self, left: int, right: int) -> str:
        """As `Comparison` has it."""

    @abstractmethod
    def partner(self, side: int, node: int) -> int | None:
        """A node of the other side that counts as the same thing."""

    @abstractmethod
    def are_one(self, left: int, right: int) -> bool: ...

    @abstractmethod
    def pairs_of(self, side: int, node: int) -> list[Pair]:
        """The node's links, then its other candidates, best first, then pairs that were doubted or ruled out."""

    @abstractmethod
    def lookalikes(self, side: int, node: int) -> list[Pair]:
        """Pairs with entities that resemble the node, whether or not the run considered them; the likeliest first."""

    @abstractmethod
    def find_partners(self, side: int, node: int, query: str, count: int) -> list[int]:
        """The nodes that this one could be paired with, and that have this name or IRI."""

    @abstractmethod
    def _modality_weights(self, graph: int, node: int) -> dict[str, float]: ...

    @abstractmethod
    def _scored_pair(self, left: int, right: int) -> ScoredPair | None:
        """The pair in the alignment of its two graphs, if there is one."""

    @abstractmethod
    def _fact_comparer(self, left_graph: int, right_graph: int) -> FactComparer: ...


def pair_of(side: int, node: int, other: int) -> Pair:
    """A node of one side and a node of the other, as left and right."""
    return (other, node) if side else (node, other)
