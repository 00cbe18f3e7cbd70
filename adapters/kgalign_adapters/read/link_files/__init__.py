"""Seed and gold links, in the formats that people keep them in."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from kgalign.errors import InputError
from kgalign.graph import Graph
from kgalign.known import IriPair
from kgalign_adapters.read.formats import SYNTAXES, WORKBOOKS
from kgalign_adapters.read.link_files.clusters import cluster_header, read_cluster_table
from kgalign_adapters.read.link_files.oaei import is_alignment, read_alignment
from kgalign_adapters.read.link_files.rdf import read_rdf_links
from kgalign_adapters.read.link_files.spelling import pair_in
from kgalign_adapters.read.link_files.sssom import is_sssom, read_sssom
from kgalign_adapters.read.link_files.tables import read_text_table
from kgalign_adapters.read.link_files.verdicts import Claim, Verdict
from kgalign_adapters.read.streams import extension, is_archive, members
from kgalign_adapters.read.text import read_text


class KnownPairs(NamedTuple):
    """The pairs that a file says are the same, and those that it says are not."""

    same: list[IriPair]
    different: list[IriPair]


def read_links(path: str | Path) -> list[IriPair]:
    """The pairs of IRIs that a file says are the same, as it writes them. `read_pairs` gives its denials too.

    >>> len(read_links("gold.tsv"))
    470
    """
    return read_pairs(path).same


def read_pairs(path: str | Path, *graphs: Graph) -> KnownPairs:
    """What a file says of pairs of entities: the `seeds` and the `forbidden` pairs of `align`.

    The file is RDF or an OAEI Alignment if its extension says so, and otherwise a table, which may be SSSOM. Given the
    graphs, it may use their prefixes, and a table's ids for its rows. The last word on a pair counts.

    >>> seeds, forbidden = read_pairs("seeds.tsv")
    >>> len(seeds), len(forbidden)
    (94, 0)
    """
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path} is a folder, not a file of links." if path.is_dir() else f"{path} does not exist.")
    stated = [
        (pair_in(graphs, left, right) or (left, right), verdict)
        for left, right, verdict in _claims(path, graphs)
        if verdict is not Verdict.RELATED
    ]
    last = {frozenset(pair): verdict for pair, verdict in stated}
    standing = [(pair, verdict) for pair, verdict in stated if last[frozenset(pair)] is verdict]
    return KnownPairs(
        same=[pair for pair, verdict in standing if verdict is Verdict.SAME],
        different=[pair for pair, verdict in standing if verdict is Verdict.DIFFERENT],
    )


def _claims(path: Path, graphs: Sequence[Graph]) -> list[Claim]:
    if is_archive(path):
        inside = [member for member in members(path) if not member.name.startswith(".")]
        if len(inside) != 1:
            raise InputError(f"{path} holds {len(inside):,} files. Unpack the one with the links.")
        path = inside[0]
    if extension(path) in SYNTAXES:
        return read_alignment(path) if is_alignment(path) else read_rdf_links(path)
    text = _as_tsv(path) if extension(path) in (*WORKBOOKS, ".parquet") else read_text(path)
    if header := cluster_header(text):
        return read_cluster_table(path, text, header)
    return read_sssom(path, text) if is_sssom(text) else read_text_table(path, text, graphs)


def _as_tsv(path: Path) -> str:
    """A workbook's largest sheet or a Parquet table, a line for each row."""
    from kgalign_adapters.read.tables.cells import as_text
    from kgalign_adapters.read.tables.sources import read_sheet, read_table

    is_sheet = extension(path) in WORKBOOKS
    rows = read_sheet(path)[0] if is_sheet else read_table(path).rows
    return str(rows.apply(as_text).to_csv(sep="\t", header=not is_sheet, index=False, lineterminator="\n"))
