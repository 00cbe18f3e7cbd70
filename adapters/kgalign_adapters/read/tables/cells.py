"""A table's cells as text, whatever types its source gave them."""

import datetime
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

_REPEATING = (float, datetime.date)
_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV", "#WERT!", "\\N")


def as_text(column: "pd.Series[Any]") -> "pd.Series[str]":
    """Each cell as a person would type it. A missing one is empty, and the items of a list are parted by bars."""
    if isinstance(column.dtype, pd.StringDtype) or pd.api.types.is_integer_dtype(column.dtype):
        return column.astype("str").fillna("")
    if column.dtype.name.lower() == "float32":
        column = column.astype("str").astype(float)  # 1.82, not 1.8200000524520874
    remembered = cache(cell_text)  # numbers and dates repeat
    texts = [
        cell if type(cell) is str else remembered(cell) if type(cell) in _REPEATING else cell_text(cell)
        for cell in column.tolist()
    ]
    return pd.Series(texts, column.index, "str")


def cell_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        is_whole = value.is_integer() and abs(value) < 2**53
        return "" if value != value else str(int(value)) if is_whole else f"{value:.15g}"
    if isinstance(value, datetime.date) and value is not pd.NaT:
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, list | tuple | np.ndarray):
        return "|".join(map(cell_text, value))
    if value is None or value is pd.NA or value is pd.NaT or isinstance(value, bytes):
        return ""
    return str(value)


def tidy_texts(cells: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({heading: _tidied(as_text(column)) for heading, column in cells.items()}, cells.index)


def _tidied(texts: "pd.Series[str]") -> "pd.Series[str]":
    """Without what no reader sees: outer spaces, no-break spaces, decomposed accents, a spreadsheet's error values."""
    foreign = texts[~texts.str.isascii()]
    plain = foreign.str.normalize("NFC").str.replace("[\u00a0\u202f]", " ", regex=True)
    plain = plain.str.replace("\u2212", "-", regex=False)  # the minus sign of print
    if not plain.equals(foreign):  # masking copies the column
        texts = texts.mask(~texts.str.isascii(), plain)
    texts = texts.str.strip()
    is_error = texts.isin(_ERRORS)
    return texts.mask(is_error, "") if is_error.any() else texts


def stored_form(cells: pd.DataFrame) -> pd.DataFrame:
    """`cells` with one type for each column, as Parquet needs. Where they are mixed, that is text."""
    return pd.DataFrame({heading: _of_one_type(column) for heading, column in cells.items()}, cells.index)


def _of_one_type(column: "pd.Series[Any]") -> "pd.Series[Any]":
    if column.dtype != object:
        return as_text(column) if pd.api.types.is_complex_dtype(column.dtype) else column
    cells = [None if isinstance(cell, str) and not cell else cell for cell in column.tolist()]
    kinds = set(map(type, cells)) - {type(None)}
    if kinds == {datetime.date}:
        return pd.Series(cells, column.index, pd.ArrowDtype(pa.date32()))
    if kinds in ({str}, {bool}, {int}, {float}, {int, float}, {datetime.datetime}):
        typed = pd.Series(cells, column.index, object).convert_dtypes()
        return as_text(column) if typed.dtype == object else typed
    return as_text(column)
