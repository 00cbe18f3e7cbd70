"""Builds the evidence that two graphs offer."""

from functools import partial

import numpy as np
import torch
from scipy import sparse
from scipy.sparse import csr_array

from kgalign.features import bags
from kgalign.features.facts import Facts, edge_facts, value_facts
from kgalign.features.text import grams
from kgalign.graph import Graph
from kgalign.matching.evidence import FactEvidence
from kgalign.matching.neighbourhood import Neighbourhood
from kgalign.matching.outcome import Problem
from kgalign.matching.pairs import Source
from kgalign.matching.translation import Translation, whiten_bags, whiten_vectors
from kgalign.matching.views import DenseView, SparseView, by_node
from kgalign.matching.wording import Wording
from kgalign.settings import Settings

_SPELLED_NAMES = 3


def dense_views(problem: Problem, *, centre: bool) -> list[DenseView]:
    """A view for each kind of pretrained or given vectors."""
    modalities, device = problem.modalities, problem.device
    return [
        DenseView(
            name,
            "image" if name == "colours" else name,
            by_node(left, modalities.sizes[0], device, centre=centre),
            by_node(right, modalities.sizes[1], device, centre=centre),
            problem.spread,
        )
        for name, (left, right) in modalities.vectors.items()
    ]


def values_of(graphs: tuple[Graph, Graph], settings: Settings, *, names: bool) -> tuple[Facts, Facts, int]:
    """Each graph's value facts, and the number of anchors."""
    anchors: dict[str, int] = {}
    values = "value" not in settings.without
    left, right = (value_facts(graph, anchors, names=names, values=values) for graph in graphs)
    return left, right, len(anchors)


def value_view(left: Facts, right: Facts, anchors: int) -> SparseView:
    """How much two nodes' values overlap, under whichever attributes."""
    return SparseView("value overlap", "value", _anchor_bags(left, anchors), _anchor_bags(right, anchors))


def gather_sources(problem: Problem, random: np.random.Generator) -> list[Source]:
    """Every source that the settings allow and both graphs support."""
    graphs, modalities, settings, device = problem.graphs, problem.modalities, problem.settings, problem.device
    views = dense_views(problem, centre=True)
    sources: list[Source] = [*views]
    for family in ("image", "name"):
        if own := [view for view in views if view.family == family]:
            sides = whiten_vectors([view.left for view in own]), whiten_vectors([view.right for view in own])
            search = problem.spread if family == "image" else None
            sources.append(Translation(f"translated {family}", family, *sides, search=search))
    if "characters" in modalities.bags:
        spelling = bags.name_bags(graphs, partial(grams, size=3), per_node=_SPELLED_NAMES)
        sources.append(SparseView("spelling", "name", spelling[: len(graphs[0])], spelling[len(graphs[0]) :]))
        sources.append(Wording(graphs))

    profiles: list[list[csr_array]] = [[], []]
    sources += _value_sources(*values_of(graphs, settings, names="name" not in settings.without), device)

    edges = [edge_facts(graph, typed="relation" not in settings.without) for graph in graphs]
    if all(len(side.table) for side in edges) and "graph" not in settings.without:
        sources += [FactEvidence("edge", edges[0], edges[1]), Neighbourhood(edges[0], edges[1], random, device)]

    for profile, graph, side in zip(profiles, graphs, edges, strict=True):
        uses = [graph.types]
        uses += [side.table[:, :2]] * ("relation" not in settings.without)
        uses += [graph.attributes[:, :2]] * ("attribute" not in settings.without)
        profile += [
            bags.counts(table[:, 0], table[:, 1], (len(graph), table[:, 1].max() + 1)) for table in uses if len(table)
        ]
    if all(profiles):
        whitened = [whiten_bags(sparse.hstack(profile, format="csr"), device) for profile in profiles]
        sources.append(Translation("profile", "profile", *whitened))
    return sources


def _value_sources(left: Facts, right: Facts, anchors: int, device: torch.device) -> list[Source]:
    if not (len(left.table) and len(right.table)):
        return []
    whitened = [whiten_bags(_anchor_bags(side, anchors), device) for side in (left, right)]
    translation = Translation("translated values", "value", *whitened)
    return [FactEvidence("value", left, right, anchors), value_view(left, right, anchors), translation]


def _anchor_bags(facts: Facts, anchors: int) -> csr_array:
    nodes, _, found = facts.table[~facts.serial[facts.table[:, 1]]].T
    return bags.presence(bags.counts(nodes, found, (facts.nodes, anchors)))
