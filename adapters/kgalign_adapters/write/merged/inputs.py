"""A run's inputs, read a second time: every triple as it was written, under the IRIs that the run knew."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyoxigraph as ox

from kgalign.errors import InputError
from kgalign.graph import Graph
from kgalign_adapters.iris import expand, guessed_base, valid_iri
from kgalign_adapters.read import streams, vocabulary
from kgalign_adapters.read.choices import Choices, Role
from kgalign_adapters.read.folders import side_files
from kgalign_adapters.read.formats import is_table
from kgalign_adapters.read.loading import file_base
from kgalign_adapters.read.meaning.records import identify
from kgalign_adapters.read.rdf.collector import Collector, absolute_iri
from kgalign_adapters.read.rdf.parsing import stream_file
from kgalign_adapters.read.sparql.client import is_endpoint

if TYPE_CHECKING:
    from kgalign_adapters.read.tables.layout import Table

Rename = Callable[[str], ox.NamedNode]
"""What an IRI of the input becomes."""

_ADDRESSES = (Role.RELATION, Role.SAME_AS, Role.IMAGE)
"""The roles of the columns in which a web address names a thing."""
_LABEL = "urn:kgalign:label"
_REMEMBERED_IRIS = 2**16
"""Enough for the predicates and classes, which come again and again."""


class Input:
    """One graph of a run. Making it checks that its files are still what the run read.

    Attributes:
        label: `kg1`, `kg2` and so on.
        paths: Where the files and folders that the run was given are now.
        had_named_graphs: Whether any triple read so far was in a named graph.
    """

    def __init__(self, graph: Graph, number: int) -> None:
        self.graph, self.label = graph, f"kg{number}"
        self.had_named_graphs = False
        self._base: str | None = graph.read_with.get("base")
        self._choices = Choices(**graph.read_with.get("choices", {}))
        self.paths, self._folders, self._digests = _unchanged_files(graph)

    def triples(self, rename: Rename) -> Iterator[tuple[Any, Any, Any]]:
        """Its triples in the order of its files. No blank node has the label of another file's or input's."""
        rename = lru_cache(_REMEMBERED_IRIS)(rename)
        identified = self._identified_blank_nodes()
        if not self._folders:
            yield from self._rows(_stored_table(self.graph), self.graph.source, self.graph.row_base, rename)
        for number, path in enumerate(self._folders, 1):
            if is_table(path):
                from kgalign_adapters.read.tables.sources import read_table

                yield from self._rows(read_table(path, self._choices.sheet), str(path), self._base, rename)
            else:
                term = _Terms(self._base_of(path), self._labels(number), identified, rename)
                for quad in self._quads(path):
                    self.had_named_graphs |= type(quad.graph_name) is not ox.DefaultGraph
                    yield term(quad.subject), term(quad.predicate), term(quad.object)

    def _base_of(self, path: Path) -> str:
        return self._base or file_base(path, self._folders[path], self.graph.checksum)

    def _quads(self, path: Path) -> Iterator[ox.Quad]:
        by_line = self._digests[path] in self.graph.read_with.get("with_bad_lines", ())
        return stream_file(path, base=self._base_of(path), prefixes={}, by_line=by_line)

    def _labels(self, file: int) -> defaultdict[object, str]:
        """Labels in the order of appearance, as a parser names `[]` at random."""
        return defaultdict(map(f"{self.label}f{file}b{{}}".format, count(1)).__next__)

    def _identified_blank_nodes(self) -> dict[str, str]:
        """The IRI that `--identify-by` gave each record, by its label. It takes a reading of its own."""
        keys = {iri for name in self._choices.identify_by for iri in vocabulary.spellings(expand(name))}
        collector = Collector()
        for number, path in enumerate(self._folders if keys else (), 1):
            if is_table(path):
                continue
            document = collector.document(self._base_of(path))
            term = _Terms(self._base_of(path), self._labels(number), {}, lambda iri: ox.NamedNode(valid_iri(iri)))
            for quad in self._quads(path):
                record, _ = term(quad.subject), term(quad.object)  # in this order they get their labels
                if type(record) is ox.BlankNode and quad.predicate.value in keys:
                    label = ox.Triple(record, ox.NamedNode(_LABEL), ox.Literal(record.value))
                    document.add([label, ox.Triple(record, quad.predicate, quad.object)])
        if not collector.terms:
            return {}
        base = self._base or guessed_base(self.graph.checksum)
        records, _ = identify(collector.statements(), self._choices.identify_by, base)
        labels = records.having([_LABEL]).tolist()
        return {records.text(label): iri for record, _, label in labels if (iri := records.text(record))}

    def _rows(self, table: "Table", name: str, base: str | None, rename: Rename) -> Iterator[tuple[Any, Any, Any]]:
        from kgalign_adapters.read.tables.statements import add_table

        collector = Collector()
        roles = add_table(table, collector, self._choices, name=name, base=base, verbatim=True).roles
        cells = collector.statements()
        for row, column, cell in map(list, cells.triples):
            predicate, text = cells.iris[column], cells.text(cell)
            is_address = roles[predicate] in _ADDRESSES and text.startswith(("http://", "https://"))
            value = rename(text) if cell < cells.first_literal or is_address else ox.Literal(text)
            yield rename(cells.iris[row]), rename(predicate), value


class _Terms:
    """Gives each term of one file the form that it has in the merged graph."""

    def __init__(self, base: str, labels: defaultdict[object, str], identified: dict[str, str], rename: Rename) -> None:
        self._base, self._labels, self._identified, self._rename = base, labels, identified, rename

    def __call__(self, term: Any) -> Any:
        if type(term) is ox.NamedNode:
            return self._rename(absolute_iri(term.value, self._base))
        if type(term) is ox.BlankNode:
            label = self._labels[term]
            return self._rename(self._identified[label]) if label in self._identified else ox.BlankNode(label)
        if type(term) is ox.Triple:
            return ox.Triple(*map(self, term))
        return term if term.language else ox.Literal(term.value, datatype=self(term.datatype))


def _unchanged_files(graph: Graph) -> tuple[list[Path], dict[Path, Path], dict[Path, str]]:
    """The paths, with each file's folder and digest. They are sought where they were, and then as they were typed."""
    typed, recorded = graph.source.split(" + "), graph.read_with.get("paths", [])
    is_from_memory = graph.read_with and not recorded
    if is_from_memory and graph.table:
        return [], {}, {}
    if is_from_memory or is_endpoint(graph.source) or str(streams.STANDARD_INPUT) in typed:
        raise InputError(
            f"{graph.source} was not read from files, so its triples cannot be read again for merging. "
            "Write it to a file, and align that."
        )
    places = [list(map(Path, names)) for names in (recorded, typed) if names]
    present = [paths for paths in places if all(path.exists() for path in paths)]
    for paths in present:
        folders = side_files(paths).folders
        digests = {path: streams.digest(path) for path in folders}
        if streams.checksum(digests.values()) == graph.checksum:
            return paths, folders, digests
    if present:
        raise InputError(
            f"{graph.source} has changed since the run, so its links may no longer hold. Restore it, or align again "
            "with --previous, which keeps the review."
        )
    missing = next(path for path in places[0] if not path.exists())
    raise InputError(f"The run's input {missing} is gone. Put it back, as merging reads it again.")


def _stored_table(graph: Graph) -> "Table":
    """A data frame has no file, but the run keeps its rows."""
    import pandas as pd

    from kgalign_adapters.read.tables.sources import frame_table

    return frame_table(pd.read_parquet(BytesIO(graph.table)).reset_index(drop=True))
