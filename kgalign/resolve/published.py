"""The published method: train MEAformer, and rank by CSLS."""

from functools import partial

import numpy as np
import torch
from torch import Tensor

from kgalign.alignment import no_pairs, one_to_one
from kgalign.evidence.facts import value_facts
from kgalign.evidence.gathering import dense_view
from kgalign.evidence.values import read_values
from kgalign.evidence.views import DenseView, SparseView, View
from kgalign.graph import Ints, Mask
from kgalign.numerics.neighbours import csls_vectors
from kgalign.numerics.pairs import Doubles, Pairs
from kgalign.resolve.problem import Outcome, Problem

_CANDIDATES = 10
"""Nearest neighbours for each node, which is as far as Hits@10 looks."""
_SEED_CANDIDATES = 50
"""More when seeds are sought, as each one that is taken rules out its row and column."""
_SHARE_FOR_FOUND_SEEDS = 0.12
"""Many found seeds are wrong, and the whole schedule would learn those by heart."""
_GAIN = 20.0
"""Brings CSLS to the scale of log-odds."""
_UNMATCHED = 0.25
"""The odds of having no partner, which the published method does not estimate."""


def match_as_published(problem: Problem) -> Outcome:
    """Confidence is a softmax over CSLS and "no match". Held-out seeds fit it half-way, and are then trained on too."""
    settings, known = problem.settings, problem.known
    fixed = np.concatenate([known.seeds, known.anchors])
    found = no_pairs()
    if not len(known.seeds) or settings.seed_from != "auto":
        found = _similar_pairs(problem, problem.outside(fixed))
    seeds = np.random.default_rng(settings.random_seed).permutation(np.concatenate([known.seeds, found]))
    held_out, taught = np.split(seeds, [int(len(seeds) * settings.held_out)])
    learner, share = problem.learner, 0.5 if len(held_out) else 1
    if len(found):
        share *= _SHARE_FOR_FOUND_SEEDS
    teach = partial(learner.teach, share=share, min_steps=settings.min_steps)
    embeddings = teach("Training MEAformer", np.concatenate([taught, known.anchors]), held_out)
    if not learner.taught:
        return Outcome.nothing(problem.shape, "there are no seeds, and no names, images or values to find some by")
    open_nodes = problem.outside(fixed)
    if not all(side.any() for side in open_nodes):
        return Outcome(Pairs.union([], problem.shape), np.empty(0), {}, "Every entity of one graph has a seed.")

    # Held-out seeds stay open, to show what a true pair looks like among its rivals.
    pairs, csls = _rank(problem, embeddings, problem.outside(fixed[~np.isin(fixed[:, 0], held_out[:, 0])]))
    gain, bias = _scale(pairs, csls, held_out)
    if len(held_out):
        embeddings = teach("Training on all seeds", np.concatenate([seeds, known.anchors]), no_pairs())
        pairs, csls = _rank(problem, embeddings, open_nodes)
    odds = np.exp(gain * csls + bias)
    confidence = odds / (1 + np.bincount(pairs.left, odds))[pairs.left]
    basis = (
        f"Confidence is fitted to {len(held_out):,} held-out seeds and assumes that four entities in five have a match."
        if not len(found)
        else f"The {len(found):,} seeds were found by similarity, so confidence only measures agreement with them."
    )
    return Outcome(pairs, confidence, {"CSLS": csls.astype(np.float32)}, basis)


def _rank(problem: Problem, embeddings: tuple[Tensor, Tensor], nodes: tuple[Mask, Mask]) -> tuple[Pairs, Doubles]:
    """The best partners among `nodes`, with their CSLS."""
    rows = [torch.from_numpy(side).to(problem.device) for side in nodes]
    neighbours = problem.settings.csls_neighbours
    vectors = csls_vectors(embeddings[0][rows[0]], embeddings[1][rows[1]], neighbours, problem.spread)
    left, right = (
        own.new_zeros(len(side), own.shape[1]).index_put((side,), own) for own, side in zip(vectors, rows, strict=True)
    )
    view = DenseView("CSLS", left, right, problem.spread)
    pairs = Pairs.union([view.search(_CANDIDATES).table()], problem.shape)
    pairs = pairs[~pairs.among(problem.known.forbidden)]
    return pairs, view.similarity(pairs).astype(np.float64)


def _scale(pairs: Pairs, csls: Doubles, held_out: Ints) -> Doubles:
    """The gain and bias under which each held-out entity best chooses its partner or, if that is hidden, none."""
    from scipy.optimize import minimize  # slow to import, and no other preset needs it

    own = np.isin(pairs.left, held_out[:, 0])
    chooser, right, csls = np.unique(pairs.left[own], return_inverse=True)[1], pairs.among(held_out)[own], csls[own]

    def surprise(scale: Doubles) -> float:
        scores = scale[0] * csls + scale[1]
        everyone, rivals = (np.log1p(np.bincount(chooser, np.exp(scores) * shown)).sum() for shown in (1, ~right))
        penalty = np.square([scale[0] / _GAIN - 1, scale[1] / _GAIN]).sum() / 2
        return float(everyone - scores[right].sum() + _UNMATCHED * rivals + penalty)

    found: Doubles = minimize(surprise, [_GAIN, 0], bounds=[(1, 5 * _GAIN), (-_GAIN, _GAIN)]).x
    return found


def _similar_pairs(problem: Problem, open_nodes: tuple[Mask, Mask]) -> Ints:
    """The most similar pairs in turn, each node once."""
    view = _seed_view(problem)
    if view is None:
        return no_pairs()
    pairs = Pairs.union([view.search(_SEED_CANDIDATES).table()], problem.shape)
    pairs = pairs[open_nodes[0][pairs.left] & open_nodes[1][pairs.right] & ~pairs.among(problem.known.forbidden)]
    table = pairs.table[np.argsort(-view.similarity(pairs), kind="stable")]
    return table[one_to_one(table)[: problem.settings.found_seeds]]


def _seed_view(problem: Problem) -> View | None:
    wanted = problem.settings.seed_from
    for name in ("name", "image") if wanted == "auto" else (wanted,):
        if name in problem.modalities.vectors:
            return dense_view(name, problem.modalities, problem.device, problem.spread, centre=False)
    if wanted not in ("auto", "value") or "value" in problem.settings.without:
        return None
    left, right = value_facts(read_values(problem.graphs, names=False, values=True))
    return SparseView("value overlap", left.bags(), right.bags())
