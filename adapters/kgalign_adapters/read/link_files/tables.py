"""Links as rows of a table.

A link is a row with two IRIs. Rows before the first link are titles and headers. After it, a row that is not a link is
refused, unless it holds no IRI at all, as a total or a repeated header does.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from kgalign.errors import InputError
from kgalign.graph import Graph
from kgalign.review.log import standing_verdicts
from kgalign_adapters.iris import expand
from kgalign_adapters.messages import excerpt
from kgalign_adapters.read.faults import refusal
from kgalign_adapters.read.link_files.id_columns import id_columns, id_pairs
from kgalign_adapters.read.link_files.rows import IRI, delimited_rows
from kgalign_adapters.read.link_files.spelling import spelled_out
from kgalign_adapters.read.link_files.verdicts import PREDICATES, Claim, Row, Verdict, judge, verdict_columns

_DELIMITERS = "\t;,| "
_BRACKETED = re.compile(r'(?<![^\s,;|])<(\w+:[^<>"\t\r\n]*)>')
_PREFIX = re.compile(r"^[# ]*@?prefix +([\w.-]*): *<([^<>\s]*)>.*", re.IGNORECASE | re.MULTILINE)
_SIDES = ["left", "right"]
_DECISIONS_HEADER = [*_SIDES, "verdict", "reason"]
_SAMPLE_ROWS = 200
"""Enough to tell the delimiter and the columns, whatever titles come first."""


def read_text_table(path: Path, text: str, graphs: Sequence[Graph]) -> list[Claim]:
    prefixes = dict(_PREFIX.findall(text))
    text = _BRACKETED.sub(r'"\1"', _PREFIX.sub("", text))  # angle brackets protect a delimiter as quotes do
    delimiter = max(_DELIMITERS, key=lambda one: _score(delimited_rows(path, text, one), graphs))
    rows = list(delimited_rows(path, text, delimiter))
    return [
        Claim(spelled_out(left, prefixes), spelled_out(right, prefixes), verdict)
        for left, right, verdict in _claims(path, rows, graphs, delimiter)
    ]


def _claims(path: Path, rows: Sequence[Row], graphs: Sequence[Graph], delimiter: str) -> list[Claim]:
    """What `rows` claim. Where a side is a table, a column may hold its ids in place of IRIs."""
    if not rows or (len(rows) == 1 and re.match(r"left\W+right\b", delimiter.join(rows[0].cells), re.IGNORECASE)):
        return []
    first = next((place for place, row in enumerate(rows) if _is_link(row, graphs)), None)
    if first is None:
        row = rows[min(1, len(rows) - 1)]
        raise refusal(path, row.line, f"no row holds two IRIs. This one is {excerpt(delimiter.join(row.cells))!r}")
    by_id = len(_iri_columns(rows[first].cells)) < 2
    header = max((row.cells for row in reversed(rows[:first])), key=_word_count, default=[])
    if by_id:
        rows = rows[first:]
        linked = _headed(header) or id_columns(path, header, rows[:_SAMPLE_ROWS], graphs)
    else:
        _refuse_half_links(path, rows[:first], len(rows[first].cells))
        rows = [row for row in rows[first:] if _iri_columns(row.cells)]
        linked = _linked_columns(path, header, rows)
        _refuse_broken_rows(path, header, rows, linked, delimiter)
    others = [column for column in range(max(len(header), *(len(row.cells) for row in rows))) if column not in linked]
    columns = verdict_columns(path, header, rows, others)
    claims = [Claim(row.cell(linked[0]), row.cell(linked[1]), judge(path, row, columns)) for row in rows]
    is_log = {name.lower() for name in header}.issuperset(_DECISIONS_HEADER)
    return _standing(claims) if is_log and len(graphs) in (0, 2) else claims  # in a cluster, partners do not compete


def _standing(decisions: Sequence[Claim]) -> list[Claim]:
    """In a review's log, an entity keeps only the last partner that was accepted, and not rejected since."""
    log = [((left, right), verdict is Verdict.SAME) for left, right, verdict in decisions if verdict != Verdict.RELATED]
    standing = standing_verdicts(log).items()
    return [Claim(*pair, Verdict.SAME if is_accepted else Verdict.DIFFERENT) for pair, is_accepted in standing]


def _refuse_half_links(path: Path, titles: Sequence[Row], width: int) -> None:
    for line, cells in titles:
        if len(cells) == width and any(re.match(r"https?://\S+$", cell) for cell in cells):
            raise refusal(path, line, "the row holds one IRI, not two")


def _refuse_broken_rows(
    path: Path, header: Sequence[str], rows: Sequence[Row], linked: Sequence[int], delimiter: str
) -> None:
    left, right = linked
    width = min(len(row.cells) for row in rows)
    for line, cells in rows:
        if not {left, right} <= set(_iri_columns(cells)):
            raise refusal(path, line, f"columns {left + 1} and {right + 1} do not both hold an IRI")
        if delimiter != "\t" and width > max(linked) and any(cells[max(width, len(header)) :]):
            cause = f"the row has more cells than others. An IRI that holds {delimiter!r} must be in quotes"
            raise refusal(path, line, cause)


def _linked_columns(path: Path, header: Sequence[str], rows: Sequence[Row]) -> list[int]:
    """The two columns with the most IRIs. A web address counts for more than a name that has a colon."""
    counts: Counter[int] = Counter()
    for _, cells in rows:
        counts.update({column: 1 + ("://" in cells[column]) for column in _iri_columns(cells)})
    if (headed := _headed(header)) and counts.keys() >= set(headed):
        return headed
    ranked = counts.most_common()
    if all(len(_iri_columns(cells)) > 2 for _, cells in rows) and ranked[1][1] == ranked[2][1]:
        numbers = ", ".join(str(column + 1) for column in sorted(counts))
        raise InputError(f"{path} has IRIs in columns {numbers}. Head the two that are linked left and right.")
    return sorted(column for column, _ in ranked[:2])


def _headed(header: Sequence[str]) -> list[int]:
    """The columns headed left and right, if both are there."""
    headings = [heading.lower() for heading in header]
    return [headings.index(side) for side in _SIDES] if set(_SIDES) <= set(headings) else []


def _word_count(cells: Sequence[str]) -> int:
    return sum(any(map(str.isalpha, cell)) for cell in cells)


def _is_link(row: Row, graphs: Sequence[Graph]) -> bool:
    return len(_iri_columns(row.cells)) >= 2 or bool(id_pairs(row, graphs))


def _iri_columns(cells: Sequence[str]) -> list[int]:
    return [column for column, cell in enumerate(cells) if IRI.fullmatch(cell) and expand(cell) not in PREDICATES]


def _score(rows: Iterable[Row], graphs: Sequence[Graph]) -> int:
    """How many of the first rows are links. IRIs may hold commas and semicolons, which misleads `csv.Sniffer`."""
    score = 0
    with suppress(InputError):
        for row in islice(rows, _SAMPLE_ROWS):
            score += _is_link(row, graphs)
    return score
