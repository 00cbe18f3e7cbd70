"""The cells of a CSV or TSV file."""

import csv
import re
from collections import Counter
from contextlib import suppress
from io import BytesIO, StringIO
from itertools import islice
from pathlib import Path

import pandas as pd

from kgalign_adapters.read.faults import refusal
from kgalign_adapters.read.streams import extension
from kgalign_adapters.read.tables.layout import TOP_ROWS, header_place
from kgalign_adapters.read.text import read_text

_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n')
_SAMPLE = 2**17
"""The characters in which the first rows are sought: enough for `TOP_ROWS` long ones."""


def read_delimited(path: Path) -> pd.DataFrame:
    """Every cell as text, so that `007` and `NA` stay what they are. The index counts the rows from 1."""
    text = read_text(path)
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() - 1 :]
    else:
        separator = max(",\t;|" if extension(path) == ".csv" else "\t,;|", key=lambda one: _fit(text, one))
    top = _top(text, separator)
    if not top:
        return pd.DataFrame()
    width = len(top[header_place(top)])
    try:
        grid = pd.read_csv(
            BytesIO(text.encode()),
            sep=separator,
            names=range(max(map(len, top)) + 1),
            dtype="str",
            na_filter=False,
            skipinitialspace=True,
            skip_blank_lines=False,
        )
    except pd.errors.ParserError as error:
        _check_rows(path, text, separator, width)
        raise refusal(path, None, str(error).strip()) from error
    is_too_wide = any((grid[column].str.strip() != "").any() for column in grid.columns[width:])
    if is_too_wide or any(grid[column].str.contains("\n", regex=False).any() for column in grid):
        _check_rows(path, text, separator, width)
    return grid.set_axis(grid.index + 1)


def _top(text: str, separator: str) -> list[list[str]]:
    """The first rows that are not blank."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        reader = csv.reader(StringIO(text[:_SAMPLE]), delimiter=separator, skipinitialspace=True)
        rows.extend(islice((row for row in reader if "".join(row).strip()), TOP_ROWS))
    return rows


def _fit(text: str, separator: str) -> tuple[bool, int, int]:
    """Whether `separator` splits the header, how many rows it gives as many cells, and how many cells."""
    top = _top(text, separator)
    width = len(top[header_place(top)]) if top else 0
    return width > 1, Counter(map(len, top))[width], width


def _check_rows(path: Path, text: str, separator: str, width: int) -> None:
    """Name the line at which cells slip into other columns, or rows into a cell. pandas tells neither."""
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    reader = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if reader.line_num > line or "end of data" in str(error):
                raise refusal(
                    path, line, 'a quote is not closed. A quote within a cell is written twice: ""'
                ) from error
        else:
            if "".join(row[width:]).strip():
                cause = f"the row has {len(row)} cells, and the header {width}"
                raise refusal(path, line, f"{cause}. A cell that holds {separator!r} must be in quotes")
