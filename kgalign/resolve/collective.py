"""Collective matching: rounds until the links settle, then MEAformer, then rounds with MEAformer."""

import logging
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from kgalign.alignment import Alignment, no_pairs
from kgalign.evidence.belief import SURE
from kgalign.evidence.gathering import with_vectors
from kgalign.evidence.views import DenseView
from kgalign.features.bags import neighbours
from kgalign.graph import Graph, Ints
from kgalign.numerics.pairs import Doubles, touching
from kgalign.resolve.calibration import Calibration, capped, sharpened
from kgalign.resolve.examples import HIDDEN_SHARE
from kgalign.resolve.given import ENOUGH_SEEDS
from kgalign.resolve.previous import resumed
from kgalign.resolve.problem import Outcome, Problem
from kgalign.resolve.rounds import Rounds
from kgalign.resolve.state import Scored, State
from kgalign.resolve.undecided import worth_encoding

_SETTLED, _SETTLED_LATE = 0.02, 0.005
"""The rounds stop when the links have grown by less than this share. They go on for longer where held-out seeds
keep them honest, or where links spread along edges alone, one step in a round."""
_TRICKLE = 0.01
"""Between the pictures and the names they also stop when they link less than this share of the nodes: that spares
few names their encoding, and the run then starts anew."""
_PLATEAU = 3
"""The rounds over which that is measured in a run from pictures alone, which grows by fits."""
_STALLED = 0.15
"""A tentative start that is sure of a smaller share of the nodes goes on without its assumed overlap."""
_UNDER_WAY, _SUREST = 0.8, 0.99
"""Once names are encoded, a run whose correction counts this much keeps its links above that. Others start anew, as
does one that needed pictures: even its surest links mix up variants."""
_LATE_ROUNDS = 2
"""New evidence needs one round to move the links, and one for that to reach their neighbours."""
_CLOSING_ROUNDS = 3
"""The held-out seeds, once they count, carry one step further in each. These rounds fit nothing, and so are quick."""
_UNTAUGHT_EXAMPLES = 1000
"""MEAformer is not shown this many sure links, so that the scorer sees how well it generalises."""
_MANY_PAIRS, _FEW_STEPS = 1000, 8
"""MEAformer takes all its steps from this many pairs on, and never fewer than these."""
_NEARLY_ALL = 0.9
"""The share of a graph that must have a partner for held-out seeds to be a fair sample of it."""
_DAMPING = 0.22
"""A scorer that learns from its own links grows too sure, both for and against."""
_DAMPING_OF_SEEDS = 0.22
"""The more so if it learns from seeds, which all have a partner, where most entities have none."""
_UNCHECKED_EDGES = 0.95
"""The ceiling on confidence where there is nothing but edges to go by, as wrong links then support each other."""
_UNCHECKED_START = 0.98
"""The same where the overlap is only assumed, as an entity without a partner then takes the likeliest stranger."""
_AGREEING_EDGES, _AGREEING_SHARE = 10, 0.3
"""Links between unrelated graphs share next to no edges, and right ones most."""

_log = logging.getLogger(__name__)

Observer = Callable[[State, Scored], None]
"""Sees each round: the state that it was scored in, and what it found."""


def match_collectively(
    problem: Problem, previous: Alignment | None = None, observe: Observer = lambda state, scored: None
) -> Outcome:
    rounds = Rounds(problem, problem.scorer)
    state = _with_models(rounds, previous, observe)
    if previous is None and _may_mix_up_variants(rounds):
        state = _advance(rounds, rounds.without_edges(state), 1, "", observe)[0]
    state = _with_meaformer(rounds, state)
    checked = len(state.given.held_out) > 0
    late = _LATE_ROUNDS if state.embedding and "graph" in problem.modalities.bags else 1
    state, scored = _advance(rounds, state, late, "Matching with MEAformer", observe, last=not checked)
    if not len(scored.inputs.pairs):
        return Outcome.nothing(problem.shape, "there are no seeds, and no names, values or images in common")
    state = replace(state, calibration=_calibration(rounds, state, scored))
    basis = _basis(state)
    if checked:
        del scored
        state = state.with_all_seeds()
        state, scored = _advance(
            rounds, state, _CLOSING_ROUNDS, "Matching with all seeds", observe, learn=False, last=True
        )

    pairs, features = scored.inputs.pairs, scored.inputs.features
    confidence = rounds.assign(state, pairs, scored.scores).confidence * state.calibration.ceiling
    return Outcome(
        pairs, confidence, features, basis, state.given.doubted, scored.correspondences, state.scorer.arrays()
    )


