"""Carries an alignment's trained encoder over to the entities of PyKEEN's training triples."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import torch
from pykeen.triples import CoreTriplesFactory
from scipy.sparse import csr_array, issparse
from torch import Tensor
from torch.nn import functional

from kgalign.alignment import Alignment
from kgalign.errors import InputError
from kgalign.features import bags
from kgalign.features.modalities import gather
from kgalign.graph import Floats, Graph, Ints
from kgalign.meaformer.model import Inputs, MEAformer
from kgalign.numerics import storage
from kgalign.numerics.matrices import counts, scale_rows
from kgalign.progress import silent
from kgalign_adapters.iris import expand
from kgalign_adapters.pykeen.merging import joint_edges, node_labels, own_labels, relation_labels
from kgalign_adapters.read.factories import labels_of
from kgalign_adapters.read.labels import label_for

_NONE = -1
_SAME_DIRECTION = 0.9999
"""A cosine of 1, less the rounding of embeddings that were stored as float16."""


def graph_of(training: CoreTriplesFactory) -> Graph:
    """The factory with its own labels and numbers."""
    entities, relations = labels_of(training)
    return Graph(entities, np.ones(len(entities), bool), relations, edges=training.mapped_triples.numpy())


def refuse_leak(alignment: Alignment, training: Graph) -> None:
    """Refuse an alignment that saw a triple which could be a test triple: one in PyKEEN's terms, not in training."""
    own, merged = _find(own_labels(alignment), training.nodes), _find(node_labels(alignment), training.nodes)
    entity = np.where(own == _NONE, merged, own)
    relation = _find([*relation_labels(alignment), expand("rdf:type")], training.predicates)
    types = np.concatenate([alignment.left.types, alignment.right.types + len(alignment.left)])
    seen = np.concatenate([joint_edges(alignment), np.insert(types, 1, len(relation) - 1, axis=1)])
    mapped = np.column_stack([entity[seen[:, 0]], relation[seen[:, 1]], entity[seen[:, 2]]])
    sizes = len(training), len(training.predicates), len(training)
    known, trained = (
        np.ravel_multi_index(tuple(rows.T), sizes) for rows in (mapped[(mapped != _NONE).all(1)], training.edges)
    )
    if len(unseen := np.unique(known[~np.isin(known, trained)])):
        head, kind, tail = map(int, np.unravel_index(unseen[0], sizes))
        raise InputError(
            f"The alignment was trained on {len(unseen):,} triples that are not training "
            f"triples, such as {(training.nodes[head], training.predicates[kind], training.nodes[tail])}. If they "
            "are test triples, its weights know the answers. Split first and align the training triples, or pass "
            "allow_leak=True."
        )


def carry_over(alignment: Alignment, training: Graph, without: Collection[str]) -> tuple[Inputs, dict[str, Tensor]]:
    """MEAformer's inputs and weights for the entities of `training`. One that the alignment lacks starts blank."""
    kept = [modality for modality in alignment.modalities if modality not in without]
    if not kept or not alignment.weights:
        raise InputError("The alignment has no trained modality to start from.")
    rows = _find(training.nodes, own_labels(alignment))
    if (rows == _NONE).all():
        raise InputError(
            f"No label of the training triples, such as {training.nodes[0]!r}, is an entity of the alignment, "
            f"such as {label_for(alignment.left.nodes[0])!r}."
        )
    weights = {
        name: torch.tensor(weight)
        for name, weight in alignment.weights.items()
        if not name.startswith("encoders.") or name.split(".")[1] in kept
    }
    weights["s"] = weights["s"][[alignment.modalities.index(modality) for modality in kept]]
    inputs: dict[str, csr_array | Floats] = {}
    for modality, matrix in _inputs_again(alignment, kept).items():
        if not issparse(matrix):
            inputs[modality] = np.where((rows == _NONE)[:, None], matrix.mean(0), matrix[rows])
        elif modality == "graph":
            inputs[modality] = bags.neighbours(training)
            free = weights["encoders.graph.x"][rows]
            free[rows == _NONE] = torch.randn_like(free[rows == _NONE]) * len(free) ** -0.5
            weights["encoders.graph.x"] = free
        elif modality == "relation":
            inputs[modality] = _relation_counts(alignment, training)
        else:
            inputs[modality] = scale_rows(matrix[np.maximum(rows, 0)], rows != _NONE)
    return inputs, weights


def _find(wanted: Sequence[str], labels: Sequence[str]) -> Ints:
    """The first place of each of `wanted` among `labels`."""
    places = {label: place for place, label in reversed(list(enumerate(labels)))}
    return np.array([places.get(label, _NONE) for label in wanted], np.int64)


def _inputs_again(alignment: Alignment, kept: Sequence[str]) -> Inputs:
    """The inputs that the alignment was trained on, which it does not store."""
    settings = alignment.settings
    if "image" not in kept:
        settings = replace(settings, without=(*settings.without, "image"), seed_from="auto")
    if not {"name", "characters"}.intersection(kept):
        settings = replace(settings, without=(*settings.without, "name"), seed_from="auto")
    modalities = gather(alignment.left, alignment.right, replace(settings, device="auto"), silent)
    inputs = modalities.inputs(np.random.default_rng(settings.random_seed))
    if lost := [name for name in kept if name not in inputs or not _reproduces(alignment, name, inputs[name])]:
        raise InputError(
            f"The alignment's inputs for {' and '.join(lost)} cannot be made again: a reopened run has neither its "
            f"images nor precomputed vectors. Use the alignment that align() returned, or pass without={lost}."
        )
    return {modality: inputs[modality] for modality in kept}


@torch.no_grad()
def _reproduces(alignment: Alignment, modality: str, matrix: csr_array | Floats) -> bool:
    """Whether `matrix` gives the modality's block of the embedding, for at least the entities that have inputs."""
    encoder, prefix = MEAformer({modality: matrix}, alignment.settings).encoders[modality], f"encoders.{modality}."
    own = {name.removeprefix(prefix): weight for name, weight in alignment.weights.items() if name.startswith(prefix)}
    if {name: weight.shape for name, weight in encoder.state_dict().items()} != {n: w.shape for n, w in own.items()}:
        return False
    encoder.load_state_dict({name: torch.tensor(weight) for name, weight in own.items()})
    blocks = np.split(alignment.embeddings, len(alignment.modalities), axis=1)
    block, everyone = blocks[alignment.modalities.index(modality)], torch.arange(matrix.shape[0])
    return any(
        functional.cosine_similarity(encoder(everyone[rows]), torch.tensor(block[rows])).max() > _SAME_DIRECTION
        for rows in storage.blocks(len(block))
    )


def _relation_counts(alignment: Alignment, training: Graph) -> csr_array:
    """Counts over the training triples, in the columns that the alignment's weights are for."""
    graphs, settings = (alignment.left, alignment.right), alignment.settings
    predicates = sorted({iri for graph in graphs for iri in graph.predicates})
    totals = bags.predicate_bags(graphs, bags.relation_uses).sum(0)
    commonest = np.argsort(-totals, kind="stable")[: min(settings.bag_size, np.count_nonzero(totals))]
    label = dict(zip([*graphs[0].predicates, *graphs[1].predicates], relation_labels(alignment), strict=True))
    column = _find(training.predicates, [label[predicates[index]] for index in commonest.tolist()])
    nodes, relations = bags.relation_uses(training).T
    known = column[relations] != _NONE
    uses = counts(nodes[known], column[relations[known]], (len(training), len(commonest)))
    return uses.log1p() if settings.log_counts else uses
