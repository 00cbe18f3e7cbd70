"""The run folder's tab-separated files."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from kgalign.alignment import Alignment
from kgalign.clusters.result import Clustering, Result
from kgalign_adapters.atomic import replacing
from kgalign_adapters.iris import valid_iri
from kgalign_adapters.messages import printable
from kgalign_adapters.write.details import names_in
from kgalign_adapters.write.spreadsheets import tsv_cell
from kgalign_adapters.write.tables import iri_cell

if TYPE_CHECKING:
    from kgalign_adapters.read.rdf.lines import BadLine

Row = Sequence[str]
_ROWS_AT_ONCE = 10_000
"""Rows made into Python objects at once, which bounds the memory."""


def write_table(path: Path, rows: Iterable[Row]) -> None:
    """No cell may hold a tab or a line break."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.writelines("\t".join(row) + "\n" for row in rows)


def candidate_rows(result: Result) -> Iterator[Row]:
    yield "left", "right", "confidence"
    candidates = result if isinstance(result, Clustering) else result.candidates
    lefts, rights = (list(map(valid_iri, iris)) for iris in _iris(result))
    for start in range(0, len(candidates.pairs), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        for left, right, confidence in zip(
            *candidates.pairs[rows].T.tolist(), candidates.confidence[rows].tolist(), strict=True
        ):
            yield lefts[left], rights[right], repr(confidence)


def doubted_rows(result: Result) -> Iterator[Row]:
    yield "left", "right"
    lefts, rights = _iris(result)
    for left, right in result.doubted.tolist():
        yield valid_iri(lefts[left]), valid_iri(rights[right])


def cluster_rows(clustering: Clustering) -> Iterator[Row]:
    yield "cluster", "graph", "iri", "name", "confidence"
    clusters = clustering.clusters()
    names = iter(names_in(clustering.graphs, [member.iri for members in clusters for member in members]))
    for number, members in enumerate(clusters, 1):
        for graph, iri, confidence in members:
            name = tsv_cell(printable(" ".join(next(names).split())))
            yield str(number), str(graph), iri_cell(valid_iri(iri)), name, f"{confidence:.6g}"


def duplicate_rows(alignment: Alignment) -> Iterator[Row]:
    yield "side", "stand_in", "duplicate"
    for side, graph, table in zip(("left", "right"), alignment.graphs, alignment.duplicates, strict=True):
        for stand_in, node in sorted(table[:, ::-1].tolist()):
            yield side, valid_iri(graph.nodes[stand_in]), valid_iri(graph.nodes[node])


def bad_line_rows(bad_lines: Iterable["BadLine"]) -> Iterator[Row]:
    yield "file", "line", "cause", "text"
    for line in bad_lines:
        yield _as_text(str(line.file)), str(line.number), _as_text(line.cause), _as_text(line.text)


def _iris(result: Result) -> tuple[Sequence[str], Sequence[str]]:
    """What the two columns of its pairs index."""
    if isinstance(result, Clustering):
        return result.numbering.iris, result.numbering.iris
    return result.left.nodes, result.right.nodes


def _as_text(cell: str) -> str:
    """A cell that neither a terminal nor a spreadsheet acts on."""
    return printable(f"'{cell}" if cell.lstrip().startswith(tuple('=+-@"')) else cell)
