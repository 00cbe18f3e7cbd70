"""PyKEEN's triples and entity-alignment data sets on their way in."""

import hashlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, TypeGuard

from pykeen.triples import CoreTriplesFactory, TriplesFactory

from kgalign.errors import InputError
from kgalign_adapters.iris import expand, guessed_base
from kgalign_adapters.read.labels import iri_for
from kgalign_adapters.read.rdf.collector import PlainTriple
from kgalign_adapters.read.research.benchmark import Benchmark, Side, benchmark_of

if TYPE_CHECKING:
    from pykeen.datasets.ea.base import EADataset


def is_factory(source: object) -> TypeGuard[CoreTriplesFactory]:
    return isinstance(source, CoreTriplesFactory)


def labels_of(factory: CoreTriplesFactory) -> tuple[list[str], list[str]]:
    """The entities' and the relations' labels by id. An id stands in where there is no label."""
    entities = factory.entity_id_to_label if isinstance(factory, TriplesFactory) else {}
    relations = factory.relation_id_to_label if isinstance(factory, TriplesFactory) else {}
    return (
        [str(entities.get(number, number)) for number in range(factory.num_entities)],
        [str(relations.get(number, number)) for number in range(factory.real_num_relations)],
    )


def triples_of(factory: CoreTriplesFactory, base: str | None) -> Iterator[PlainTriple]:
    """The factory's triples. An entity that is in none is said to be a thing, which keeps it in the graph."""
    labels, triples = labels_of(factory), factory.mapped_triples.numpy()
    base = base or guessed_base(hashlib.sha256(ascii(labels).encode() + triples.tobytes()).hexdigest())
    entities, relations = ([iri_for(label, base) for label in some] for some in labels)
    for head, relation, tail in triples.tolist():
        yield PlainTriple(entities[head], relations[relation], entities[tail])
    for isolated in set(range(len(entities))).difference(triples[:, ::2].ravel().tolist()):
        yield PlainTriple(entities[isolated], expand("rdf:type"), expand("owl:Thing"))


def load_dataset(dataset: "EADataset") -> Benchmark:
    """Both whole graphs of an entity-alignment data set, whichever side it was made with, and its true links.

    >>> from pykeen.datasets import OpenEA
    >>> benchmark = load_dataset(OpenEA(graph_pair="EN_FR"))  # doctest: +SKIP
    """
    from pykeen.datasets.ea.base import EADataset

    if not isinstance(dataset, EADataset):
        raise InputError(f"{dataset!r:.60} is not an instance of an entity-alignment data set, as OpenEA() is.")
    # Only these two hooks give the graphs unsplit and apart, with the links between them.
    left, right = (_side(dataset._load_graph(side)) for side in ("left", "right"))
    links = dataset._load_alignment()
    return benchmark_of(type(dataset).__name__, left, right, zip(links["left"], links["right"], strict=True))


def _side(factory: TriplesFactory) -> Side:
    entities, relations = labels_of(factory)
    edges = [(entities[head], relations[kind], entities[tail]) for head, kind, tail in factory.mapped_triples.tolist()]
    return Side(entities, edges)
