"""Links as a table of members, such as a run's clusters.tsv: a `cluster` column, and an `iri` or `id` column."""

from pathlib import Path

from kgalign_adapters.read.link_files.rows import delimited_rows
from kgalign_adapters.read.link_files.verdicts import Claim, Verdict

_MEMBER = ("iri", "id")


def is_cluster_table(text: str) -> bool:
    headings = _header(text)[1]
    return "cluster" in headings and any(name in headings for name in _MEMBER)


def read_cluster_table(path: Path, text: str) -> list[Claim]:
    """A link from each member to its cluster's first. A row without a cluster is in none."""
    delimiter, headings = _header(text)
    _, *rows = delimited_rows(path, text, delimiter)
    cluster, member = headings.index("cluster"), next(headings.index(name) for name in _MEMBER if name in headings)
    firsts: dict[str, str] = {}
    named = [(row.cell(cluster), row.cell(member)) for row in rows if row.cell(cluster) and row.cell(member)]
    links = [(name, firsts.setdefault(label, name)) for label, name in named]
    return [Claim(name, first, Verdict.SAME) for name, first in links if name != first]


def _header(text: str) -> tuple[str, list[str]]:
    """The delimiter and the headings."""
    line = text.partition("\n")[0].lower()
    delimiter = max("\t,;", key=line.count)
    return delimiter, [cell.strip(' "\r') for cell in line.split(delimiter)]
