"""The table in a file or a data frame."""

from io import BytesIO
from pathlib import Path

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from kgalign.errors import InputError
from kgalign_adapters.messages import excerpt
from kgalign_adapters.read.faults import refusal
from kgalign_adapters.read.formats import WORKBOOKS
from kgalign_adapters.read.streams import extension, opened
from kgalign_adapters.read.tables.cells import cell_text, tidy_texts
from kgalign_adapters.read.tables.delimited import read_delimited
from kgalign_adapters.read.tables.layout import Table, distinct_headings, table_in


def read_table(path: Path, sheet: str | None = None) -> Table:
    if extension(path) in WORKBOOKS:
        grid, notes = read_sheet(path, sheet)
        table = table_in(grid)
        return table._replace(notes=[*notes, *table.notes])
    if extension(path) != ".parquet":
        return table_in(read_delimited(path))
    try:
        return frame_table(pd.read_parquet(_content(path), dtype_backend="numpy_nullable"))
    except pa.ArrowException as error:
        raise refusal(path, None, f"it is not a whole Parquet file: {excerpt(str(error))}") from error


def frame_table(frame: pd.DataFrame) -> Table:
    """An index counts as a column if it has a name, or holds something other than row numbers."""
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index.dtype):
        frame = frame.reset_index(names=[name or "id" for name in frame.index.names], allow_duplicates=True)
    levels = (label if isinstance(label, tuple) else (label,) for label in frame.columns)
    headings = distinct_headings([" ".join(map(cell_text, parts)).strip() for parts in levels])
    rows = frame.set_axis(headings, axis=1).set_axis(pd.RangeIndex(1, len(frame) + 1))
    try:
        return Table(rows, tidy_texts(rows), [])
    except UnicodeEncodeError as error:
        raise InputError(f"The cell {excerpt(error.object, 60)!r} is not valid Unicode text.") from error


def read_sheet(path: Path, wanted: str | None = None) -> tuple[pd.DataFrame, list[str]]:
    """The cells of the `wanted` sheet, or else of the largest visible one, with their row numbers as the index."""
    try:
        book = CalamineWorkbook.from_filelike(_content(path))
        if wanted is not None and wanted not in book.sheet_names:
            raise InputError(f"{path} has no sheet {wanted!r}. Its sheets are {', '.join(book.sheet_names)}.")
        visible = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
        names = visible if wanted is None else [wanted]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except CalamineError as error:
        raise refusal(path, None, f"it is not a workbook, or a damaged one: {excerpt(str(error))}") from error
    sheets = sorted(filter(_cell_count, sheets), key=_cell_count, reverse=True)
    if not sheets:
        return pd.DataFrame(), []
    others = ", ".join(repr(sheet.name) for sheet in sheets[1:])
    notes = [f"The largest sheet, {sheets[0].name!r}, is read, and not {others}. --sheet chooses."] if others else []
    grid = pd.DataFrame(sheets[0].to_python(skip_empty_area=False), dtype=object)
    return grid.set_axis(grid.index + 1), notes


def _cell_count(sheet: CalamineSheet) -> int:
    return sheet.height * sheet.width


def _content(path: Path) -> BytesIO:
    with opened(path) as stream:
        return BytesIO(stream.read())
