"""The whole method: features, seeds, then MEAformer and the decoder in turn."""

import time
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import torch

from kgalign.alignment import Alignment, Candidates
from kgalign.checkpoints import Checkpoints, NoCheckpoints
from kgalign.features.duplicates import find_duplicates, merge_duplicates
from kgalign.features.modalities import gather
from kgalign.footprint import check_room
from kgalign.graph import Graph, Ints, Mask
from kgalign.known import IriPair, resolve
from kgalign.matching.collective import match_collectively
from kgalign.matching.decoder import best_per_group
from kgalign.matching.outcome import Outcome, Problem
from kgalign.matching.published import match_as_published
from kgalign.meaformer.learner import Learner
from kgalign.numerics.devices import borrowed, choose_device
from kgalign.numerics.rows import places_in_runs
from kgalign.numerics.spreading import Spread, on_threads
from kgalign.progress import Progress, silent
from kgalign.settings import Settings

CANDIDATES = 10


def align(
    left: Graph,
    right: Graph,
    *,
    seeds: Iterable[IriPair] | None = None,
    forbidden: Iterable[IriPair] = (),
    settings: Settings | None = None,
    progress: Progress = silent,
    checkpoints: Checkpoints | None = None,
    map: Spread | None = None,
) -> Alignment:
    """Find the entities that two graphs share.

    Args:
        seeds: Pairs of IRIs that are known to be the same thing. None are needed.
        forbidden: Pairs of IRIs that are known not to be.
        settings: The default preset, unless given.
        progress: Shows long steps; nothing is shown without it.
        checkpoints: Keeps the state of training, so that an interrupted run can carry on.
        map: Where names and images are encoded and neighbours are searched: on this machine, unless given.

    Raises:
        InputError: The seeds, a model or the device cannot be used, or the job does not fit in memory.
    """
    settings, spread = settings or Settings(), map or on_threads
    device = choose_device(settings.device)
    check_room((left, right), settings, device)
    known = resolve(left, right, seeds, forbidden)
    with borrowed(device):
        start = time.perf_counter()
        modalities = gather(left, right, settings, progress, spread)
        fixed = np.concatenate([known.seeds, known.anchors])
        duplicates = find_duplicates(left, fixed[:, 0], settings), find_duplicates(right, fixed[:, 1], settings)
        graphs = merge_duplicates(left, duplicates[0]), merge_duplicates(right, duplicates[1])
        matchable = _matchable(left, duplicates[0]), _matchable(right, duplicates[1])
        prepared = time.perf_counter()

        torch.manual_seed(settings.random_seed)
        learner = Learner(modalities, matchable, settings, device, progress, checkpoints or NoCheckpoints())
        search = spread if device.type == "cpu" else on_threads  # vectors on a card are searched there
        problem = Problem(graphs, modalities, known, matchable, learner, settings, device, progress, search)
        outcome = match_collectively(problem) if settings.collective else match_as_published(problem)
        matching = time.perf_counter() - prepared - learner.seconds

    known = known.after_doubting(outcome.doubted)
    model = learner.model if learner.taught else None
    return Alignment(
        left=left,
        right=right,
        settings=settings,
        candidates=_best_candidates(replace(problem, known=known), outcome),
        seeds=known.seeds,
        anchors=known.anchors,
        forbidden=known.forbidden,
        doubted=outcome.doubted,
        duplicates=duplicates,
        modalities=model.modalities if model else (),
        embeddings=learner.surrender(),
        modality_weights=learner.weights.cpu().numpy(),
        weights={name: weight.cpu().numpy() for name, weight in model.state_dict().items()} if model else {},
        correspondences=outcome.correspondences,
        basis=outcome.basis,
        notes=[*known.notes, *modalities.notes, *learner.notes],
        seconds={"features": prepared - start, "training": learner.seconds, "matching": matching},
    )


def _matchable(graph: Graph, duplicates: Ints) -> Mask:
    """The nodes that have an IRI and stand for themselves."""
    nodes = np.arange(len(graph))
    return (nodes < len(graph.index)) & ~np.isin(nodes, duplicates[:, 0])


def _best_candidates(problem: Problem, outcome: Outcome) -> Candidates:
    """The best few pairs for each left entity, among the entities that still need a link."""
    open_nodes = problem.outside(np.concatenate([problem.known.seeds, problem.known.anchors]))
    left, right = (nodes & graph.linkable for nodes, graph in zip(open_nodes, problem.graphs, strict=True))
    wanted = np.flatnonzero(left[outcome.pairs.left] & right[outcome.pairs.right])
    best = wanted[best_per_group(outcome.pairs.left[wanted], outcome.confidence[wanted], CANDIDATES)]
    features = {name: values[best] for name, values in outcome.features.items()}
    ranks = places_in_runs(outcome.pairs.left[best])
    # Equal confidences are told apart in their last digits, so that sorting by them keeps this order.
    return Candidates(outcome.pairs.table[best], outcome.confidence[best] * (1 - 1e-12 * ranks), features)
