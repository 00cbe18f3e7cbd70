"""The IRIs that a table of links means by prefixed names, and by the ids of a table's rows."""

from collections.abc import Mapping, Sequence

from kgalign.errors import InputError
from kgalign.graph import Graph
from kgalign.known import IriPair
from kgalign_adapters.iris import expand, record_iri


def pair_in(graphs: Sequence[Graph], first: str, second: str) -> IriPair | None:
    """The entities that two names stand for, one in each graph. The graphs' own order is tried first.

    Where the graphs are not two, each name may be of any of them.
    """
    if len(graphs) != 2:
        left, right = _in_any(graphs, first), _in_any(graphs, second)
        return (left, right) if left and right else None
    for one, other in (graphs, graphs[::-1]):
        if (left := entity_in(one, first)) and (right := entity_in(other, second)):
            return left, right
    return None


def spelled_out(name: str, prefixes: Mapping[str, str]) -> str:
    prefix, colon, local = name.partition(":")
    return prefixes[prefix] + local if colon and prefix in prefixes else expand(name)


def _in_any(graphs: Sequence[Graph], name: str) -> str:
    meanings = sorted({entity_in(graph, name) for graph in graphs} - {""})
    if len(meanings) > 1:
        raise InputError(f"In a file of links, {name!r} may be {' or '.join(meanings)}. Write the full IRI.")
    return "".join(meanings)


def entity_in(graph: Graph, name: str) -> str:
    """The IRI that `name` stands for in this graph, if any."""
    if name in graph.index:
        return name
    meanings = [spelled_out(name, graph.prefixes)]
    if graph.row_base:
        meanings.append(record_iri(name, graph.row_base))
    return next((iri for iri in meanings if iri in graph.index), "")
