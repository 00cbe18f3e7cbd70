"""What is known of one graph's duplicates before any learning. Each pair has its lower node first."""

from collections.abc import Iterable

import numpy as np

from kgalign.alignment import Alignment, no_pairs
from kgalign.errors import InputError
from kgalign.graph import Graph, Ints
from kgalign.known import IriPair, Known, locate, renumbered, seeds_from
from kgalign.numerics.rows import among, distinct_rows


def known_within(
    graph: Graph, seeds: Iterable[IriPair] | None, forbidden: Iterable[IriPair], previous: Alignment | None
) -> Known:
    """What is given now outranks what the `previous` run was given, and a forbidden pair outranks a seed."""
    listed = {(pair[0], pair[1]) for pair in seeds or ()}
    unknown = locate(graph, graph, listed)[1]
    if listed and len(unknown) == len(listed):
        raise InputError(f"No seed joins two entities of {graph.source}. Seeds are pairs of full IRIs.")
    notes = [f"{len(unknown):,} of {len(listed):,} seeds name an unknown entity."] if unknown else []
    given, ruled_out = _located(graph, listed), _located(graph, [*forbidden, *graph.different_from])

    if previous is not None:
        then, graphs = known_within(previous.left, None, (), None), (graph, graph)
        accepted, rejected = (
            _ordered(renumbered(pairs[~among(pairs, in_graph)], previous.graphs, graphs))
            for pairs, in_graph in ((previous.seeds, then.stated), (previous.forbidden, then.forbidden))
        )
        ruled_out = _ordered(ruled_out, rejected[~among(rejected, given)])
        given = _ordered(given, accepted)

    stated = _located(graph, graph.same_as)
    stated = stated[graph.linkable[stated].all(1) & ~among(stated, given) & ~among(stated, ruled_out)]
    if len(stated):
        notes.append(seeds_from(len(stated), "identity links in the graph"))
    return Known(_ordered(given[~among(given, ruled_out)], stated), stated, no_pairs(), no_pairs(), ruled_out, notes)


def _located(graph: Graph, pairs: Iterable[IriPair]) -> Ints:
    return _ordered(np.array(list(locate(graph, graph, pairs)[0]), np.int64).reshape(-1, 2))


def _ordered(*tables: Ints) -> Ints:
    """The distinct pairs of two nodes that both exist."""
    pairs = np.sort(np.concatenate(tables), 1)
    return distinct_rows(pairs[(pairs[:, 0] >= 0) & (pairs[:, 0] != pairs[:, 1])])
