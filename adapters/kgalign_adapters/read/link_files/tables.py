"""Links as rows of a table, SSSOM included.

A link is a row with two IRIs. Rows before the first link are titles and headers. After it, a row that is not a link is
refused, unless it holds no IRI at all, as a total or a repeated header does.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import StringIO
from pathlib import Path

from kgalign.errors import InputError
from kgalign_adapters.iris import expand
from kgalign_adapters.meaning.vocabulary import terms
from kgalign_adapters.messages import excerpt
from kgalign_adapters.read.link_files import sssom
from kgalign_adapters.read.link_files.rdf import IDENTITY
from kgalign_adapters.read.rdf.faults import refusal
from kgalign_adapters.read.rdf.files import opened

Row = tuple[int, list[str]]
_DELIMITERS = "\t;,| "
_IRI = re.compile(r"[A-Za-z][A-Za-z0-9+._-]*:\S.*")
_NOT_IDENTITY = frozenset(
    terms("""
    owl:differentFrom skos:closeMatch skos:relatedMatch skos:broadMatch skos:narrowMatch rdfs:seeAlso rdfs:subClassOf
""")
)
_PREDICATES = _NOT_IDENTITY.union(IDENTITY)
_BRACKETED = re.compile(r'(?<![^\s,;|])<(\w+:[^<>"\r\n]*)>')
_VERDICT = re.compile(r"(is[ _]?)?(label|match|same|correct|verdict|decision)", re.IGNORECASE)
_NO = ("0", "-1", "no", "n", "false")
_SAMPLE_ROWS = 200


def read_table(path: Path) -> list[tuple[str, str]]:
    with opened(path) as stream:
        try:
            text = StringIO(stream.read().decode(), newline=None).read()
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise refusal(path, line, "it is not UTF-8 text. Save it as CSV UTF-8") from error
    if sssom.is_sssom(text):
        return sssom.read_sssom(path, text)
    text = _BRACKETED.sub(r'"\1"', text)  # angle brackets protect a delimiter as quotes do
    sample = "".join(StringIO(text, newline="").readlines()[:_SAMPLE_ROWS])
    delimiter = max(_DELIMITERS, key=lambda one: _score(path, sample, one))
    rows = list(_rows(path, text, delimiter))
    first = next((place for place, (_, cells) in enumerate(rows) if len(_iri_columns(cells)) >= 2), None)
    if first is None:
        if not rows:
            return []
        number, cells = rows[min(1, len(rows) - 1)]
        raise refusal(path, number, f"no row holds two IRIs. This one is {excerpt(delimiter.join(cells))!r}")
    for number, cells in rows[:first]:
        if any(re.match(r"https?://\S+$", cell) for cell in cells) and len(cells) == len(rows[first][1]):
            raise refusal(path, number, "the row holds one IRI, not two")
    return list(_links(path, rows[first:], rows[first - 1][1] if first else [], delimiter))


def _links(path: Path, rows: Sequence[Row], header: Sequence[str], delimiter: str) -> Iterator[tuple[str, str]]:
    rows = [row for row in rows if _iri_columns(row[1])]
    left, right = _linked_columns(path, rows)
    verdicts = [column for column, name in enumerate(header) if _VERDICT.fullmatch(name)]
    width = min(len(cells) for _, cells in rows)
    for number, cells in rows:
        if not {left, right} <= set(_iri_columns(cells)):
            raise refusal(path, number, f"columns {left + 1} and {right + 1} do not both hold an IRI")
        if delimiter != "\t" and width > right and any(cells[max(width, len(header)) :]):
            cause = f"the row has more cells than others. An IRI that holds {delimiter!r} must be in quotes"
            raise refusal(path, number, cause)
        denied = any(column < len(cells) and cells[column].lower() in _NO for column in verdicts)
        if not denied and _NOT_IDENTITY.isdisjoint(map(expand, cells)):
            yield cells[left], cells[right]


def _linked_columns(path: Path, rows: Sequence[Row]) -> list[int]:
    """The two columns with the most IRIs. A web address counts for more than a name that has a colon."""
    counts: Counter[int] = Counter()
    for _, cells in rows:
        counts.update({column: 1 + ("://" in cells[column]) for column in _iri_columns(cells)})
    ranked = counts.most_common()
    if all(len(_iri_columns(cells)) > 2 for _, cells in rows) and ranked[1][1] == ranked[2][1]:
        numbers = ", ".join(str(column + 1) for column in sorted(counts))
        raise InputError(f"{path} has IRIs in columns {numbers}. Keep just the two that are linked.")
    return sorted(column for column, _ in ranked[:2])


def _rows(path: Path, text: str, delimiter: str) -> Iterator[Row]:
    """The rows that are neither blank nor comments, with their line numbers. No IRI spans lines, but a note may."""
    reader = csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = [_bare(cell) for cell in row]
            if any("\n" in cell and "://" in cell.partition("\n")[0] and _IRI.match(cell) for cell in cells):
                raise csv.Error("a quote is not closed")
            if any(cells) and not cells[0].startswith("#"):
                yield reader.line_num, cells
    except csv.Error as error:
        raise refusal(path, reader.line_num, str(error)) from error


def _bare(cell: str) -> str:
    cell = cell.strip().lstrip("\ufeff")
    return cell[1:-1].strip() if cell[:1] + cell[-1:] in ("<>", "''") else cell


def _iri_columns(cells: Sequence[str]) -> list[int]:
    return [column for column, cell in enumerate(cells) if _IRI.fullmatch(cell) and expand(cell) not in _PREDICATES]


def _score(path: Path, sample: str, delimiter: str) -> int:
    """How many rows `delimiter` makes links of. IRIs may hold commas and semicolons, which misleads `csv.Sniffer`."""
    score = 0
    with suppress(InputError):
        for _, cells in _rows(path, sample, delimiter):
            score += len(_iri_columns(cells)) >= 2
    return score
