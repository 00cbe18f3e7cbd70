"""Seed and gold links, in the formats that people keep them in."""

from pathlib import Path

from kgalign.errors import InputError
from kgalign_adapters.read.link_files.oaei import is_alignment, read_alignment
from kgalign_adapters.read.link_files.rdf import read_rdf_links
from kgalign_adapters.read.link_files.tables import read_table
from kgalign_adapters.read.rdf.files import SYNTAXES, extension


def read_links(path: str | Path) -> list[tuple[str, str]]:
    """The pairs of IRIs that a file says are the same, as it writes them.

    The file is RDF or an OAEI Alignment if its extension says so, and otherwise a table, which may be SSSOM.
    """
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path} is a folder, not a file of links." if path.is_dir() else f"{path} does not exist.")
    if extension(path) not in SYNTAXES:
        return read_table(path)
    return read_alignment(path) if is_alignment(path) else read_rdf_links(path)
