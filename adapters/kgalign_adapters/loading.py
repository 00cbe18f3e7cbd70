"""From files or triples to a `Graph`."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import pyoxigraph as ox

from kgalign.errors import InputError
from kgalign.graph import Graph
from kgalign.progress import Progress, silent
from kgalign_adapters.images.reader import ImageSource
from kgalign_adapters.meaning.building import build
from kgalign_adapters.meaning.choices import NO_CHOICES, Choices
from kgalign_adapters.rdf.files import checksum, graph_files
from kgalign_adapters.rdf.parsing import parse_file
from kgalign_adapters.rdf.statements import Collector

Source = str | Path | Sequence[str | Path]


def load(
    source: Source,
    *,
    images: Path | None = None,
    strict: bool = False,
    progress: Progress = silent,
    choices: Choices = NO_CHOICES,
) -> Graph:
    """Read one side of an alignment from a file, several files or a folder."""
    if images and not images.is_dir():
        raise InputError(f"The image folder {images} does not exist.")
    paths = [Path(source)] if isinstance(source, str | Path) else [Path(path) for path in source]
    files = graph_files(paths)
    digest = checksum(files)
    base = f"http://{digest[:12]}.relative.invalid/"
    collector = Collector()
    for path in files:
        collector.add(parse_file(path, base))
    graph = build(collector.statements(), choices, source=" + ".join(map(str, paths)), base=base).alignable()
    return replace(graph, checksum=digest, read_images=ImageSource(images))


def from_triples(
    triples: Iterable[ox.Triple | ox.Quad],
    *,
    source: str = "graph",
    images: Path | None = None,
    choices: Choices = NO_CHOICES,
) -> Graph:
    """Make a graph of any pyoxigraph triples or quads. `source` is what messages call it."""
    collector = Collector()
    collector.add(triples)
    statements = collector.statements()
    digest = hashlib.sha256(repr((statements.iris, statements.literals)).encode() + statements.triples.tobytes())
    graph = build(statements, choices, source=source, base=f"http://{digest.hexdigest()[:12]}.relative.invalid/")
    return replace(graph.alignable(), checksum=digest.hexdigest(), read_images=ImageSource(images))
