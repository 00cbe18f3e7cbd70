"""What a person who reads a link wants to know: the entities' names, and where it comes from."""

from collections.abc import Collection, Iterable
from enum import Enum, auto
from typing import NamedTuple

from kgalign.alignment import Alignment, Link
from kgalign.graph import Graph
from kgalign.known import IriPair
from kgalign.numerics.rows import first_per_node


class Origin(Enum):
    FOUND = auto()
    SEED = auto()
    REVIEW = auto()


class Details(NamedTuple):
    names: tuple[str, str] = ("", "")
    origin: Origin = Origin.FOUND


def details_of(alignment: Alignment, links: Iterable[Link], accepted: Collection[IriPair]) -> dict[IriPair, Details]:
    """The details of each link. `accepted` are those of the alignment's seeds that come from a review."""
    left, right = alignment.graphs
    pairs = [(link.left, link.right) for link in links]
    origins = {(left.nodes[node], right.nodes[other]): Origin.SEED for node, other in alignment.seeds.tolist()}
    origins |= dict.fromkeys(accepted, Origin.REVIEW)
    names = zip(best_names(left, (a for a, _ in pairs)), best_names(right, (b for _, b in pairs)), strict=True)
    return {pair: Details(both, origins.get(pair, Origin.FOUND)) for pair, both in zip(pairs, names, strict=True)}


def best_names(graph: Graph, iris: Iterable[str]) -> list[str]:
    """Each entity's best name, or nothing."""
    best = dict(first_per_node(graph.names, 1)[:, ::2].tolist())
    nodes = (graph.index[iri] for iri in iris)
    return [graph.literals[best[node]].text if node in best else "" for node in nodes]
