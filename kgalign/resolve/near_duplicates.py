"""Groups the records that split a link between them because they are one thing, though they are not written alike."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from kgalign.alignment import Candidates, no_pairs
from kgalign.graph import Graph, Ints, Mask
from kgalign.numerics.pairs import Doubles, Pairs, best_per_group
from kgalign.numerics.rows import first_per_node, pair_codes
from kgalign.resolve.clustering import Clusters, Rules, cluster
from kgalign.resolve.problem import Outcome, Problem
from kgalign.subgraph import subgraph

_RIVAL = 0.03
"""A pair that is this likely takes something from the others of its row and column."""
_REACH = 0.7
"""Rivals that have less than this share of the threshold between them would get no link as a group either."""
_ALIKE = 0.4
"""Rivals that share less with the entity that they contest are there for lack of evidence, not as duplicates."""
_VERY_ALIKE = 0.9
"""A record that is this like a contested entity may belong to the rivals' group, though it has lost to them."""
_BYSTANDERS = 300
"""So many other entities are compared too, which show what is rare in the graph."""
_NEIGHBOURS = 8
"""So many of the entities that a compared one refers to come along, or a few hubs would bring the whole graph."""
_HOPS = 2
"""As deep as the values of an entity's parts count as its own."""

FindDuplicates = Callable[[Graph], Candidates]


def with_near_duplicates(problem: Problem, outcome: Outcome, find: FindDuplicates) -> tuple[Problem, Outcome]:
    """In each group, the member that is likeliest to be linked stands for all, and gets their probability."""
    if not len(outcome.pairs):
        return problem, outcome
    groups = [_groups(problem, side, _suspects(problem, outcome, side), find) for side in (0, 1)]
    stand_ins = [_stand_ins(problem, outcome, side, groups) for side in (0, 1)]
    absorbed = [own != np.arange(len(own)) for own in stand_ins]
    if not any(side.any() for side in absorbed):
        return problem, outcome

    left, right = (
        np.concatenate([np.c_[exact[:, 0], own[exact[:, 1]]], np.c_[np.flatnonzero(nodes), own[nodes]]])
        for exact, own, nodes in zip(problem.duplicates, stand_ins, absorbed, strict=True)
    )
    matchable = problem.matchable[0] & ~absorbed[0], problem.matchable[1] & ~absorbed[1]
    problem = replace(problem, duplicates=(left, right), matchable=matchable)
    return problem, _pooled(outcome, stand_ins, groups)


def _suspects(problem: Problem, outcome: Outcome, side: int) -> Mask:
    """The entities that compete for one partner or, if all duplicates are to be linked, every entity."""
    graph, pairs = problem.graphs[side], outcome.pairs
    entities = problem.matchable[side] & graph.linkable
    if problem.settings.many:
        return entities
    if "name" in problem.settings.without:  # rivals that share a date or a size are many, and a name shows a duplicate
        return np.zeros_like(entities)
    likeness = np.maximum(outcome.features.get("value overlap", 0), outcome.features.get("spelling", 0))
    competing = (outcome.confidence > _RIVAL) & (likeness > _ALIKE)
    rivals, lookalikes = pairs[competing], pairs[competing | (likeness > _VERY_ALIKE)]
    partners, count = rivals.sides[1 - side], pairs.shape[1 - side]
    within_reach = np.bincount(partners, outcome.confidence[competing], count) > _REACH * problem.settings.threshold
    contested = within_reach & (np.bincount(partners, minlength=count) > 1)
    return entities & np.isin(np.arange(len(graph)), lookalikes.sides[side][contested[lookalikes.sides[1 - side]]])


def _groups(problem: Problem, side: int, suspects: Mask, find: FindDuplicates) -> Clusters:
    graph = problem.graphs[side]
    pairs, confidence = no_pairs(), np.empty(0)
    if suspects.any():
        part, kept = _surroundings(graph, suspects)
        found = find(part)
        pairs = np.flatnonzero(kept)[found.pairs]
        # Namesakes are too common for a name alone to make a duplicate.
        agree = sum(found.features.get(name, 0) for name in ("fields for", "shared neighbours")) > np.zeros(len(pairs))
        wanted = suspects[pairs].all(1)
        pairs, confidence = pairs[wanted], (found.confidence * agree)[wanted]
    keys = [_whole_sets(table, len(problem.graphs[0]) * side, np.unique(pairs)) for table in problem.constraint.keys]
    return cluster(len(graph), pairs, confidence, Rules(keys=keys), problem.settings.threshold)


