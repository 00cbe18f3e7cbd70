"""Text that a spreadsheet shows, and never runs."""

import re

_FORMULA = re.compile(
    r"""
    (^[\s"]* | [,;\t\r\n]"*)  # where a cell starts, or would if the file were split at another separator
    (?= [=+\-@] )
    (?! [+-] [\d.]+ (?:[eE][+-]?\d+)? (?:[,;]|\Z) )  # a number does no harm
    """,
    re.VERBOSE,
)


def inert(text: str) -> str:
    """`text` with an apostrophe before whatever could start a formula."""
    return _FORMULA.sub(r"\1'", text)


def inert_line(text: str) -> str:
    """As `inert`, on one line."""
    return inert(" ".join(text.split()))


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def tsv_cell(text: str) -> str:
    """`text` as an inert cell of a tab-separated file."""
    line = inert_line(text)
    return quoted(line) if '"' in line else line
