"""A table's own rows, with what each was linked to."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import pandas as pd

from kgalign.alignment import Alignment, Link
from kgalign.clusters.result import Clustering
from kgalign.errors import InputError
from kgalign.figures import counted
from kgalign.graph import Graph
from kgalign_adapters.iris import valid_iri
from kgalign_adapters.read.tables.cells import as_text
from kgalign_adapters.write import STANDARD_OUTPUT
from kgalign_adapters.write.details import names_in
from kgalign_adapters.write.spreadsheets import inert

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LENGTH = 2**20 - 1, 2**14, 2**15 - 1
"""Excel's limits."""
_SHEET_DIGITS = 15
"""Excel rounds a number that has more."""


def linked_rows(alignment: Alignment, links: Sequence[Link], side: int | None) -> pd.DataFrame:
    """The rows of the table on `side` (1 or 2), or else of the first table. One with several partners is repeated."""
    side = _table_among(alignment.graphs, side)
    own, other = alignment.graphs if side == 1 else alignment.graphs[::-1]
    pairs = [link if side == 1 else Link(link.right, link.left, link.confidence) for link in links]
    shared = (alignment.left.nodes[node] for node in alignment.anchors[:, 0].tolist())
    pairs += [Link(iri, iri, 1.0) for iri in shared]
    return _joined(pd.read_parquet(BytesIO(own.table)), _matches(pairs, [other]))


def clustered_rows(clustering: Clustering, threshold: float | None, side: int | None) -> pd.DataFrame:
    """A table's rows, each with its cluster's number and first member. One that is alone gets a further number."""
    side = _table_among(clustering.graphs, side)
    rows, clusters = pd.read_parquet(BytesIO(clustering.graphs[side - 1].table)), clustering.clusters(threshold)
    numbers, pairs = {}, []
    for number, members in enumerate(clusters, 1):
        for member in (member for member in members if member.graph == side):
            numbers[member.iri] = number
            pairs.append(Link(member.iri, members[0].iri, member.confidence))
    alone = rows.index.unique().difference(list(numbers), sort=False)
    numbers |= {iri: number for number, iri in enumerate(alone, len(clusters) + 1)}
    added = pd.Series(numbers, name="match_cluster", dtype="Int64").to_frame()
    return _joined(rows, added.join(_matches(pairs, clustering.graphs)))


def _table_among(graphs: Sequence[Graph], side: int | None) -> int:
    """The number of the graph whose rows are wanted."""
    if side is not None and side not in range(1, len(graphs) + 1):
        raise InputError(f"There is no kg{side}, as the run has {counted(len(graphs), 'graph')}.")
    wanted = {number: graph for number, graph in enumerate(graphs, 1) if side in (None, number)}
    for number, graph in wanted.items():
        if graph.table:
            return number
    sources = " or ".join(graph.source for graph in wanted.values())
    raise InputError(f"There are no rows to give back, as no table was read from {sources}.")


def _matches(pairs: Sequence[Link], graphs: Sequence[Graph]) -> pd.DataFrame:
    """By the IRI of a row, its partner in one of the `graphs`."""
    partners = [pair.right for pair in pairs]
    columns = {
        "match_iri": pd.array(list(map(valid_iri, partners)), "str"),
        "match_name": pd.array(names_in(graphs, partners), "str"),
        "match_confidence": pd.array([round(pair.confidence, 6) for pair in pairs], "Float64"),
    }
    return pd.DataFrame(columns, pd.Index([pair.left for pair in pairs], "str"))


def _joined(rows: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    added = added.set_axis(_free_headings(rows, list(added.columns)), axis=1)
    return rows.merge(added, how="left", left_index=True, right_index=True).reset_index(drop=True)


def serialised(rows: pd.DataFrame, target: str | Path) -> bytes:
    """`rows` in the format of `target`'s extension, with no cell that a spreadsheet would run."""
    extension, file = ".csv" if str(target) == STANDARD_OUTPUT else Path(target).suffix.lower(), BytesIO()
    if extension == ".parquet":
        rows.to_parquet(file, index=False)
    elif extension == ".xlsx":
        fitted = _fit_for_a_sheet(rows, target)
        with pd.ExcelWriter(file, engine="xlsxwriter") as book:
            sheet = book.book.add_worksheet("Sheet1")
            sheet.add_write_handler(str, _write_text)
            fitted.to_excel(book, sheet_name=sheet.name, index=False, freeze_panes=(1, 0))
    elif extension in (".csv", ".tsv"):
        texts = rows.apply(as_text).map(inert).rename(columns=inert)
        separator = "," if extension == ".csv" else "\t"
        encoding = "utf-8" if str(target) == STANDARD_OUTPUT else "utf-8-sig"  # Excel tells UTF-8 by the mark alone
        texts.to_csv(file, sep=separator, index=False, encoding=encoding, lineterminator="\r\n")
    else:
        raise InputError(f"Cannot write a table to {target}. End its name with .csv, .tsv, .xlsx or .parquet.")
    return file.getvalue()


def _free_headings(rows: pd.DataFrame, added: list[str]) -> list[str]:
    """A table that was exported before keeps those columns, as someone may have edited them."""
    headings, number = added, 1
    while rows.columns.isin(headings).any():
        number += 1
        headings = [f"{heading}_{number}" for heading in added]
    return headings


def _write_text(sheet: Any, row: int, column: int, text: str, *style: object) -> int:
    """Left to itself, the writer would make formulas and hyperlinks of some texts."""
    return int(sheet.write_string(row, column, text, *style)) if text else 0


def _fit_for_a_sheet(rows: pd.DataFrame, target: str | Path) -> pd.DataFrame:
    """What a sheet would change goes in as text: long integers, and times with a zone."""
    texts = rows.apply(as_text)
    longest = max(texts[heading].str.len().max() for heading in texts)
    if len(rows) > _SHEET_ROWS or len(rows.columns) > _SHEET_COLUMNS or longest > _CELL_LENGTH:
        raise InputError(f"The table, or one of its cells, is too large for {target}. Write .csv or .parquet.")
    fitted = rows.copy()
    for heading, column in rows.items():
        is_long = pd.api.types.is_integer_dtype(column.dtype) and texts[heading].str.len().max() > _SHEET_DIGITS
        if is_long or isinstance(column.dtype, pd.DatetimeTZDtype):
            fitted[heading] = texts[heading]
    return fitted
