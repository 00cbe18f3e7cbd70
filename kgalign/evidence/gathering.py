"""Builds the sources of evidence that two graphs offer."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse

from kgalign.compare.dates import DATE
from kgalign.compare.identifiers import IDENTIFIER
from kgalign.compare.points import POINT
from kgalign.evidence.facts import Facts, edge_facts, value_facts
from kgalign.evidence.fields import Fields
from kgalign.evidence.kinds import Classes, Kinds
from kgalign.evidence.names import Labels, Names
from kgalign.evidence.neighbourhood import Neighbourhood
from kgalign.evidence.records import Codes, Identifiers, NamesInRecords, Texts, record_spelling
from kgalign.evidence.shared_facts import SharedFacts
from kgalign.evidence.siblings import Siblings
from kgalign.evidence.source import Source
from kgalign.evidence.times_and_places import Dates, Places
from kgalign.evidence.translation import Translation, whiten_bags, whiten_vectors
from kgalign.evidence.values import Values, read_values
from kgalign.evidence.views import DenseView, SparseView, View, by_node
from kgalign.evidence.wording import Wording
from kgalign.features.modalities import Modalities
from kgalign.graph import Graph, Ints, Mask
from kgalign.numerics.matrices import counts
from kgalign.numerics.spreading import Spread
from kgalign.settings import Settings


class Sources(NamedTuple):
    """The evidence of a run.

    Attributes:
        direct: The sources that can judge a pair before anything is believed.
        collective: Those that need other pairs to go by.
        visible: For each graph, the nodes that could be recognised without their edges.
        has_text: Whether names or values are compared.
    """

    direct: Sequence[Source]
    collective: Sequence[Source]
    visible: Sequence[Mask]
    has_text: bool


def gather_sources(
    graphs: tuple[Graph, Graph],
    kinds: tuple[Ints, Ints],
    modalities: Modalities,
    settings: Settings,
    device: torch.device,
    spread: Spread,
) -> Sources:
    """Every source that the settings allow and both graphs support."""
    with ThreadPoolExecutor(1) as pool:  # reading text is mostly Python, and edges are mostly arrays
        of_edges = pool.submit(_edge_sources, graphs, settings, device)
        of_text = _text_sources(graphs, modalities.sizes, settings, device)
    sources = of_text._replace(collective=[*of_text.collective, *of_edges.result(), Kinds(kinds)])
    return with_vectors(sources, modalities, device, spread)


def _text_sources(
    graphs: tuple[Graph, Graph], sizes: tuple[int, int], settings: Settings, device: torch.device
) -> Sources:
    """The evidence of classes, names and values."""
    direct: list[Source] = []
    collective: list[Source] = []
    classes = Classes(graphs)
    if all(side.nnz for side in classes.names):
        direct.append(classes)

    labels = []
    if "name" not in settings.without:
        labels = [Labels.of(graph, from_parts="value" not in settings.without) for graph in graphs]
    named = bool(labels) and all(side.texts for side in labels)
    if named:
        names = Names((labels[0], labels[1]), sizes)
        stated = all(len(graph.names) for graph in graphs)
        direct += [Siblings(names, graphs), Wording(graphs)] if stated else [names]

    values = read_values(graphs, names="name" not in settings.without, values="value" not in settings.without)
    facts = value_facts(values)
    valued = all(len(side.table) for side in facts)
    if valued:
        keys = [side.bags() for side in facts]
        direct += [SparseView("value overlap", *keys), *_comparisons(values, labels if named else [])]
        left, right = (whiten_bags(side, device) for side in keys)
        collective += [SharedFacts("values", *facts), Translation("translated values", left, right)]

    visible = _visible([np.zeros(size, bool) for size in sizes], direct)
    return Sources(direct, collective, visible, has_text=named or valued)


def _edge_sources(graphs: tuple[Graph, Graph], settings: Settings, device: torch.device) -> list[Source]:
    """The evidence of who a node's neighbours are, and of which predicates it has."""
    collective: list[Source] = []
    edges = [edge_facts(graph, typed="relation" not in settings.without) for graph in graphs]
    if all(len(side.table) for side in edges):
        random = np.random.default_rng(settings.random_seed)
        collective += [SharedFacts("edges", *edges), Neighbourhood(edges[0], edges[1], random, device)]
    profiles = [_profile(graph, side, settings) for graph, side in zip(graphs, edges, strict=True)]
    if all(profiles):
        left, right = (whiten_bags(sparse.hstack(profile, format="csr"), device) for profile in profiles)
        collective.append(Translation("profile", left, right))
    return collective


def with_vectors(sources: Sources, modalities: Modalities, device: torch.device, spread: Spread) -> Sources:
    """With the evidence of the vectors that they do not have yet."""
    held = {source.feature for source in sources.direct if isinstance(source, DenseView)}
    views = [
        dense_view(name, modalities, device, spread, centre=True) for name in modalities.vectors if name not in held
    ]
    collective = [*_translations(views, spread), *sources.collective]
    return Sources([*views, *sources.direct], collective, _visible(sources.visible, views), sources.has_text)


def dense_view(name: str, modalities: Modalities, device: torch.device, spread: Spread, *, centre: bool) -> DenseView:
    """The view of one kind of pretrained or given vectors."""
    sides = zip(modalities.vectors[name], modalities.sizes, strict=True)
    left, right = (by_node(*side, device, centre=centre) for side in sides)
    return DenseView(name, left, right, spread)


def _visible(already: Sequence[Mask], sources: Sequence[Source]) -> list[Mask]:
    views = [source for source in sources if isinstance(source, View)]
    return [np.any([nodes, *(view.present[side] for view in views)], 0) for side, nodes in enumerate(already)]


def _translations(views: Sequence[DenseView], spread: Spread) -> Iterator[Translation]:
    for feature, parts in (("translated image", ("image", "colours")), ("translated name", ("name",))):
        if own := [view for view in views if view.feature in parts]:
            sides = whiten_vectors([view.left for view in own]), whiten_vectors([view.right for view in own])
            yield Translation(feature, *sides, search=spread if "image" in parts else None)


def _comparisons(values: Values, labels: Sequence[Labels]) -> Iterator[Source]:
    """The sources for the kinds of value that both graphs have."""
    for kind, source in ((DATE, Dates), (POINT, Places), (IDENTIFIER, Identifiers)):
        if all(len(values.of_kind(side, kind)) for side in (0, 1)):
            yield source(values)
    if all(side.naming[side.describing[:, 1]].all() for side in values.sides):
        return  # there is nothing but names
    yield Fields(values)
    texts = Texts(values)
    if all(map(len, texts.rows)):
        yield record_spelling(texts)
        yield Codes(texts)
        if labels:
            yield NamesInRecords(texts, labels)


def _profile(graph: Graph, edges: Facts, settings: Settings) -> list[sparse.csr_array]:
    """Each node's counts of classes, relations and attributes."""
    uses = [graph.types]
    if "relation" not in settings.without:
        uses.append(edges.table[:, :2])
    if "attribute" not in settings.without:
        uses.append(graph.attributes[:, :2])
    return [counts(table[:, 0], table[:, 1], (len(graph), table[:, 1].max() + 1)) for table in uses if len(table)]
