"""The whole method: features, seeds, then MEAformer and the decoder in turn."""

import time
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from kgalign.alignment import Alignment, Candidates
from kgalign.checkpoints import Checkpoints, NoCheckpoints
from kgalign.compare.text import is_null
from kgalign.features.duplicates import find_duplicates, merge_duplicates
from kgalign.features.modalities import gather
from kgalign.footprint import check_room
from kgalign.graph import Graph, Ints, Mask
from kgalign.known import IriPair, Known, described, resolve, with_earlier
from kgalign.meaformer.learner import Learner
from kgalign.numerics.devices import borrowed, choose_device, seed_torch
from kgalign.numerics.pairs import best_per_group
from kgalign.numerics.rows import among, places_in_runs
from kgalign.numerics.spreading import Spread, on_threads
from kgalign.progress import Progress, silent
from kgalign.resolve.collective import match_collectively
from kgalign.resolve.constraint import OneToOne
from kgalign.resolve.problem import Outcome, Problem
from kgalign.resolve.published import match_as_published
from kgalign.settings import Settings

CANDIDATES = 10


def align(
    left: Graph,
    right: Graph,
    *,
    seeds: Iterable[IriPair] | None = None,
    forbidden: Iterable[IriPair] = (),
    previous: Alignment | None = None,
    settings: Settings | None = None,
    progress: Progress = silent,
    checkpoints: Checkpoints | None = None,
    map: Spread | None = None,
) -> Alignment:
    """Find the entities that two graphs share.

    Args:
        seeds: Pairs of IRIs that are known to be the same thing. None are needed.
        forbidden: Pairs of IRIs that are known not to be.
        previous: A run on earlier versions of the graphs. This one starts from its seeds, links and scorer.
        settings: The default preset, unless given.
        progress: Shows long steps; nothing is shown without it.
        checkpoints: Keeps the state of training, so that an interrupted run can carry on.
        map: Where names and images are encoded and neighbours are searched: on this machine, unless given.

    Raises:
        InputError: The seeds, a model or the device cannot be used, or the job does not fit in memory.
    """
    settings = settings or Settings()
    device = choose_device(settings.device)
    check_room((left, right), settings, device)
    known = resolve(left, right, seeds, forbidden)
    if previous is not None:
        known = with_earlier(known, previous, (left, right))
    with borrowed(device):
        start = time.perf_counter()
        problem = prepare((left, right), known, settings, progress, checkpoints or NoCheckpoints(), map or on_threads)
        prepared, learner = time.perf_counter(), problem.learner
        outcome = match_collectively(problem, previous) if settings.collective else match_as_published(problem)
        matching = time.perf_counter() - prepared - learner.seconds

    known = known.after_doubting(outcome.doubted)
    model = learner.model if learner.taught else None
    return Alignment(
        left=left,
        right=right,
        settings=settings,
        candidates=_best_candidates(replace(problem, known=known), outcome, problem.known.anchors),
        seeds=known.seeds,
        anchors=known.anchors,
        forbidden=known.forbidden,
        doubted=outcome.doubted,
        duplicates=problem.duplicates,
        modalities=model.modalities if model else (),
        embeddings=learner.surrender(),
        modality_weights=learner.weights.cpu().numpy(),
        weights={name: weight.cpu().numpy() for name, weight in model.state_dict().items()} if model else {},
        correspondences=outcome.correspondences,
        fitted=outcome.fitted,
        basis=outcome.basis,
        notes=[*known.notes, *problem.modalities.notes, *learner.notes],
        seconds={"features": prepared - start, "training": learner.seconds, "matching": matching},
    )


def prepare(
    graphs: tuple[Graph, Graph],
    known: Known,
    settings: Settings,
    progress: Progress,
    checkpoints: Checkpoints,
    spread: Spread,
) -> Problem:
    """Everything that comes before matching: features, duplicates and an untrained MEAformer."""
    device = choose_device(settings.device)
    left, right = (_usable(graph, settings) for graph in graphs)
    modalities = gather(left, right, settings, progress, spread)
    fixed = np.concatenate([known.seeds, known.anchors, known.mentions])
    duplicates = find_duplicates(left, fixed[:, 0], settings), find_duplicates(right, fixed[:, 1], settings)
    merged = merge_duplicates(left, duplicates[0]), merge_duplicates(right, duplicates[1])
    matchable = (
        _matchable(graphs[0], duplicates[0], known.mentions[:, 0]),
        _matchable(graphs[1], duplicates[1], known.mentions[:, 1]),
    )
    seed_torch(device, settings.random_seed)
    learner = Learner(modalities, matchable, settings, device, progress, checkpoints)
    search = spread if device.type == "cpu" else on_threads  # vectors on a card are searched there
    constraint = OneToOne(matchable, (left.linkable, right.linkable), known.forbidden)
    return Problem(
        merged, modalities, known, duplicates, matchable, constraint, learner, settings, device, progress, search
    )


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


def _best_candidates(problem: Problem, outcome: Outcome, shared: Ints) -> Candidates:
    """The best few pairs for each left entity, among the entities that still need a link."""
    open_nodes = problem.outside(np.concatenate([problem.known.seeds, problem.known.anchors]))
    left, right = (nodes & graph.linkable for nodes, graph in zip(open_nodes, problem.graphs, strict=True))
    reused = outcome.pairs.among(outcome.doubted[among(outcome.doubted, shared)])  # an IRI cannot be linked to itself
    wanted = np.flatnonzero(left[outcome.pairs.left] & right[outcome.pairs.right] & ~reused)
    best = wanted[best_per_group(outcome.pairs.left[wanted], outcome.confidence[wanted], CANDIDATES)]
    features = {name: values[best] for name, values in outcome.features.items()}
    ranks = places_in_runs(outcome.pairs.left[best])
    # Equal confidences are told apart in their last digits, so that sorting by them keeps this order.
    return Candidates(outcome.pairs.table[best], outcome.confidence[best] * (1 - 1e-12 * ranks), features)
