"""Which of the scored pairs a result keeps."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from kgalign.alignment import Candidates
from kgalign.evidence.belief import MATCHED
from kgalign.graph import Ints
from kgalign.numerics.pairs import best_per_group
from kgalign.numerics.rows import among, places_in_runs
from kgalign.resolve.problem import Outcome, Problem

CANDIDATES = 10
"""Kept for each entity: as many as a reviewer would look through."""
_BEYOND_CLUSTER = 3
"""Within one graph, those that are kept from outside an entity's cluster."""


def best_candidates(problem: Problem, outcome: Outcome, shared: Ints) -> Candidates:
    """The best few pairs for each left entity, among the entities that still need a link."""
    open_nodes = problem.outside(np.concatenate([problem.known.seeds, problem.known.anchors]))
    left, right = (nodes & graph.linkable for nodes, graph in zip(open_nodes, problem.graphs, strict=True))
    pairs = outcome.pairs
    reused = pairs.among(outcome.doubted[among(outcome.doubted, shared)])  # an IRI cannot be linked to itself
    wanted = np.flatnonzero(left[pairs.left] & right[pairs.right] & ~reused & ~problem.constraint.disagree(pairs))
    best = wanted[best_per_group(pairs.left[wanted], outcome.confidence[wanted], CANDIDATES)]
    return _listed(outcome, best, pairs.table[best])


def candidates_within(problem: Problem, outcome: Outcome) -> Candidates:
    """Every pair that may lie within a cluster, as the unlikely ones speak against it; and each entity's next few."""
    pairs, linkable = outcome.pairs, problem.graphs[0].linkable
    _, component = connected_components(pairs[outcome.confidence > MATCHED].pattern, directed=False)
    inside = component[pairs.left] == component[pairs.right]
    wanted = linkable[pairs.left] & ~pairs.among(problem.known.seeds) & problem.constraint.allows(pairs)
    outside = np.tile(np.flatnonzero(wanted & ~inside), 2).reshape(2, -1)
    ends = np.r_[pairs.left[outside[0]], pairs.right[outside[1]]]
    nearest = outside.ravel()[best_per_group(ends, outcome.confidence[outside.ravel()], _BEYOND_CLUSTER)]
    rows = np.union1d(np.flatnonzero(wanted & inside), nearest)
    table = np.concatenate([pairs.table[rows], pairs.table[rows, ::-1]])
    order = np.lexsort([-np.tile(outcome.confidence[rows], 2), table[:, 0]])
    return _listed(outcome, np.tile(rows, 2)[order], table[order])


def _listed(outcome: Outcome, rows: Ints, pairs: Ints) -> Candidates:
    features = {name: values[rows] for name, values in outcome.features.items()}
    # Equal confidences are told apart in their last digits, so that sorting by them keeps this order.
    return Candidates(pairs, outcome.confidence[rows] * (1 - 1e-12 * places_in_runs(pairs[:, 0])), features)
