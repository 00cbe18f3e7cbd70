"""The published method: train MEAformer once, and rank by CSLS."""

import numpy as np
import torch

from kgalign.alignment import no_pairs, one_to_one
from kgalign.graph import Ints, Mask
from kgalign.matching.decoder import Decoder, Examples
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
    """The decoder with CSLS as its only feature, in one round."""
    settings, known = problem.settings, problem.known
    fixed = np.concatenate([known.seeds, known.anchors])
    found = no_pairs()
    if not len(known.seeds) or settings.seed_from != "auto":
        found = _similar_pairs(problem, problem.outside(fixed))
    seeds = np.random.default_rng(settings.random_seed).permutation(np.concatenate([known.seeds, found]))
    held_out, taught = np.split(seeds, [int(len(seeds) * settings.held_out)])
    embeddings = problem.learner.teach("Training MEAformer", np.concatenate([taught, known.anchors]), held_out)
    if not problem.learner.taught:
        return Outcome.nothing(problem.shape, "there are no seeds, and no names, images or values to find some by")

    def rank(nodes: tuple[Mask, Mask]) -> DenseView:
        rows = [torch.from_numpy(side).to(problem.device) for side in nodes]
        vectors = csls_vectors(embeddings[0][rows[0]], embeddings[1][rows[1]], settings.csls_neighbours, problem.spread)
        padded = (
            own.new_zeros(len(side), own.shape[1]).index_put((side,), own)
            for own, side in zip(vectors, rows, strict=True)
        )
        left, right = padded
        return DenseView("CSLS", "MEAformer", left * _GAIN, right, problem.spread, proposals=_CANDIDATES)

    # Held-out seeds stay open, to show the scorer what a true pair looks like among its rivals.
    open_nodes = problem.outside(fixed[~np.isin(fixed[:, 0], held_out[:, 0])])
    if not all(side.any() for side in open_nodes):
        return Outcome(Pairs.union([], problem.shape), np.empty(0), {}, "Every entity of one graph has a seed.")
    decoder = Decoder([rank(open_nodes)], open_nodes, problem.device, collective=False)
    features = decoder.describe(Belief.of(no_pairs(), 1, problem.shape), no_pairs(), known.forbidden)
    examples = Examples(held_out, np.zeros((len(held_out), 1), bool), np.full(held_out.shape, _UNMATCHED))
    decoder.fit(features, decoder.score(features), examples)
    confidence = decoder.assign(features.pairs, decoder.score(features)).confidence
    basis = (
        f"Confidence is fitted to {len(held_out):,} held-out seeds and assumes that four entities in five have a match."
        if not len(found)
        else f"The {len(found):,} seeds were found by similarity, so confidence only measures agreement with them."
    )
    return Outcome(features.pairs, confidence, {"CSLS": features.own()["CSLS"] / _GAIN}, basis)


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
