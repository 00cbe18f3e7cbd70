"""The triples of one RDF file."""

from collections.abc import Iterator
from pathlib import Path

import pyoxigraph as ox

from kgalign.errors import InputError
from kgalign_adapters.rdf.files import opened, syntax_of


def parse_file(path: Path, base: str) -> Iterator[ox.Quad]:
    with opened(path) as stream:
        try:
            yield from ox.parse(stream, syntax_of(path), base_iri=base, lenient=True)  # type: ignore[arg-type]
        except SyntaxError as error:
            raise InputError(f"Cannot parse {path}: {error.msg}") from error
