"""The whole method: features, seeds, then MEAformer and the decoder in turn."""

import logging
import time
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from kgalign.alignment import Alignment, Candidates
from kgalign.checkpoints import Checkpoints, NoCheckpoints
from kgalign.errors import InputError
from kgalign.footprint import check_room
from kgalign.graph import Graph
from kgalign.known import IriPair, Known, resolve, with_earlier
from kgalign.known_within import known_within
from kgalign.numerics.devices import choose_device, running_on
from kgalign.numerics.spreading import Spread, on_threads
from kgalign.preparation import prepare
from kgalign.progress import Progress, silent
from kgalign.resolve.candidates import best_candidates, candidates_within
from kgalign.resolve.collective import match_collectively
from kgalign.resolve.near_duplicates import with_near_duplicates
from kgalign.resolve.published import match_as_published
from kgalign.settings import Settings

_log = logging.getLogger(__name__)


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

    >>> left, right = load("markets.csv"), load("kg1.ttl")
    >>> links = align(left, right).links()
    >>> links[0].confidence > 0.75
    True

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
    check_room((left, right), settings, choose_device(settings.device))
    known = resolve(left, right, seeds, forbidden)
    if previous is not None:
        known = with_earlier(known, previous, (left, right))
    return _run((left, right), known, previous, settings, progress, checkpoints, map)


def align_within(
    graph: Graph,
    *,
    seeds: Iterable[IriPair] | None = None,
    forbidden: Iterable[IriPair] = (),
    previous: Alignment | None = None,
    settings: Settings | None = None,
    progress: Progress = silent,
    checkpoints: Checkpoints | None = None,
    map: Spread | None = None,
) -> Alignment:
    """Judge the pairs of one graph's entities, as the first half of finding its duplicates. See `align`.

    An entity may have any number of partners and seeds, and each candidate is listed from both of its ends.
    """
    settings = settings or Settings()
    if not settings.collective:
        raise InputError("The paper's method only aligns two graphs. Use the default preset to find duplicates.")
    if settings.defers("name"):  # the scorer for pairs within one graph has learned to go by spelling
        settings = replace(settings, name_model="")
    check_room((graph, graph), settings, choose_device(settings.device))
    known = known_within(graph, seeds, forbidden, previous)
    return _run((graph, graph), known, previous, settings, progress, checkpoints, map, within=True)


def _run(
    graphs: tuple[Graph, Graph],
    known: Known,
    previous: Alignment | None,
    settings: Settings,
    progress: Progress,
    checkpoints: Checkpoints | None,
    spread: Spread | None,
    *,
    within: bool = False,
) -> Alignment:
    with running_on(choose_device(settings.device)):
        start = time.perf_counter()
        checkpoints, spread = checkpoints or NoCheckpoints(), spread or on_threads
        problem = prepare(graphs, known, settings, progress, checkpoints, spread, within=within)
        learner, modalities = problem.learner, problem.modalities
        preparing = time.perf_counter() - start - modalities.seconds
        outcome = match_collectively(problem, previous) if settings.collective else match_as_published(problem)
        known = problem.known.after_doubting(outcome.doubted)
        shared, problem = problem.known.anchors, replace(problem, known=known)
        if settings.collective and not within:
            problem, outcome = with_near_duplicates(problem, outcome, partial(_duplicates_in, settings=settings))
        features = preparing + modalities.seconds  # a deferred model encodes during the matching
        matching = time.perf_counter() - start - features - learner.seconds

    notes = [*known.notes, *modalities.notes, *learner.notes]
    for note in notes:
        _log.info(note)
    model = learner.model if learner.taught else None
    return Alignment(
        left=graphs[0],
        right=graphs[1],
        settings=settings,
        candidates=candidates_within(problem, outcome) if within else best_candidates(problem, outcome, shared),
        seeds=known.seeds,
        anchors=known.anchors,
        forbidden=known.forbidden,
        doubted=outcome.doubted,
        duplicates=problem.duplicates,
        modalities=model.modalities if model else (),
        embeddings=learner.take_embeddings(),
        modality_weights=learner.weights.cpu().numpy(),
        weights={name: weight.cpu().numpy() for name, weight in model.state_dict().items()} if model else {},
        correspondences=outcome.correspondences,
        fitted=outcome.fitted,
        basis=outcome.basis,
        notes=notes,
        seconds={"features": features, "training": learner.seconds, "matching": matching},
    )


def _duplicates_in(graph: Graph, settings: Settings) -> Candidates:
    """A quick look for duplicates, without pretrained models or MEAformer."""
    without = (*settings.without, "image")
    quick = Settings(without=without, name_model="", epochs=0, rounds=2, device=settings.device, scorer=settings.scorer)
    return align_within(graph, settings=quick).candidates
