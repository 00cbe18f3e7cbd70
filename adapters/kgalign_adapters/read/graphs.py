"""`load`: a `Graph` from whatever holds the facts."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyoxigraph as ox

from kgalign.errors import InputError
from kgalign.graph import Graph, Literal
from kgalign.progress import Progress, silent
from kgalign_adapters.iris import is_valid
from kgalign_adapters.read import loading
from kgalign_adapters.read.choices import NO_CHOICES, Choices
from kgalign_adapters.read.images.downloads import PUBLIC_WEB, Downloads
from kgalign_adapters.read.labels import iri_for, label_for
from kgalign_adapters.read.ledger import ledger_of
from kgalign_adapters.read.rdf.collector import PlainTriple
from kgalign_adapters.read.rdf.literals import typed_literal
from kgalign_adapters.read.rdf.statements import Term
from kgalign_adapters.read.vectors import VectorsByEntity, arrange

if TYPE_CHECKING:
    import pandas
    import rdflib
    from pykeen.triples import CoreTriplesFactory


def load(
    source: "loading.Location | pandas.DataFrame | rdflib.Graph | ox.Store | CoreTriplesFactory",
    *,
    graph: str | None = None,
    vectors: VectorsByEntity | None = None,
    name: str | None = None,
    base: str | None = None,
    choices: Choices = NO_CHOICES,
    images: str | Path | None = None,
    downloads: Downloads | None = PUBLIC_WEB,
    strict: bool = False,
    progress: Progress = silent,
) -> Graph:
    """Read one side of an alignment.

    >>> load("kg1.ttl")
    <Graph kg1.ttl: 513 entities, ...>

    Args:
        source: An RDF file, a table, a folder of RDF or several of these; the URL of a SPARQL endpoint; a pandas
            `DataFrame`; an `rdflib.Graph` or `Dataset`; a `pyoxigraph.Store`; or a PyKEEN `TriplesFactory`.
        graph: The named graph to read from an endpoint, a `Dataset` or a `Store`. Without it, an endpoint gives its
            default graph, and the others give all of theirs.
        vectors: By modality and then by IRI or PyKEEN label, vectors to use in place of kgalign's own features.
        name: What messages call the graph.
        base: The base of relative IRIs, and of ids and PyKEEN labels that are not IRIs.
        choices: What to read differently, and which entities to link.
        images: A folder that holds the images. It turns downloads off.
        downloads: How images are fetched; None fetches none.
        strict: Stop at a bad line of N-Triples or N-Quads instead of skipping it.
        progress: Shows the reading of files and endpoints; nothing is shown without it.

    Raises:
        InputError: The source or an option cannot be used.
    """
    if isinstance(source, str | Path) or (isinstance(source, Sequence) and _are_paths(source)):
        reading = loading.read(
            source,
            graph=graph,
            base=base,
            choices=choices,
            images=images,
            downloads=downloads,
            strict=strict,
            progress=progress,
        )
        loaded = reading.alignable()
    else:
        for role, iri in (("graph name", graph), ("base", base)):
            if iri is not None and not is_valid(iri):
                raise InputError(f"The {role} {iri!r} is not a valid absolute IRI.")
        called = name or f"the {type(source).__name__}" + (f" ({graph})" if graph else "")
        options: dict[str, Any] = {"base": base, "choices": choices, "images": images, "downloads": downloads}
        if _is_frame(source) and not graph:
            loaded = loading.from_frame(source, source=called, **options)
        else:
            loaded = loading.from_triples(_triples(source, graph, base), source=called, **options)
    loaded = replace(loaded, source=name or loaded.source)
    return _with_vectors(loaded, vectors, base or "") if vectors else loaded


def _are_paths(parts: Sequence[object]) -> bool:
    return all(isinstance(part, str | Path) for part in parts)


def _is_frame(source: object) -> bool:
    """Whoever holds a data frame has imported pandas, and nobody else should wait for it."""
    return "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame)


def _triples(source: object, graph: str | None, base: str | None) -> Iterable[ox.Quad | PlainTriple]:
    names = [graph, ledger_of(graph)] if graph else []
    if isinstance(source, ox.Store):
        parts = [source.quads_for_pattern(None, None, None, ox.NamedNode(name)) for name in names]
        return chain.from_iterable(parts) if graph else source

    import rdflib

    if isinstance(source, rdflib.ConjunctiveGraph):  # a Dataset is one
        wanted = (part for part in source.store.contexts() if not graph or str(part.identifier) in names)
        return chain.from_iterable(map(_rdflib_triples, wanted))
    if graph:
        raise InputError(f"A {type(source).__name__} has no named graphs to choose from.")
    if isinstance(source, rdflib.Graph):
        return _rdflib_triples(source)

    from kgalign_adapters.read.factories import is_factory, triples_of

    if is_factory(source):
        return triples_of(source, base)
    raise InputError(
        f"Cannot load a {type(source).__name__}. Give paths, an endpoint's URL, a DataFrame, an rdflib Graph or "
        "Dataset, a pyoxigraph Store or a PyKEEN TriplesFactory."
    )


def _rdflib_triples(graph: "rdflib.Graph") -> Iterator[PlainTriple]:
    import rdflib

    def resource(node: object) -> str:
        return f"_:{node}" if type(node) is rdflib.BNode else str(node)

    def term(node: object) -> Term:
        if type(node) is not rdflib.Literal:
            return resource(node)
        if node.language:
            return Literal(str(node), node.language.lower())
        return typed_literal(str(node), str(node.datatype or ""))

    return (PlainTriple(resource(subject), str(predicate), term(value)) for subject, predicate, value in graph)


def _with_vectors(graph: Graph, vectors: VectorsByEntity, base: str) -> Graph:
    index = {label_for(iri): node for iri, node in graph.index.items()} | graph.index
    index |= {
        label: graph.index[iri]
        for by_entity in vectors.values()
        for label in by_entity
        if (iri := iri_for(str(label), base)) in graph.index
    }
    arranged, notes = arrange(vectors, index, graph.source)
    return replace(graph, vectors=arranged, notes=[*graph.notes, *notes])
