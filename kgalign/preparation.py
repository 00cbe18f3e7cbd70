"""Turns graphs into a problem that can be matched."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kgalign.checkpoints import Checkpoints
from kgalign.compare.text import is_null
from kgalign.features.duplicates import find_duplicates, merge_duplicates
from kgalign.features.modalities import gather
from kgalign.figures import counted
from kgalign.graph import Graph, Ints, Mask
from kgalign.known import Known, described
from kgalign.meaformer.learner import Learner
from kgalign.numerics.devices import choose_device, seed_torch
from kgalign.numerics.pairs import Pairs
from kgalign.numerics.spreading import Spread, on_threads
from kgalign.progress import Progress
from kgalign.resolve.agreement import agreement_keys
from kgalign.resolve.constraint import Constraint, Duplicates, OneToOne
from kgalign.resolve.problem import Problem
from kgalign.settings import Settings


def prepare(
    graphs: tuple[Graph, Graph],
    known: Known,
    settings: Settings,
    progress: Progress,
    checkpoints: Checkpoints,
    spread: Spread,
    *,
    within: bool = False,
) -> Problem:
    """Everything that comes before matching: features, duplicates and an untrained MEAformer."""
    device = choose_device(settings.device)
    keys = agreement_keys(graphs[:1] if within else graphs, settings.must_agree)
    fixed = np.concatenate([known.seeds, known.anchors, known.mentions])
    if within:
        spoken_of = np.concatenate([fixed, known.forbidden]).ravel()
        sides = [_Side.of(graphs[0], spoken_of, known.mentions[:, 0], settings)] * 2
    else:
        sides = [_Side.of(graphs[side], fixed[:, side], known.mentions[:, side], settings) for side in (0, 1)]
    (left, right), merged, duplicates, matchable = zip(*sides, strict=True)
    modalities = gather(left, right, settings, progress, spread)
    constraint = (Duplicates if within else OneToOne)(matchable, (left.linkable, right.linkable), known.forbidden, keys)
    known = _without_disagreeing_seeds(known, constraint, modalities.sizes)
    seed_torch(device, settings.random_seed)
    learner = Learner(modalities, matchable, settings, device, progress, checkpoints)
    search = spread if device.type == "cpu" else on_threads  # vectors on a card are searched there
    return Problem(
        merged, modalities, known, duplicates, matchable, constraint, learner, settings, device, progress, search
    )


class _Side(NamedTuple):
    """A graph as the matching sees it: `usable`, and that with its exact duplicates `merged`."""

    usable: Graph
    merged: Graph
    duplicates: Ints
    matchable: Mask

    @classmethod
    def of(cls, graph: Graph, fixed: Ints, shared: Ints, settings: Settings) -> "_Side":
        usable = _usable(graph, settings)
        duplicates = find_duplicates(usable, fixed, settings)
        return cls(usable, merge_duplicates(usable, duplicates), duplicates, _matchable(graph, duplicates, shared))


def _without_disagreeing_seeds(known: Known, constraint: Constraint, shape: tuple[int, int]) -> Known:
    seeds = Pairs.union([known.seeds], shape)
    if not (differ := constraint.disagree(seeds)).any():
        return known
    note = f"{counted(differ.sum(), 'seed is', 'seeds are')} not used, for differing where links must agree."
    return replace(known, seeds=seeds[~differ].table, notes=[*known.notes, note])


def _usable(graph: Graph, settings: Settings) -> Graph:
    """Without null markers such as "N/A", and without edges if the settings say so."""
    null = np.array([is_null(literal.text) for literal in graph.literals], bool)
    return replace(
        graph,
        names=graph.names[~null[graph.names[:, 2]]],
        attributes=graph.attributes[~null[graph.attributes[:, 2]]],
        edges=graph.edges[:0] if "graph" in settings.without else graph.edges,
    )


def _matchable(graph: Graph, duplicates: Ints, shared: Ints) -> Mask:
    """The nodes that have an IRI and stand for themselves, and not for a node that the other graph describes."""
    matchable = np.arange(len(graph)) < len(graph.index)
    matchable[duplicates[:, 0]] = matchable[shared[~described(graph)[shared]]] = False
    return matchable
