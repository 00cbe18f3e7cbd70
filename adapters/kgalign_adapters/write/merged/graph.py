"""One graph out of a run's inputs, in which each cluster is one entity."""

import logging
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

import pyoxigraph as ox

from kgalign.clusters.result import Result
from kgalign.errors import InputError
from kgalign.figures import counted
from kgalign.graph import Graph
from kgalign.progress import Progress
from kgalign_adapters.atomic import replacing
from kgalign_adapters.iris import GUESSED_BASE, PREFIXES, is_valid, valid_iri
from kgalign_adapters.messages import excerpt
from kgalign_adapters.read.folders import is_read_from_folders
from kgalign_adapters.write import STANDARD_OUTPUT, check_place
from kgalign_adapters.write.link_set import DEFAULT_GRAPH, SAME_AS
from kgalign_adapters.write.merged.clusters import Cluster, clusters_to_merge, kept_iris
from kgalign_adapters.write.merged.conflicts import Conflict, conflicts
from kgalign_adapters.write.merged.inputs import Input
from kgalign_adapters.write.protection import inputs_of, protect
from kgalign_adapters.write.spreadsheets import tsv_cell

_log = logging.getLogger(__name__)

SOURCE_GRAPH = "urn:kgalign:source:"
"""With `kg1`, `kg2` and so on after it, the named graph of each input's triples."""

_SYNTAXES = {
    ".nt": ox.RdfFormat.N_TRIPLES,
    ".ttl": ox.RdfFormat.TURTLE,
    ".nq": ox.RdfFormat.N_QUADS,
    ".trig": ox.RdfFormat.TRIG,
}
_CONFLICT_COLUMNS = ("conflict", "entity", "name", "graph", "iri", "predicate", "value")
_PREFIX_NAME = re.compile(r"(?:[A-Za-z][A-Za-z0-9_-]*)?")


@dataclass(frozen=True)
class Merged:
    """What `merge` wrote.

    Attributes:
        triples: How many triples of the inputs it holds.
        clusters: How many entities stand for several IRIs.
        links: How many `owl:sameAs` lead from those entities to their other IRIs.
        conflicts: Each property of an entity on which its members disagree.
        notes: What the user should be told, one sentence each.
    """

    triples: int
    clusters: int
    links: int
    conflicts: list[Conflict]
    notes: list[str]


def write_merged(
    result: Result,
    path: str | Path,
    *,
    prefer: Sequence[str],
    threshold: float | None,
    conflicts_to: str | Path | None,
    progress: Progress,
) -> Merged:
    """Write the merged graph of `result`. The public `merge` describes the arguments."""
    syntax = _syntax_of(path)
    clusters = clusters_to_merge(result, threshold, prefer)
    inputs = [Input(graph, number) for number, graph in enumerate(result.graphs, 1)]
    _check_targets(path, conflicts_to, inputs)

    kept = kept_iris(result.graphs, clusters)
    disagreements = list(conflicts(result.graphs, clusters, kept, result.correspondences))
    quads = _Quads(inputs, clusters, kept, named_graphs=syntax.supports_datasets, progress=progress)
    with _writing(path) as file:
        ox.serialize(quads, file, syntax, prefixes=_prefixes(result.graphs))
    if conflicts_to is not None:
        with _writing(conflicts_to) as file:
            file.writelines(("\t".join(map(tsv_cell, row)) + "\n").encode() for row in _conflict_rows(disagreements))
    _log.info("Wrote %d triples to %s, with %d clusters merged.", quads.triples, path, len(clusters))
    return Merged(quads.triples, len(clusters), len(quads.links), disagreements, quads.notes())


