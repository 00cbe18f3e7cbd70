"""The run folder's tab-separated files."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from kgalign.alignment import Alignment
from kgalign_adapters.atomic import replacing
from kgalign_adapters.iris import valid_iri
from kgalign_adapters.messages import printable

if TYPE_CHECKING:
    from kgalign_adapters.read.rdf.lines import BadLine

Row = Sequence[str]
_ROWS_AT_ONCE = 10_000


def write_table(path: Path, rows: Iterable[Row]) -> None:
    """No cell may hold a tab or a line break."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.writelines("\t".join(row) + "\n" for row in rows)


def candidate_rows(alignment: Alignment) -> Iterator[Row]:
    yield "left", "right", "confidence"
    candidates = alignment.candidates
    lefts, rights = (list(map(valid_iri, graph.nodes)) for graph in alignment.graphs)
    for start in range(0, len(candidates.pairs), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        for left, right, confidence in zip(
            *candidates.pairs[rows].T.tolist(), candidates.confidence[rows].tolist(), strict=True
        ):
            yield lefts[left], rights[right], repr(confidence)


def doubted_rows(alignment: Alignment) -> Iterator[Row]:
    yield "left", "right"
    for left, right in alignment.doubted.tolist():
        yield valid_iri(alignment.left.nodes[left]), valid_iri(alignment.right.nodes[right])


def duplicate_rows(alignment: Alignment) -> Iterator[Row]:
    yield "side", "stand_in", "duplicate"
    for side, graph, table in zip(("left", "right"), alignment.graphs, alignment.duplicates, strict=True):
        for stand_in, node in sorted(table[:, ::-1].tolist()):
            yield side, valid_iri(graph.nodes[stand_in]), valid_iri(graph.nodes[node])


def bad_line_rows(bad_lines: Iterable["BadLine"]) -> Iterator[Row]:
    yield "file", "line", "cause", "text"
    for line in bad_lines:
        yield _as_text(str(line.file)), str(line.number), _as_text(line.cause), _as_text(line.text)


def _as_text(cell: str) -> str:
    """A cell that neither a terminal nor a spreadsheet acts on."""
    return printable(f"'{cell}" if cell.lstrip().startswith(tuple('=+-@"')) else cell)
