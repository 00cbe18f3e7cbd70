"""The rows of a file of links, with their line numbers."""

import csv
import re
from collections.abc import Iterator
from io import StringIO
from pathlib import Path

from kgalign_adapters.read.faults import refusal
from kgalign_adapters.read.link_files.verdicts import Row

IRI = re.compile(r"[A-Za-z][A-Za-z0-9+._-]*:\S.*|:\w.*")


def delimited_rows(path: Path, text: str, delimiter: str, first_line: int = 1) -> Iterator[Row]:
    """The rows that are neither blank nor comments. A note may span lines, but not those of other links."""
    reader = csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    line = first_line
    try:
        for cells in reader:
            if any("\n" in cell and _swallowed_links(cell, delimiter) for cell in cells):
                raise csv.Error("a quote is not closed")
            row = Row(line, list(map(bare, cells)))
            if is_data(row):
                yield row
            line = first_line + reader.line_num
    except csv.Error as error:
        raise refusal(path, line, str(error)) from error


def is_data(row: Row) -> bool:
    return any(row.cells) and not row.cells[0].startswith("#")


def bare(cell: str) -> str:
    cell = cell.strip().lstrip("\ufeff")
    is_wrapped = len(cell) > 2 and cell[0] + cell[-1] in ("<>", "''")
    return cell[1:-1].strip() if is_wrapped else cell


def _swallowed_links(cell: str, delimiter: str) -> bool:
    first, *others = cell.split("\n")
    if "://" in first and IRI.match(first):
        return True
    return any(delimiter in line and any(map(IRI.match, map(bare, line.split(delimiter)))) for line in others)