class _Quads:
    """The merged graph as a stream, and what was met on the way."""

    def __init__(
        self,
        inputs: Sequence[Input],
        clusters: Sequence[Cluster],
        kept: Sequence[Mapping[str, str]],
        *,
        named_graphs: bool,
        progress: Progress,
    ) -> None:
        self._inputs, self._kept, self._named_graphs, self._progress = inputs, kept, named_graphs, progress
        self._unseen = {member.iri: member.graph for cluster in clusters for member in cluster}
        self._mended: set[str] = set()
        self._made_up = ""
        self.links = sorted(
            {(first.iri, each.iri) for first, *rest in clusters for each in rest if each.iri != first.iri}
        )
        self.triples = 0

    def __iter__(self) -> Iterator[ox.Quad]:
        for source, kept in zip(self._inputs, self._kept, strict=True):
            graph, triples = self._graph(SOURCE_GRAPH + source.label), source.triples(partial(self._renamed, kept))
            for triple in self._progress(triples, f"Merging {source.graph.source}"):
                self.triples += 1
                yield ox.Quad(*triple, graph)
        if self._unseen:
            iri, number = self._unseen.popitem()
            raise InputError(
                f"{self._inputs[number - 1].graph.source} no longer gives {excerpt(iri)!r}, as the run does not "
                "record the options that it was read with. Align again with --previous, which keeps the review."
            )
        same_as, graph = ox.NamedNode(SAME_AS), self._graph(DEFAULT_GRAPH)
        for entity, other in self.links:
            yield ox.Quad(self._node(entity), same_as, self._node(other), graph)

    def notes(self) -> list[str]:
        notes = []
        if self._mended:
            notes.append(
                f"{counted(len(self._mended), 'invalid IRI')} had to be percent-encoded, such as "
                f"{excerpt(min(self._mended))!r}."
            )
        if self._made_up:
            is_avoidable = any(GUESSED_BASE.match(a) and not GUESSED_BASE.match(b) for a, b in self.links)
            notes.append(
                f"Some IRIs have a made-up base, such as {excerpt(self._made_up)!r}. Align with --base to give the "
                f"real one{', or keep the IRIs of another graph with --prefer' if is_avoidable else ''}."
            )
        named = [source.graph.source for source in self._inputs if source.had_named_graphs]
        return notes + [f"The named graphs of {source} are merged, and their names are not kept." for source in named]

    def _graph(self, name: str) -> ox.NamedNode | ox.DefaultGraph:
        return ox.NamedNode(name) if self._named_graphs else ox.DefaultGraph()

    def _renamed(self, kept: Mapping[str, str], iri: str) -> ox.NamedNode:
        self._unseen.pop(iri, None)
        iri = kept.get(iri, iri)
        if not self._made_up and GUESSED_BASE.match(iri):
            self._made_up = iri
        return self._node(iri)

    def _node(self, iri: str) -> ox.NamedNode:
        try:
            return ox.NamedNode(iri)
        except ValueError:
            self._mended.add(iri)
            return ox.NamedNode(valid_iri(iri))


def _syntax_of(path: str | Path) -> ox.RdfFormat:
    extension = ".nt" if str(path) == STANDARD_OUTPUT else Path(path).suffix.lower()
    if extension not in _SYNTAXES:
        raise InputError(f"Cannot write a merged graph to {path}. End its name with one of {', '.join(_SYNTAXES)}.")
    return _SYNTAXES[extension]


def _check_targets(path: str | Path, conflicts_to: str | Path | None, inputs: Sequence[Input]) -> None:
    """The inputs count both where the run read them and where they are now."""
    if conflicts_to is not None and Path(conflicts_to).suffix.lower() != ".tsv":
        raise InputError(f"The conflicts are tab-separated, so {conflicts_to} must end in .tsv.")
    paths = [place for source in inputs for place in source.paths]
    files = {str(place): "" for place in paths if place.is_file()} | inputs_of(source.graph for source in inputs)
    for target in (Path(each) for each in (path, conflicts_to) if each is not None):
        check_place(target)
        protect(target, files)
        for folder in filter(Path.is_dir, paths):
            if is_read_from_folders(target) and target.resolve().is_relative_to(folder.resolve()):
                raise InputError(f"{target} would become a part of the input {folder}. Write it somewhere else.")


def _prefixes(graphs: Sequence[Graph]) -> dict[str, str]:
    """Those that the inputs declare, the first input's before the others', and the ones that kgalign adds."""
    added = ("owl", "column") if any(graph.table for graph in graphs) else ("owl",)
    prefixes = {name: PREFIXES[name] for name in added}
    for graph in graphs:
        prefixes = {**graph.prefixes, **prefixes}
    return {name: iri for name, iri in prefixes.items() if _PREFIX_NAME.fullmatch(name) and is_valid(iri)}


def _conflict_rows(found: Iterable[Conflict]) -> Iterator[Sequence[str]]:
    yield _CONFLICT_COLUMNS
    for number, (entity, name, statements) in enumerate(found, 1):
        for graph, iri, predicate, value in statements:
            yield str(number), valid_iri(entity), name, graph, valid_iri(iri), valid_iri(predicate), value


@contextmanager
def _writing(path: str | Path) -> Iterator[IO[bytes]]:
    """A file that appears whole or not at all."""
    if str(path) == STANDARD_OUTPUT:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    try:
        with replacing(Path(path)) as draft, draft.open("wb") as file:
            yield file
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
