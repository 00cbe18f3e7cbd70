"""An alignment as one graph, in which linked entities are one entity."""

from collections.abc import Sequence

import numpy as np
import torch
from pykeen.triples import TriplesFactory
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from kgalign.alignment import Alignment
from kgalign.errors import InputError
from kgalign.graph import Ints
from kgalign_adapters.read.labels import label_for
from kgalign_adapters.write.results import links_of


def merged_factory(alignment: Alignment, *, threshold: float | None = None) -> TriplesFactory:
    """The edges of both graphs, each once. Every node is kept, under the label that `merged_labels` gives it.

    >>> training, testing = merged_factory(open_run("countries")).split([0.9, 0.1], random_state=0)
    """
    edges = joint_edges(alignment)
    if not len(edges):
        raise InputError(f"Neither {alignment.left.source} nor {alignment.right.source} has an edge for PyKEEN.")
    entities, entity_ids = _numbered(node_labels(alignment, threshold))
    labels = relation_labels(alignment)
    relations, relation_ids = _numbered([labels[predicate] for predicate in np.unique(edges[:, 1]).tolist()])
    kinds = relation_ids[np.unique(edges[:, 1], return_inverse=True)[1]]
    triples = np.unique(np.column_stack([entity_ids[edges[:, 0]], kinds, entity_ids[edges[:, 2]]]), axis=0)
    return TriplesFactory(torch.from_numpy(triples), entity_to_id=entities, relation_to_id=relations)


def merged_labels(alignment: Alignment, *, threshold: float | None = None) -> dict[str, str]:
    """The label in `merged_factory` of each IRI of either graph. A linked entity goes by its left label.

    >>> alignment = open_run("countries")
    >>> left, right, _ = alignment.links()[0]
    >>> merged_labels(alignment)[right] == left
    True
    """
    nodes = [*alignment.left.nodes, *alignment.right.nodes]
    labels = zip(nodes, node_labels(alignment, threshold), strict=True)
    return {node: label for node, label in labels if not node.startswith("_:")}


def node_labels(alignment: Alignment, threshold: float | None = None) -> list[str]:
    """The merged label of each node, left ones first."""
    left, right = alignment.left, alignment.right
    links = [(left.index[link.left], right.index[link.right]) for link in links_of(alignment, threshold)]
    pairs = np.concatenate([np.array(links, np.int64).reshape(-1, 2), alignment.anchors])
    size = len(left) + len(right)
    joins = coo_array((np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1] + len(left))), shape=(size, size))
    _, group = connected_components(joins, directed=False)
    _, first_member = np.unique(group, return_index=True)
    labels = own_labels(alignment)
    return [labels[node] for node in first_member[group].tolist()]


def own_labels(alignment: Alignment) -> list[str]:
    """The label of each node before merging, left ones first."""
    rights = [f"{node}.right" if node.startswith("_:") else node for node in alignment.right.nodes]
    return _distinct_labels(alignment.left.nodes, rights)


def relation_labels(alignment: Alignment) -> list[str]:
    """The label of each predicate, left ones first."""
    return _distinct_labels(alignment.left.predicates, alignment.right.predicates)


def joint_edges(alignment: Alignment) -> Ints:
    """(n, 3) the edges of both graphs, with the right one's nodes and predicates numbered after the left one's."""
    left, right = alignment.left, alignment.right
    return np.concatenate([left.edges, right.edges + np.array([len(left), len(left.predicates), len(left)])])


def _distinct_labels(lefts: Sequence[str], rights: Sequence[str]) -> list[str]:
    """Different IRIs keep different labels: a right one whose label is taken goes by its whole IRI."""
    owners = {label_for(iri): iri for iri in lefts}
    others = (label_for(iri) if owners.get(label_for(iri), iri) == iri else iri for iri in rights)
    return [*map(label_for, lefts), *others]


def _numbered(labels: Sequence[str]) -> tuple[dict[str, int], Ints]:
    ids = {label: number for number, label in enumerate(sorted(set(labels)))}
    return ids, np.array([ids[label] for label in labels], np.int64)
