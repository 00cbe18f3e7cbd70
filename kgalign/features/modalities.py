"""Gathers the modalities that both graphs have, and says which are dropped."""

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
from kgalign.graph import Floats, Graph, Vectors
from kgalign.numerics import storage
from kgalign.numerics.spreading import Spread, on_threads
from kgalign.progress import Progress
from kgalign.settings import Settings

MODALITIES = ("graph", "relation", "attribute", "image", "name", "characters")
_SAMPLE = 10_000


@dataclass
class Modalities:
    """Sparse inputs over the nodes of both graphs, left first; and dense ones for each graph."""

    sizes: tuple[int, int]
    bags: dict[str, csr_array] = field(default_factory=dict)
    vectors: dict[str, Sequence[Vectors]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def inputs(self, random: np.random.Generator) -> dict[str, csr_array | Floats]:
        """MEAformer's inputs. A node without a vector gets one drawn from the distribution of those that are known."""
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
            found.notes.append(f"The {modality} modality is dropped: no {what} in {' or '.join(lacking)}.")
        return not lacking

    for modality in sorted(left.vectors.keys() | right.vectors.keys()):
        if usable(modality, "vectors", lambda graph: modality in graph.vectors):  # noqa: B023
            found.vectors[modality] = _precomputed(modality, graphs)
    given = found.vectors.keys()

    if "graph" not in given and usable("graph", "edges", lambda graph: len(graph.edges)):
        found.bags["graph"] = sparse.block_diag([bags.neighbours(graph) for graph in graphs], format="csr")
    if "relation" not in given and usable("relation", "edges", lambda graph: len(graph.edges)):
        relations = bags.commonest(bags.predicate_bags(graphs, bags.relation_uses), settings.bag_size)
        found.bags["relation"] = relations.log1p() if settings.log_counts else relations
    if "attribute" not in given and usable("attribute", "attributes", lambda graph: len(graph.attributes)):
        keys = bags.presence(bags.predicate_bags(graphs, bags.attribute_uses))
        found.bags["attribute"] = bags.commonest(keys, settings.bag_size)
    if "image" not in given and usable("image", "image links", lambda graph: len(graph.images)):
        pictures = dict(zip(graphs, picture_vectors(graphs, settings, progress, spread), strict=True))
        for graph, side in pictures.items():
            if side.missing:
                reasons = "; ".join(f"{reason} ({count:,})" for reason, count in side.missing.most_common())
                found.notes.append(f"Images of {graph.source} that are not used: {reasons}.")
        if usable("image", "usable images", lambda graph: len(pictures[graph].content.nodes)):
            found.vectors["image"] = [pictures[graph].content for graph in graphs]
            found.vectors["colours"] = [pictures[graph].colours for graph in graphs]
    named = "name" in given or usable("name", "names", lambda graph: graph.linkable[graph.names[:, 0]].sum())
    if named and "name" not in given and settings.name_model:
        found.vectors["name"] = name_vectors(graphs, settings, progress, spread)
    if named and len(left.names) and len(right.names):
        found.bags["characters"] = bags.unit_rows(bags.name_bags(graphs, partial(grams, size=2), per_node=1))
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