def _with_models(rounds: Rounds, previous: Alignment | None, observe: Observer) -> State:
    """Match on cheap evidence. Wherever a deferred model could then matter, encode, and match on."""
    problem, blank, settled = rounds.problem, rounds.blank(), None
    modalities = problem.modalities
    for kind in list(modalities.deferred):
        settled = settled or _from_blank(rounds, blank, None, observe)
        modalities.encode(kind, worth_encoding(kind, problem, *settled))
        if kind in modalities.vectors:
            rounds.sources = with_vectors(rounds.sources, modalities, problem.device, problem.spread)
            state, settled = settled[0], None
            if "image" not in modalities.vectors and state.scorer.trust > _UNDER_WAY:
                settled = _until_settled(rounds, _from_surest(rounds, blank, state), observe)
    if settled is None or previous is not None:
        settled = _from_blank(rounds, blank, previous, observe)
    return settled[0]


def _from_surest(rounds: Rounds, blank: State, settled: State) -> State:
    """A first round that believes the surest links. The old correction has learned to do without the new evidence."""
    surest = settled.latest.at_least(_SUREST)
    return rounds.step(replace(blank, latest=surest, belief=surest, overlap=settled.overlap))[0]


def _from_blank(rounds: Rounds, blank: State, previous: Alignment | None, observe: Observer) -> tuple[State, Scored]:
    """Settle, tentatively if there are only pictures; and again if the edges do not bear that out."""
    state, scored = _settle(rounds, replace(blank, tentative=_has_only_pictures(rounds.problem)), previous, observe)
    sure = state.latest.above(SURE)
    if state.tentative and not _edges_agree(rounds.problem.graphs, sure):
        return _settle(rounds, blank, previous, observe)
    if state.tentative and len(sure) < _STALLED * min(map(np.sum, rounds.problem.matchable)):
        return _until_settled(rounds, replace(state, tentative=False), observe)
    return state, scored


def _settle(rounds: Rounds, state: State, previous: Alignment | None, observe: Observer) -> tuple[State, Scored]:
    """The first round, and then as many as bring more links."""
    state, scored = rounds.first(state)
    observe(state, scored)
    if previous is not None:
        state = resumed(state, previous, rounds.problem)
    del scored
    return _until_settled(rounds, state, observe)


def _until_settled(rounds: Rounds, state: State, observe: Observer) -> tuple[State, Scored]:
    links, span = [], _PLATEAU if _has_only_pictures(rounds.problem) else 1
    settled = _SETTLED_LATE if len(state.given.held_out) or _has_only_edges(rounds) else _SETTLED
    modalities = rounds.problem.modalities
    waiting = "image" in modalities.vectors and "name" in modalities.deferred
    trickle = _TRICKLE * min(map(np.sum, rounds.problem.matchable)) if waiting else 0
    for _ in rounds.problem.progress(range(rounds.problem.settings.rounds), "Matching"):
        scored = None  # two rounds' candidates are never held together
        state, scored = _advance(rounds, state, 1, "", observe)
        links.append(state.latest.matrix.power(2).sum())
        if len(links) > span and abs(links[-1] - links[-1 - span]) <= max(settled * max(links[-1], 1), trickle):
            break
    assert scored
    return state, scored


def _advance(
    rounds: Rounds, state: State, count: int, label: str, observe: Observer, *, learn: bool = True, last: bool = False
) -> tuple[State, Scored]:
    for number in rounds.problem.progress(range(count), label) if label else range(count):
        scored = None  # two rounds' candidates are never held together
        after, scored = rounds.step(state, learn=learn, brief=not last or number < count - 1)
        observe(state, scored)
        state = after
        _log.debug("A round scored %d candidates, and %d are sure.", len(scored.scores), len(state.latest.above(SURE)))
    assert scored
    return state, scored


def _may_mix_up_variants(rounds: Rounds) -> bool:
    """Whether text left links to the pictures, and edges can carry an early mistake to all of a thing's variants."""
    modalities = rounds.problem.modalities
    pictured = "image" in modalities.vectors and rounds.sources.has_text
    return pictured and "graph" in modalities.bags and not rounds.constraint.within


def _has_only_edges(rounds: Rounds) -> bool:
    return not all(side.any() for side in rounds.sources.visible)


