"""What a person who reads a link wants to know: the entities' names, and where it comes from."""

from collections.abc import Collection, Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from kgalign.alignment import Link
from kgalign.clusters.result import Clustering, Result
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


def details_of(result: Result, links: Iterable[Link], accepted: Collection[IriPair]) -> dict[IriPair, Details]:
    """The details of each link. `accepted` are those of the result's seeds that come from a review."""
    pairs = [(link.left, link.right) for link in links]
    if isinstance(result, Clustering):
        nodes = result.numbering.pairs(pairs)
        seeds, sides = result.numbering.named(nodes[result.is_given(nodes)]), [result.graphs] * 2
        seeds += [(second, first) for first, second in seeds]
    else:
        seeds = [(result.left.nodes[node], result.right.nodes[other]) for node, other in result.seeds.tolist()]
        sides = [(result.left,), (result.right,)]
    origins = dict.fromkeys(seeds, Origin.SEED) | dict.fromkeys(accepted, Origin.REVIEW)
    names = zip(names_in(sides[0], [a for a, _ in pairs]), names_in(sides[1], [b for _, b in pairs]), strict=True)
    return {pair: Details(both, origins.get(pair, Origin.FOUND)) for pair, both in zip(pairs, names, strict=True)}


def names_in(graphs: Sequence[Graph], iris: Sequence[str]) -> list[str]:
    """Each entity's best name in the first graph that gives it one, or nothing."""
    names: dict[str, str] = {}
    for graph in reversed(graphs):
        best = dict(first_per_node(graph.names, 1)[:, ::2].tolist())
        names |= {iri: graph.literals[best[node]].text for iri in iris if (node := graph.index.get(iri)) in best}
    return [names.get(iri, "") for iri in iris]
