"""From files, an endpoint or triples to a `Graph`."""

import gc
import hashlib
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import pyoxigraph as ox

from kgalign.errors import InputError
from kgalign.graph import Graph
from kgalign.progress import Progress, silent
from kgalign_adapters.iris import guessed_base, is_valid
from kgalign_adapters.read import streams, vocabulary
from kgalign_adapters.read.choices import NO_CHOICES, Choices, Role
from kgalign_adapters.read.folders import side_files
from kgalign_adapters.read.formats import is_table
from kgalign_adapters.read.images.downloads import PUBLIC_WEB, Downloads
from kgalign_adapters.read.images.estimate import download_estimate
from kgalign_adapters.read.images.reader import ImageOpener
from kgalign_adapters.read.ledger import without_exports
from kgalign_adapters.read.meaning.building import Reading, build
from kgalign_adapters.read.rdf import lines
from kgalign_adapters.read.rdf.collector import Collector, PlainTriple
from kgalign_adapters.read.rdf.parsing import parse_file
from kgalign_adapters.read.rdf.statements import Statements
from kgalign_adapters.read.sparql.client import Endpoint, is_endpoint
from kgalign_adapters.read.sparql.paging import read_endpoint
from kgalign_adapters.read.sparql.stores import query_url_for

if TYPE_CHECKING:
    import pandas

    from kgalign_adapters.read.tables.statements import TableReading

Location = str | Path | Sequence[str | Path]
"""The files and folders of one graph, or its endpoint."""
_VIRTUOSO_SCHEMA = "http://www.openlinksw.com/schemas/virtrdf#QuadMap"
_log = logging.getLogger(__name__)


def read(
    source: Location,
    *,
    images: str | Path | None = None,
    strict: bool = False,
    progress: Progress = silent,
    choices: Choices = NO_CHOICES,
    base: str | None = None,
    graph: str | None = None,
    downloads: Downloads | None = PUBLIC_WEB,
) -> Reading:
    """Files or an endpoint, with what was decided and left out. `graphs.load` describes the options.

    Unlike that, it does not refuse a graph that has nothing to link.
    """
    if base is not None and not is_valid(base):
        raise InputError(f"The base {base!r} is not a valid absolute IRI.")
    image_opener = _image_opener(images, downloads)
    parts = [source] if isinstance(source, str | Path) else list(source)
    with _without_cycle_collection():
        if any(map(is_endpoint, parts)):
            if len(parts) > 1:
                raise InputError("A side is one endpoint or some files, never both.")
            found = _read_endpoint(str(parts[0]), graph, base, progress)
        elif graph is not None:
            raise InputError("A named graph can be chosen only at an endpoint. Every graph of a file is read.")
        else:
            found = _read_files(list(map(streams.input_path, parts)), base, strict, choices, progress)
        return _understand(found, choices, base, image_opener)


def from_triples(
    triples: Iterable[ox.Triple | ox.Quad | PlainTriple],
    *,
    source: str = "graph",
    images: str | Path | None = None,
    choices: Choices = NO_CHOICES,
    base: str | None = None,
    downloads: Downloads | None = PUBLIC_WEB,
) -> Graph:
    """Make a graph of any triples or quads. `source` is what messages call it; the rest is as for `load`."""
    image_opener = _image_opener(images, downloads)
    with _without_cycle_collection():
        collector = Collector()
        collector.document(base or _base_for(source)).add(triples)
        statements = collector.statements()
        return _understand(_Found(statements, source, statements.checksum()), choices, base, image_opener).alignable()


def from_frame(
    frame: "pandas.DataFrame",
    *,
    source: str,
    images: str | Path | None = None,
    choices: Choices = NO_CHOICES,
    base: str | None = None,
    downloads: Downloads | None = PUBLIC_WEB,
) -> Graph:
    """Make a graph of a data frame, as of a table in a file."""
    from kgalign_adapters.read.tables.sources import frame_table
    from kgalign_adapters.read.tables.statements import add_table

    image_opener = _image_opener(images, downloads)
    with _without_cycle_collection():
        collector = Collector()
        table = add_table(frame_table(frame), collector, choices, name=source, base=base)
        statements = collector.statements()
        found = _Found(statements, source, statements.checksum(), notes=table.notes, tables=[table])
        return _understand(found, choices, base, image_opener).alignable()


@dataclass(frozen=True)
class _Found:
    statements: Statements
    name: str
    checksum: str
    folders: Sequence[Path] = ()
    bad_lines: Sequence[lines.BadLine] = ()
    notes: Sequence[str] = ()
    files: Mapping[str, str] = field(default_factory=dict)
    prefixes: Mapping[str, str] = field(default_factory=dict)
    tables: Sequence["TableReading"] = ()
    read_with: Mapping[str, Any] = field(default_factory=dict)


