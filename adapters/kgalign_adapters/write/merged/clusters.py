"""The clusters to merge, and the IRI that each one keeps."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from kgalign.alignment import Member
from kgalign.clusters.result import Result
from kgalign.errors import InputError
from kgalign.graph import Graph
from kgalign.known import described
from kgalign_adapters.iris import expand
from kgalign_adapters.write.results import checked_threshold

Cluster = Sequence[Member]
"""Its first member gives the IRI that is kept."""


def clusters_to_merge(result: Result, threshold: float | None, prefer: Sequence[str]) -> list[Cluster]:
    """In each, the preferred members come first, and otherwise they go by graph and IRI."""
    tests = [_preference(wanted, result.graphs) for wanted in prefer]

    def rank(member: Member) -> tuple[list[bool], Member]:
        return [not is_preferred(member) for is_preferred in tests], member

    return [sorted(cluster, key=rank) for cluster in result.clusters(checked_threshold(threshold))]


def kept_iris(graphs: Sequence[Graph], clusters: Sequence[Cluster]) -> list[dict[str, str]]:
    """For each graph, the IRI that takes the place of each member's.

    That goes for other graphs' members too, which it may refer to. But where it describes an entity of its own under
    such an IRI, the run took the two for different things.
    """
    kept = {member.iri: cluster[0].iri for cluster in clusters for member in cluster}
    by_graph = []
    for graph in graphs:
        is_own = described(graph)
        by_graph.append(
            {iri: new for iri, new in kept.items() if iri not in graph.index or not is_own[graph.index[iri]]}
        )
    for cluster in clusters:
        for member in cluster:
            by_graph[member.graph - 1][member.iri] = cluster[0].iri
    return by_graph


def _preference(wanted: str, graphs: Sequence[Graph]) -> Callable[[Member], bool]:
    """`wanted` is a graph, by its number or its file, or else the start of IRIs."""
    sources = {number: graph.source for number, graph in enumerate(graphs, 1)}
    numbers = {number for number, source in sources.items() if wanted in (source, Path(source).name)}
    if (numbered := re.fullmatch(r"(?i:kg)?(\d+)", wanted)) and int(numbered[1]) in sources:
        numbers = {int(numbered[1])}
    if numbers:
        return lambda member: member.graph in numbers
    start = expand(wanted)
    if start and any(iri.startswith(start) for graph in graphs for iri in graph.nodes):
        return lambda member: member.iri.startswith(start)
    choices = ", ".join(f"kg{number} ({source})" for number, source in sources.items())
    raise InputError(f"Cannot prefer {wanted!r}: it is neither one of the graphs, {choices}, nor the start of an IRI.")