def _has_only_pictures(problem: Problem) -> bool:
    """Two pictures of one thing are often unalike, so few sure pairs do not show that the graphs hardly overlap.

    Such a run starts tentatively, if there are edges to check it by.
    """
    if problem.constraint.within:  # a graph's edges always agree with themselves
        return False
    settings, graphs = problem.settings, problem.graphs
    named = "name" not in settings.without and all(graph.linkable[graph.names[:, 0]].any() for graph in graphs)
    valued = "value" not in settings.without and all(len(graph.attributes) for graph in graphs)
    pictured = "image" in problem.modalities.vectors and (settings.seed_from == "image" or not (named or valued))
    return pictured and len(problem.known.seeds) < ENOUGH_SEEDS and all(len(graph.edges) for graph in graphs)


def _edges_agree(graphs: tuple[Graph, Graph], pairs: Ints) -> bool:
    """Whether a fair share of the edges among the paired nodes of the sparser graph is in the other graph too."""
    left, right = (neighbours(graph)[nodes][:, nodes] for graph, nodes in zip(graphs, pairs.T, strict=True))
    both, *each = ((edges.sum() - len(pairs)) / 2 for edges in (left.multiply(right), left, right))
    return bool(both >= max(_AGREEING_EDGES, _AGREEING_SHARE * min(each)))


def _with_meaformer(rounds: Rounds, state: State) -> State:
    """Train MEAformer on the sure links."""
    problem, sure, held_out = rounds.problem, state.belief.above(SURE), state.given.held_out
    spared = min(int(HIDDEN_SHARE * len(sure)), _UNTAUGHT_EXAMPLES - len(held_out))
    taught = sure[~touching(sure, held_out) & (rounds.random.permutation(len(sure)) >= spared)]
    embeddings = problem.learner.teach("Training MEAformer", taught, no_pairs(), min_steps=_steps(problem, len(taught)))
    if not problem.learner.taught:
        return state
    # Without edges, it sees nothing that other sources have not searched already.
    view = DenseView("MEAformer", *embeddings, problem.spread, proposes="graph" in problem.modalities.bags)
    return replace(state, taught=taught, embedding=view)


def _steps(problem: Problem, pairs: int) -> int:
    """`min_steps` are for the graph attention to learn from many pairs. Without edges or pairs, a few will do."""
    steps = problem.settings.min_steps
    share = min(pairs / _MANY_PAIRS, 1) if "graph" in problem.modalities.bags else 0
    return max(round(share * steps), min(steps, _FEW_STEPS))


def _calibration(rounds: Rounds, state: State, scored: Scored) -> Calibration:
    """Held-out seeds all have a partner, so they can judge boldness only where nearly all of one graph has one too."""
    pairs, checks = scored.inputs.pairs, state.given.checks
    ceiling = _UNCHECKED_EDGES if _has_only_edges(rounds) else _UNCHECKED_START if state.tentative else 1.0

    def confidence_at(calibration: Calibration) -> Doubles:
        return rounds.assign(replace(state, calibration=calibration), pairs, scored.scores).confidence

    if len(checks) and max(state.overlap.shares) > _NEARLY_ALL:
        return sharpened(ceiling, pairs, confidence_at, checks)
    unmatched = 1 - max(state.overlap.shares)
    damping = _DAMPING + (_DAMPING_OF_SEEDS * unmatched**2 if len(checks) else 0)
    damped = Calibration(1 - damping * state.scorer.trust, state.overlap.scarcity, ceiling)
    return capped(damped, pairs, confidence_at(damped), checks)


def _basis(state: State) -> str:
    """What the confidences rest on, for people."""
    if held_out := len(state.given.held_out):
        capped_at = f"which cap it at {np.floor(state.calibration.ceiling * 1000) / 1000:.3f}"
        return f"Confidence is fitted to {held_out:,} held-out seeds, {capped_at}, and to the run's own links."
    basis = "Confidence comes from the pretrained scorer"
    if state.scorer.correction:
        examples = "seeds and likely pairs" if len(state.given.links) else "likely pairs"
        basis += f", adapted to {round(state.scorer.support):,} {examples} of this run"
    basis += f"; it takes {ENOUGH_SEEDS} seeds, or an audit, to check it."
    if state.tentative:
        basis += f" Pictures do not show how far the graphs overlap, so {state.overlap.shares[0]:.0%} is assumed."
    return basis
