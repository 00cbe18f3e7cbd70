"""Seed and gold links, in the formats that people keep them in."""

from pathlib import Path

from kgalign_adapters.rdf.files import SYNTAXES, extension, opened
from kgalign_adapters.rdf.parsing import parse_file


def read_links(path: str | Path) -> list[tuple[str, str]]:
    """The pairs of IRIs in a file, as written and in its order."""
    path = Path(path)
    if extension(path) in SYNTAXES:
        return [(quad.subject.value, quad.object.value) for quad in parse_file(path, "http://relative.invalid/")]  # type: ignore[union-attr]
    with opened(path) as stream:
        rows = [line.decode().strip().split("\t") for line in stream if line.strip()]
    return [(row[0], row[1]) for row in rows]