def _read_files(paths: Sequence[Path], base: str | None, strict: bool, choices: Choices, progress: Progress) -> _Found:
    if not paths:
        raise InputError("No file was given.")
    folders, notes = side_files(paths)
    digests = {path: streams.digest(path) for path in folders}
    checksum = streams.checksum(digests.values())
    collector, bad_lines, tables = Collector(), [], []
    for path, folder in folders.items():
        own_base = base or file_base(path, folder, checksum)
        if is_table(path):
            tables += [_read_table(each, collector, choices, base) for each in progress([path], f"Reading {path.name}")]
            notes += tables[-1].notes
        elif skipped := parse_file(path, collector, base=own_base, strict=strict, progress=progress):
            bad_lines += skipped
            notes.append(lines.describe(skipped))
    return _Found(
        collector.statements(),
        name=" + ".join(map(str, paths)),
        checksum=checksum,
        folders=sorted(set(folders.values())),
        bad_lines=bad_lines,
        notes=notes,
        files={str(streams.on_disk(path)): content for path, content in digests.items()},
        prefixes=collector.prefixes,
        tables=tables,
        read_with={
            "paths": [str(path.absolute()) for path in paths if path != streams.STANDARD_INPUT],
            "with_bad_lines": sorted({digests[line.file] for line in bad_lines}),
        },
    )


def file_base(path: Path, folder: Path, checksum: str) -> str:
    """The base of a file's relative IRIs, where the user gives none. `checksum` is that of its whole side."""
    return guessed_base(checksum) + quote(bytes(path.relative_to(folder)))


def _read_table(path: Path, collector: Collector, choices: Choices, base: str | None) -> "TableReading":
    from kgalign_adapters.read.tables.sources import read_table  # pandas takes longer to import than small RDF to read
    from kgalign_adapters.read.tables.statements import add_table

    return add_table(read_table(path, choices.sheet), collector, choices, name=str(path), base=base)


def _read_endpoint(url: str, graph: str | None, base: str | None, progress: Progress) -> _Found:
    collector = Collector()
    with Endpoint(query_url_for(url)) as endpoint:
        name = f"{endpoint.name} ({graph})" if graph else endpoint.name
        read_endpoint(endpoint, graph, collector.document(base or _base_for(name)), progress)
    statements = collector.statements()
    notes = []
    if not graph and statements.find([_VIRTUOSO_SCHEMA]):
        notes.append("The store's default graph joins all its graphs, its own settings included. Name the one to read.")
    return _Found(statements, name, statements.checksum(), notes=notes)


def _understand(found: _Found, choices: Choices, base: str | None, images: ImageOpener) -> Reading:
    read_with = {**found.read_with, "base": base, "choices": choices.as_json()}
    statements, exported = without_exports(found.statements)
    if exported:
        note = f"{exported:,} links that kgalign exported to {found.name} are left out, so that they are not seeds."
        found = replace(found, notes=[*found.notes, note])
    if found.tables:
        choices = _for_tables(choices, found.tables, has_blank_nodes=statements.blank_count > 0)
        if choices.types and Role.TYPE not in choices.roles.values() and not statements.find(vocabulary.TYPES):
            choices = replace(choices, types=())
            found = replace(found, notes=[*found.notes, "No column gives types, so every row may be linked."])
    reading = build(statements, choices, source=found.name, base=base or guessed_base(found.checksum))
    estimate = download_estimate(reading.graph.image_links) if images.downloads else []
    graph = replace(
        reading.graph,
        checksum=found.checksum,
        files=found.files,
        prefixes=found.prefixes,
        read_with=read_with,
        notes=[*found.notes, *reading.graph.notes],
        read_images=replace(images, graph_folders=[folder.resolve() for folder in found.folders]),
    )
    if found.tables:
        from kgalign_adapters.read.tables.statements import stored_rows

        graph = replace(graph, row_base=found.tables[0].base, table=stored_rows(found.tables))
    _log.info("Read %s: %d triples, %d entities.", found.name, reading.triples, graph.linkable.sum())
    for note in graph.notes:
        _log.info("%s: %s", found.name, note)
    return replace(
        reading,
        graph=graph,
        warnings=[*found.notes, *reading.warnings, *estimate],
        bad_lines=found.bad_lines,
        columns={heading: role for table in found.tables for heading, role in table.columns.items()},
    )


def _for_tables(choices: Choices, tables: Sequence["TableReading"], *, has_blank_nodes: bool) -> Choices:
    """`choices` with those that name columns turned into roles of their predicates."""
    unused = {name: role for name, role in choices.roles.items() if all(name in table.unused for table in tables)}
    roles = {predicate: role for table in tables for predicate, role in table.roles.items()}
    return replace(choices, roles=roles | unused, identify_by=choices.identify_by if has_blank_nodes else ())


def _image_opener(images: str | Path | None, downloads: Downloads | None) -> ImageOpener:
    if images is None:
        return ImageOpener(downloads=downloads)
    if not Path(images).is_dir():
        raise InputError(f"The image folder {images} does not exist.")
    return ImageOpener(image_folder=Path(images).resolve())


def _base_for(name: str) -> str:
    return guessed_base(hashlib.sha256(ascii(name).encode()).hexdigest())


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """Reading makes millions of tuples and no cycles, and the collector would walk them again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
