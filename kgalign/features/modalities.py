"""Gathers the modalities that both graphs have, and says which are dropped."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from scipy import sparse
from scipy.sparse import csr_array

from kgalign.compare.text import grams
from kgalign.errors import InputError
from kgalign.features import bags
from kgalign.features.images import picture_vectors
from kgalign.features.names import name_vectors
from kgalign.features.pretrained import unit
from kgalign.graph import Floats, Graph, Mask, Vectors
from kgalign.numerics import storage
from kgalign.numerics.matrices import commonest, presence, unit_rows
from kgalign.numerics.spreading import Spread, on_threads
from kgalign.progress import Progress
from kgalign.settings import Encoded, Settings

MODALITIES = ("graph", "relation", "attribute", "image", "name", "characters")
_SAMPLE = 10_000
"""This many vectors show their mean and deviation."""

Encode = Callable[[Sequence[Mask] | None], None]
"""Adds a model's vectors to the modalities: those of each graph's wanted nodes, or of all."""


@dataclass
class Modalities:
    """Sparse inputs over the nodes of both graphs, left first; and dense ones for each graph.

    Names and images may be `deferred`: they are there, and it is not yet known which of them need their model.
    """

    sizes: tuple[int, int]
    bags: dict[str, csr_array] = field(default_factory=dict)
    vectors: dict[str, Sequence[Vectors]] = field(default_factory=dict)
    deferred: dict[Encoded, Encode] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    seconds: float = 0

    def encode(self, kind: Encoded, wanted: Sequence[Mask] | None = None) -> None:
        """Settle a deferred modality. If no node is `wanted`, its model is not loaded, and it gets no vectors."""
        start = time.perf_counter()
        self.deferred.pop(kind)(wanted)
        self.seconds += time.perf_counter() - start
        if wanted is not None:
            count = sum(map(np.count_nonzero, wanted))
            used = f"used for {count:,} undecided nodes and their rivals" if count else "not needed"
            self.notes.append(f"The {kind} model was {used}.")

    def inputs(self, random: np.random.Generator) -> dict[str, csr_array | Floats]:
        """MEAformer's inputs. A node without a vector gets one drawn from the distribution of those that are known."""
        for kind in list(self.deferred):
            self.encode(kind)
        return {
            name: self._filled(self.vectors[name], random) if name in self.vectors else self.bags[name]
            for name in MODALITIES
            if name in self.vectors or name in self.bags
        }

    def _filled(self, sides: Sequence[Vectors], random: np.random.Generator) -> Floats:
        filled = storage.zeros(sum(self.sizes), sides[0].values.shape[1])
        present = np.zeros(len(filled), bool)
        for side, offset in zip(sides, (0, self.sizes[0]), strict=True):
            filled[side.nodes + offset], present[side.nodes + offset] = side.values, True
        known = filled[np.flatnonzero(present)[:: present.sum() // _SAMPLE + 1]]
        mean, deviation = known.mean(0), known.std(0)
        absent = np.flatnonzero(~present)
        for rows in (absent[block] for block in storage.blocks(len(absent))):
            filled[rows] = unit(mean + deviation * random.standard_normal((len(rows), len(mean)), np.float32))
        return filled


def gather(
    left: Graph, right: Graph, settings: Settings, progress: Progress, spread: Spread = on_threads
) -> Modalities:
    """Everything that `settings` allows and both graphs have."""
    graphs = (left, right)
    found = Modalities((len(left), len(right)))

    def usable(modality: str, what: str, size: Callable[[Graph], int]) -> bool:
        if modality in settings.without:
            return False
        if lacking := [graph.source for graph in graphs if not size(graph)]:
            sources = " or ".join(dict.fromkeys(lacking))
            found.notes.append(f"The {modality} modality is dropped: no {what} in {sources}.")
        return not lacking

    def encode_names(wanted: Sequence[Mask] | None) -> None:
        if wanted is None or any(side.any() for side in wanted):
            found.vectors["name"] = name_vectors(graphs, settings, progress, spread, wanted)

    def encode_images(wanted: Sequence[Mask] | None) -> None:
        pictures = dict(zip(graphs, picture_vectors(graphs, settings, progress, spread, wanted), strict=True))
        for graph, side in pictures.items():
            if side.missing:
                reasons = "; ".join(f"{reason} ({count:,})" for reason, count in side.missing.most_common())
                found.notes.append(f"Images of {graph.source} that are not used: {reasons}.")
        usable("image", "usable images", lambda graph: pictures[graph].usable)
        if all(len(side.content.nodes) for side in pictures.values()):
            found.vectors["image"] = [pictures[graph].content for graph in graphs]
            found.vectors["colours"] = [pictures[graph].colours for graph in graphs]

    for modality in sorted(left.vectors.keys() | right.vectors.keys()):
        if usable(modality, "vectors", lambda graph: modality in graph.vectors):  # noqa: B023
            found.vectors[modality] = _precomputed(modality, graphs)
    given = found.vectors.keys()

    if "graph" not in given and usable("graph", "edges", lambda graph: len(graph.edges)):
        found.bags["graph"] = sparse.block_diag([bags.neighbours(graph) for graph in graphs], format="csr")
    if "relation" not in given and usable("relation", "edges", lambda graph: len(graph.edges)):
        relations = commonest(bags.predicate_bags(graphs, bags.relation_uses), settings.bag_size)
        found.bags["relation"] = relations.log1p() if settings.log_counts else relations
    if "attribute" not in given and usable("attribute", "attributes", lambda graph: len(graph.attributes)):
        keys = presence(bags.predicate_bags(graphs, bags.attribute_uses))
        found.bags["attribute"] = commonest(keys, settings.bag_size)
    pictured = "image" not in given and usable("image", "image links", lambda graph: len(graph.images))
    named = "name" in given or usable("name", "names", lambda graph: graph.linkable[graph.names[:, 0]].sum())
    if pictured:  # first, as they leave fewer names to encode
        found.deferred["image"] = encode_images
    if named and "name" not in given and settings.name_model:
        found.deferred["name"] = encode_names
    for kind in list(found.deferred):
        if not settings.defers(kind) or settings.seed_from == kind == "image":
            found.encode(kind)
    if named and len(left.names) and len(right.names):
        found.bags["characters"] = unit_rows(bags.name_bags(graphs, partial(grams, size=2), per_node=1))
    sources = {"auto", *found.vectors, *["name"] * named, *["value"] * all(len(graph.attributes) for graph in graphs)}
    if settings.seed_from not in sources:
        raise InputError(
            " ".join([f"Seeds can come from {settings.seed_from}s only if both graphs have some.", *found.notes])
        )
    return found


def _precomputed(modality: str, graphs: Sequence[Graph]) -> list[Vectors]:
    if modality not in MODALITIES:
        raise InputError(f"There are vectors for {modality!r}, which is not one of {', '.join(MODALITIES)}.")
    left, right = (graph.vectors[modality] for graph in graphs)
    if left.values.shape[1] != right.values.shape[1]:
        widths = f"{left.values.shape[1]} and {right.values.shape[1]}"
        raise InputError(f"The two graphs' {modality} vectors differ in width ({widths}); use one model for both.")
    return [Vectors(side.nodes, unit(side.values)) for side in (left, right)]
