"""From files, an endpoint or triples to a `Graph`."""

import gc
import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote

import pyoxigraph as ox

from kgalign.errors import InputError
from kgalign.graph import Graph
from kgalign.progress import Progress, silent
from kgalign_adapters.images.downloads import PUBLIC_WEB, Downloads
from kgalign_adapters.images.estimate import download_estimate
from kgalign_adapters.images.reader import ImageSource
from kgalign_adapters.iris import guessed_base, is_valid
from kgalign_adapters.meaning.building import Reading, build
from kgalign_adapters.meaning.choices import NO_CHOICES, Choices
from kgalign_adapters.read.rdf import files, lines
from kgalign_adapters.read.rdf.collector import Collector, PlainTriple
from kgalign_adapters.read.rdf.parsing import parse_file
from kgalign_adapters.read.rdf.statements import Statements
from kgalign_adapters.sparql.client import Endpoint, is_endpoint
from kgalign_adapters.sparql.paging import read_endpoint
from kgalign_adapters.write.stores.ledger import without_exports

Source = str | Path | Sequence[str | Path]
_VIRTUOSO_SCHEMA = "http://www.openlinksw.com/schemas/virtrdf#QuadMap"


def load(
    source: Source,
    *,
    images: str | Path | None = None,
    strict: bool = False,
    progress: Progress = silent,
    choices: Choices = NO_CHOICES,
    base: str | None = None,
    graph: str | None = None,
    downloads: Downloads | None = PUBLIC_WEB,
) -> Graph:
    """Read one side of an alignment.

    Args:
        source: An RDF file, a folder of them, several of either, or the URL of a SPARQL endpoint.
        images: A folder that holds the images. It turns downloads off.
        strict: Stop at a bad line of N-Triples or N-Quads instead of skipping it.
        choices: What to read differently, and which entities to link.
        base: The base of relative IRIs.
        graph: The endpoint's named graph. Without it, its default graph is read.
        downloads: How images are fetched; None fetches none.
    """
    reading = read(
        source,
        images=images,
        strict=strict,
        progress=progress,
        choices=choices,
        base=base,
        graph=graph,
        downloads=downloads,
    )
    return reading.alignable()


def read(
    source: Source,
    *,
    images: str | Path | None = None,
    strict: bool = False,
    progress: Progress = silent,
    choices: Choices = NO_CHOICES,
    base: str | None = None,
    graph: str | None = None,
    downloads: Downloads | None = PUBLIC_WEB,
) -> Reading:
    """As `load`, but with what was decided and left out, and without refusing a graph that has nothing to link."""
    if base is not None and not is_valid(base):
        raise InputError(f"The base {base!r} is not a valid absolute IRI.")
    image_source = _image_source(images, downloads)
    parts = [source] if isinstance(source, str | Path) else list(source)
    with _without_cycle_collection():
        if any(map(is_endpoint, parts)):
            if len(parts) > 1:
                raise InputError("A side is one endpoint or some files, never both.")
            found = _read_endpoint(str(parts[0]), graph, base, progress)
        elif graph is not None:
            raise InputError("A named graph can be chosen only at an endpoint. Every graph of a file is read.")
        else:
            found = _read_files([Path(part) for part in parts], base, strict, progress)
        return _understand(found, choices, base, image_source)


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
    image_source = _image_source(images, downloads)
    with _without_cycle_collection():
        collector = Collector()
        collector.document(base or _base_for(source)).add(triples)
        statements = collector.statements()
        return _understand(_Found(statements, source, statements.checksum()), choices, base, image_source).alignable()


@dataclass(frozen=True)
class _Found:
    statements: Statements
    name: str
    checksum: str
    folders: Sequence[Path] = ()
    bad_lines: Sequence[lines.BadLine] = ()
    notes: Sequence[str] = ()
    files: Mapping[str, str] = field(default_factory=dict)


def _read_files(paths: Sequence[Path], base: str | None, strict: bool, progress: Progress) -> _Found:
    if not paths:
        raise InputError("No file was given.")
    folders = files.graph_files(paths)
    digests = {str(path.resolve()): files.digest(path) for path in folders}
    checksum = files.checksum(digests.values())
    collector, bad_lines, notes = Collector(), [], []
    for path, folder in folders.items():
        own_base = base or guessed_base(checksum) + quote(bytes(path.relative_to(folder)))
        if skipped := parse_file(path, collector, base=own_base, strict=strict, progress=progress):
            bad_lines += skipped
            notes.append(lines.describe(skipped))
    name = " + ".join(map(str, paths))
    return _Found(collector.statements(), name, checksum, sorted(set(folders.values())), bad_lines, notes, digests)


def _read_endpoint(url: str, graph: str | None, base: str | None, progress: Progress) -> _Found:
    collector = Collector()
    with Endpoint(url) as endpoint:
        name = f"{endpoint.name} ({graph})" if graph else endpoint.name
        read_endpoint(endpoint, graph, collector.document(base or _base_for(name)), progress)
    statements = collector.statements()
    notes = []
    if not graph and statements.find([_VIRTUOSO_SCHEMA]):
        notes.append("The store's default graph joins all its graphs, its own settings included. Name the one to read.")
    return _Found(statements, name, statements.checksum(), notes=notes)


def _understand(found: _Found, choices: Choices, base: str | None, images: ImageSource) -> Reading:
    statements, exported = without_exports(found.statements)
    if exported:
        note = f"{exported:,} links that kgalign exported to {found.name} are left out, so that they are not seeds."
        found = replace(found, notes=[*found.notes, note])
    reading = build(statements, choices, source=found.name, base=base or guessed_base(found.checksum))
    estimate = download_estimate(reading.graph.image_links) if images.downloads else []
    graph = replace(
        reading.graph,
        checksum=found.checksum,
        files=found.files,
        notes=[*found.notes, *reading.graph.notes],
        read_images=replace(images, graph_folders=[folder.resolve() for folder in found.folders]),
    )
    return replace(
        reading, graph=graph, warnings=[*found.notes, *reading.warnings, *estimate], bad_lines=found.bad_lines
    )


def _image_source(images: str | Path | None, downloads: Downloads | None) -> ImageSource:
    if images is None:
        return ImageSource(downloads=downloads)
    if not Path(images).is_dir():
        raise InputError(f"The image folder {images} does not exist.")
    return ImageSource(image_folder=Path(images).resolve())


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