def _whole_sets(table: Ints, start: int, nodes: Ints) -> Ints:
    """(n, 2) a node, and a number for its set of values. Nodes that share a link must have the same set."""
    bounds = np.searchsorted(table[:, 0], start + np.c_[nodes, nodes + 1])
    sets = np.array([table[first:last, 1].tobytes() for first, last in bounds], object)
    return np.stack([nodes, np.unique(sets, return_inverse=True)[1]], 1)


def _surroundings(graph: Graph, suspects: Mask) -> tuple[Graph, Mask]:
    """The suspects and some bystanders, with their classes and what they refer to; and which nodes those are."""
    entities, compared = np.flatnonzero(graph.linkable), suspects.copy()
    compared[entities[:: len(entities) // _BYSTANDERS + 1]] = True
    subjects, _, objects = graph.edges.T
    kept = compared.copy()
    kept[objects[compared[subjects] & ~graph.linkable[objects]]] = True
    kept[first_per_node(graph.edges[compared[subjects] & graph.linkable[objects]], _NEIGHBOURS)[:, 2]] = True
    for _ in range(_HOPS):
        kept[objects[kept[subjects] & ~graph.linkable[subjects]]] = True
    kept[graph.types[kept[graph.types[:, 0]], 1]] = True
    telling = compared[subjects] | compared[objects] | ~graph.linkable[subjects]
    return subgraph(replace(graph, edges=graph.edges[telling]), kept), kept


def _stand_ins(problem: Problem, outcome: Outcome, side: int, groups: list[Clusters]) -> Ints:
    """For each node. One that is linked to something else than its group is stays apart."""
    given = np.concatenate([problem.known.seeds, problem.known.anchors])
    pairs = np.concatenate([given, outcome.pairs.table])
    confidence = np.r_[np.full(len(given), 2.0), outcome.confidence]
    best = best_per_group(pairs[:, side], confidence, 1)
    labels = groups[side].labels
    strength, partner = np.zeros(len(labels)), np.full(len(labels), -1)
    strength[pairs[best, side]] = confidence[best]
    partner[pairs[best, side]] = groups[1 - side].labels[pairs[best, 1 - side]]

    leaders, leader_of = best_per_group(labels, strength, 1), np.empty_like(labels)
    leader_of[labels[leaders]] = leaders
    stand_ins = leader_of[labels]
    elsewhere = (strength >= problem.settings.threshold) & (partner != partner[stand_ins])
    forbidden = np.isin(labels, labels[problem.known.forbidden[:, side]])  # a rejected link must not return by proxy
    return np.where(elsewhere | forbidden | (strength > 1), np.arange(len(labels)), stand_ins)


def _pooled(outcome: Outcome, stand_ins: list[Ints], groups: list[Clusters]) -> Outcome:
    """The pairs of stand-ins, each with the features of its likeliest pair of members."""
    members = outcome.pairs.sides
    table = np.stack([own[nodes] for own, nodes in zip(stand_ins, members, strict=True)], 1)
    pooled = np.unique(pair_codes(table), return_inverse=True)[1]
    best = best_per_group(pooled, outcome.confidence, 1)
    shares = outcome.confidence.copy()
    for nodes, own, found in zip(members, stand_ins, groups, strict=True):
        shares *= np.where(own[nodes] == nodes, 1, found.confidence[nodes])
    confidence = np.maximum(*(_likeliest_member(pooled, nodes, shares) for nodes in members))
    features = {name: values[best] for name, values in outcome.features.items()}
    pairs = Pairs(table[best, 0], table[best, 1], outcome.pairs.shape)
    return replace(outcome, pairs=pairs, confidence=confidence.clip(max=1), features=features)


def _likeliest_member(pooled: Ints, nodes: Ints, shares: Doubles) -> Doubles:
    """For each pair of groups, the highest chance that one member has its partner anywhere in the other group."""
    codes, member = np.unique(pair_codes(np.c_[pooled, nodes]), return_inverse=True)
    chances = np.bincount(member, shares).astype(np.float64)
    highest: Doubles = chances[best_per_group(codes >> 32, chances, 1)]
    return highest
