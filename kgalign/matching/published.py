"""The published method: train MEAformer, and rank by CSLS."""

import numpy as np
import torch
from torch import Tensor

from kgalign.alignment import no_pairs, one_to_one
from kgalign.graph import Ints, Mask
from kgalign.matching.decoder import Decoder, Examples
from kgalign.matching.features import Features
from kgalign.matching.outcome import Outcome, Problem
from kgalign.matching.pairs import Belief, Pairs
from kgalign.matching.sources import dense_views, value_view, values_of
from kgalign.matching.views import DenseView, View
from kgalign.numerics.neighbours import csls_vectors

_CANDIDATES = 10
_SEED_CANDIDATES = 50
_GAIN = 20.0
"""Brings CSLS to the scale of log-odds."""
_UNMATCHED = 0.25
"""The odds of having no partner, which the published method does not estimate."""


def match_as_published(problem: Problem) -> Outcome:
    """The decoder with CSLS as its only feature. Held-out seeds fit it half-way, and are then trained on too."""
    settings, known = problem.settings, problem.known
    fixed = np.concatenate([known.seeds, known.anchors])
    found = no_pairs()
    if not len(known.seeds) or settings.seed_from != "auto":
        found = _similar_pairs(problem, problem.outside(fixed))
    seeds = np.random.default_rng(settings.random_seed).permutation(np.concatenate([known.seeds, found]))
    held_out, taught = np.split(seeds, [int(len(seeds) * settings.held_out)])
    learner, share = problem.learner, 0.5 if len(held_out) else 1
    embeddings = learner.teach("Training MEAformer", np.concatenate([taught, known.anchors]), held_out, share)
    if not learner.taught:
        return Outcome.nothing(problem.shape, "there are no seeds, and no names, images or values to find some by")
    open_nodes = problem.outside(fixed)
    if not all(side.any() for side in open_nodes):
        return Outcome(Pairs.union([], problem.shape), np.empty(0), {}, "Every entity of one graph has a seed.")

    # Held-out seeds stay open, to show the scorer what a true pair looks like among its rivals.
    decoder, features = _rank(problem, embeddings, problem.outside(fixed[~np.isin(fixed[:, 0], held_out[:, 0])]))
    examples = Examples(held_out, np.zeros((len(held_out), 1), bool), np.full(held_out.shape, _UNMATCHED))
    decoder.fit(features, decoder.score(features), examples)
    if len(held_out):
        embeddings = learner.teach("Training on all seeds", np.concatenate([seeds, known.anchors]), no_pairs(), share)
        _, features = _rank(problem, embeddings, open_nodes)
    confidence = decoder.assign(features.pairs, decoder.score(features)).confidence
    basis = (
        f"Confidence is fitted to {len(held_out):,} held-out seeds and assumes that four entities in five have a match."
        if not len(found)
        else f"The {len(found):,} seeds were found by similarity, so confidence only measures agreement with them."
    )
    return Outcome(features.pairs, confidence, {"CSLS": features.own()["CSLS"] / _GAIN}, basis)


def _rank(problem: Problem, embeddings: tuple[Tensor, Tensor], nodes: tuple[Mask, Mask]) -> tuple[Decoder, Features]:
    """The best partners by CSLS among `nodes`, and a decoder for them."""
    rows = [torch.from_numpy(side).to(problem.device) for side in nodes]
    neighbours = problem.settings.csls_neighbours
    vectors = csls_vectors(embeddings[0][rows[0]], embeddings[1][rows[1]], neighbours, problem.spread)
    left, right = (
        own.new_zeros(len(side), own.shape[1]).index_put((side,), own) for own, side in zip(vectors, rows, strict=True)
    )
    view = DenseView("CSLS", "MEAformer", left * _GAIN, right, problem.spread, proposals=_CANDIDATES)
    decoder = Decoder([view], nodes, problem.device, collective=False)
    return decoder, decoder.describe(Belief.of(no_pairs(), 1, problem.shape), no_pairs(), problem.known.forbidden)


def _similar_pairs(problem: Problem, open_nodes: tuple[Mask, Mask]) -> Ints:
    """The most similar pairs in turn, each node once."""
    view = _seed_view(problem)
    if view is None:
        return no_pairs()
    pairs = Pairs.union([view.propose().table()], problem.shape)
    pairs = pairs[open_nodes[0][pairs.left] & open_nodes[1][pairs.right] & ~pairs.among(problem.known.forbidden)]
    table = pairs.table[np.argsort(-view.similarity(pairs), kind="stable")]
    return table[one_to_one(table)[: problem.settings.found_seeds]]


def _seed_view(problem: Problem) -> View | None:
    wanted = problem.settings.seed_from
    views = {view.name: view for view in dense_views(problem, centre=False)}
    for name in ("name", "image") if wanted == "auto" else (wanted,):
        if name in views:
            views[name].proposals = _SEED_CANDIDATES
            return views[name]
    return (
        value_view(*values_of(problem.graphs, problem.settings, names=False)) if wanted in ("auto", "value") else None
    )
