"""A knowledge graph as integer arrays."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]

FROM_IRI = -1
"""Stands for the predicate of a name that was taken from the node's IRI."""


class Literal(NamedTuple):
    """A value. `language` and `datatype` are empty for a plain string."""

    text: str
    language: str = ""
    datatype: str = ""


class MissingImage(NamedTuple):
    """An image link that gave no picture. Links are counted by `reason`, so it does not name the link."""

    reason: str


class Vectors(NamedTuple):
    """Vectors for some of a graph's nodes: `nodes` is (n,) and ascending, `values` is (n, width)."""

    nodes: Ints
    values: Floats


ImageReader = Callable[[Sequence[str]], Iterable[bytes | MissingImage]]
"""Gives, for each image link in turn, a raster file that Pillow opens, or the reason why there is none."""


def read_no_images(links: Sequence[str]) -> Iterable[MissingImage]:
    """The reader of a graph that has no access to its images."""
    return [MissingImage("no image source")] * len(links)


def _no_rows(width: int) -> Callable[[], Ints]:
    return lambda: np.empty((0, width), np.int64)


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """One side of an alignment.

    Every table is in a canonical order that depends on the facts alone, not on their order or syntax in a file.
    Rows are distinct and, unless said otherwise, sorted.

    Attributes:
        nodes: The IRIs in sorted order, then the blank nodes as `_:0`, `_:1` and so on.
        linkable: (nodes,) which nodes are entities that may be linked. The rest only describe entities.
        predicates: The IRIs that the predicate columns index, sorted.
        literals: The values that the literal columns index, sorted.
        edges: (n, 3) subject node, predicate, object node. Types, images and identity links are not edges.
        types: (n, 2) node, class node.
        attributes: (n, 3) node, predicate, literal. Names and aliases are not attributes.
        names: (n, 3) node, predicate or FROM_IRI, literal; sorted by node, each node's best name first.
        images: (n, 2) node, index into `image_links`; sorted by node, each node's best image first.
        image_links: Where the images are, sorted.
        same_as: Identity links that the graph states, as sorted pairs of IRIs. Those into the other graph are seeds.
        different_from: The same for the pairs that it states to be two things. No run joins them.
        vectors: Precomputed vectors by modality, which take the place of kgalign's own features.
        read_images: Opens `image_links`.
        source: What to call the graph in messages.
        checksum: A digest of the input.
        notes: What reading left out or changed, one sentence each.
        files: The SHA-256 of each file that was read for it, by absolute path. Nothing may be written over them.
        prefixes: The namespaces that its files declare, in which known links may be written.
        row_base: For a table, what its rows' ids are appended to.
        table: For a table, its rows as they were given: a Parquet file whose index is their IRIs.
        read_with: The paths and options that it was read with, as JSON values, so that it can be read again.
    """

    nodes: Sequence[str]
    linkable: Mask
    predicates: Sequence[str] = ()
    literals: Sequence[Literal] = ()
    edges: Ints = field(default_factory=_no_rows(3))
    types: Ints = field(default_factory=_no_rows(2))
    attributes: Ints = field(default_factory=_no_rows(3))
    names: Ints = field(default_factory=_no_rows(3))
    images: Ints = field(default_factory=_no_rows(2))
    image_links: Sequence[str] = ()
    same_as: Sequence[tuple[str, str]] = ()
    different_from: Sequence[tuple[str, str]] = ()
    vectors: Mapping[str, Vectors] = field(default_factory=dict)
    read_images: ImageReader = read_no_images
    source: str = "graph"
    checksum: str = ""
    notes: Sequence[str] = ()
    files: Mapping[str, str] = field(default_factory=dict)
    prefixes: Mapping[str, str] = field(default_factory=dict)
    row_base: str = ""
    table: bytes = b""
    read_with: Mapping[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.nodes)

    def __repr__(self) -> str:
        return (
            f"<Graph {self.source}: {self.linkable.sum():,} entities, {len(self.edges):,} edges, "
            f"{len(self.attributes):,} values, {len(self.names):,} names, {len(self.images):,} images>"
        )

    @cached_property
    def index(self) -> dict[str, int]:
        """The number of each node that has an IRI."""
        return {iri: node for node, iri in enumerate(self.nodes) if not iri.startswith("_:")}
