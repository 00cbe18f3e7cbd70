"""The seeds and forbidden pairs of a run that gives clusters."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from kgalign.clusters.earlier import given_before
from kgalign.clusters.numbering import Numbering
from kgalign.clusters.result import Result
from kgalign.errors import InputError
from kgalign.graph import Ints
from kgalign.known import IriPair, seeds_from
from kgalign.numerics.rows import among, distinct_rows


class Given(NamedTuple):
    """(n, 2) tables of nodes, the lower first. An entity may have any number of seeds."""

    seeds: Ints
    forbidden: Ints
    notes: list[str]


def given(
    numbering: Numbering, seeds: Iterable[IriPair] | None, forbidden: Iterable[IriPair], previous: Result | None
) -> Given:
    """What is given now outranks what the `previous` run was given, and a forbidden pair outranks a seed."""
    listed = sorted({(pair[0], pair[1]) for pair in seeds or ()})
    unknown, notes = numbering.unknown(listed), []
    if unknown and len(unknown) == len(listed):
        raise InputError(
            f"No seed joins two entities of {', '.join(graph.source for graph in numbering.graphs)} "
            f"({' = '.join(unknown[0])}). Seeds are pairs of full IRIs, spelled as in the graphs."
        )
    if unknown:
        notes.append(f"{len(unknown):,} of {len(listed):,} seeds name an unknown entity ({' = '.join(unknown[0])}).")

    same, (same_before, apart_before) = numbering.pairs(listed), map(numbering.pairs, given_before(previous))
    apart = distinct_rows(np.concatenate([numbering.pairs(forbidden), apart_before[~among(apart_before, same)]]))
    if carried := int((~among(same_before, same) & ~among(same_before, apart)).sum()):
        notes.append(seeds_from(carried, "the previous run"))
    same = distinct_rows(np.concatenate([same, same_before]))
    return Given(same[~among(same, apart)], apart, notes)
