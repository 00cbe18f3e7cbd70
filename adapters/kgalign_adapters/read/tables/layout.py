"""Finding the table among titles, empty rows and totals."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from kgalign_adapters.messages import excerpt
from kgalign_adapters.read.tables.cells import tidy_texts
from kgalign_adapters.read.tables.headings import NAME, is_familiar

TOP_ROWS = 40
"""The header is sought among these, which leaves rows of data to compare it with below any title."""
_NUMBER = re.compile(r"[-+]?\d[\d.,:/ eE+-]*")
_TOTAL = re.compile(r"((grand|sub) ?)?(totals?|totale|sum|summe|gesamt|somme|suma|totaal|итого|合計|合计)\W*", re.I)


class Table(NamedTuple):
    """`rows` has the source's own types, and `texts` the same cells as tidy text. `notes` tell what was left out."""

    rows: pd.DataFrame
    texts: pd.DataFrame
    notes: list[str]


def header_place(top: Sequence[Sequence[str]]) -> int:
    """Which of the first rows is the header or, where there is none, the first of data. Titles are narrower."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in top]
    widths = sorted(len(cells) for cells in filled if cells)
    usual = widths[3 * len(widths) // 4] if widths else 0
    wide = [place for place, cells in enumerate(filled) if 2 * len(cells) > usual]
    if usual > 2:  # no title fills every column, so what follows such a row is data
        full = next((place for place in wide if len(set(filled[place])) >= usual), len(top))
        wide = [place for place in wide if place <= full]
    headers = [
        place
        for place in wide
        if any(map(is_familiar, filled[place])) and (place == wide[0] or not any(map(_NUMBER.fullmatch, filled[place])))
    ]
    if headers:  # a line such as "Title, Artists" may come before the header
        return max(headers, key=lambda place: sum(map(is_familiar, filled[place])))
    if filled and len(filled[0]) == 1 and NAME.fullmatch(filled[0][0].lower()):  # a list of names that hold commas
        return 0
    return next((place for place in wide if len(filled[place]) >= usual - 1), 0)


def table_in(grid: pd.DataFrame) -> Table:
    """The table in a sheet of cells, whose index is their row numbers."""
    texts = tidy_texts(grid)
    filled = texts != ""
    used = filled.any(axis=1)
    if not used.any():
        return Table(pd.DataFrame(), pd.DataFrame(), [])
    top = _top(texts, used)
    place = header_place(top.to_numpy().tolist())
    start, header, notes = top.index[place], top.iloc[place], []
    if place:
        title = " ".join(filter(None, top.iloc[0]))
        notes.append(f"The table starts in row {start}. What is above it is left out: {excerpt(title, 60)!r}.")
    if _is_data(header.tolist()):
        notes.append(f"Row {start} looks like data and not like a header, so the columns are known by their numbers.")
        header, used = header.map(lambda _: ""), used & (texts.index >= start)
    else:
        used &= (texts.index > start) & ~(texts == header).all(axis=1)
    below = _top(texts, used)
    if _gives_units(below):
        notes.append(f"Row {below.index[0]} gives units, and is left out.")
        used[below.index[0]] = False
    while used.any() and _is_footer(texts.loc[last := used[used].index[-1]].tolist()):
        notes.append(f"Row {last} is a total or a footer, and is left out.")
        used[last] = False
    columns = (header != "") | filled[used].any()
    headings = distinct_headings(header[columns].tolist())
    rows, texts = (cells.loc[used, columns].set_axis(headings, axis=1) for cells in (grid, texts))
    return Table(rows, texts, notes)


def distinct_headings(headings: Sequence[str]) -> list[str]:
    """An empty heading becomes `column 3`, and a repeated one `name 2`."""
    distinct: list[str] = []
    for number, heading in enumerate(headings, 1):
        stem = name = heading or f"column {number}"
        repeats = 1
        while name in distinct:
            repeats += 1
            name = f"{stem} {repeats}"
        distinct.append(name)
    return distinct


def _top(texts: pd.DataFrame, used: "pd.Series[bool]") -> pd.DataFrame:
    return texts.loc[used.index[used][:TOP_ROWS]]


def _is_data(cells: Sequence[str]) -> bool:
    return not any(map(is_familiar, cells)) and any(map(_NUMBER.fullmatch, cells))


def _gives_units(rows: pd.DataFrame) -> bool:
    """Whether the first of `rows` has words above columns of numbers, and nothing else."""
    if len(rows) < 3:
        return False
    columns = [column.tolist() for _, column in rows.items() if column.iloc[0]]
    return all(
        not _NUMBER.fullmatch(first) and any(rest) and all(map(_NUMBER.fullmatch, filter(None, rest)))
        for first, *rest in columns
    )


def _is_footer(cells: Sequence[str]) -> bool:
    first, *others = filter(None, cells)
    is_total = bool(_TOTAL.fullmatch(first)) and len(cells) > 1 and all(map(_NUMBER.fullmatch, others))
    return is_total or (first == "```" and not others)
