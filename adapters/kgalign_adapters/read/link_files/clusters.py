"""Links as a table of members, such as a run's clusters.tsv: a `cluster` column, and an `iri` or `id` column."""

from io import StringIO
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from kgalign_adapters.read.link_files.rows import delimited_rows
from kgalign_adapters.read.link_files.verdicts import Claim, Verdict

_MEMBER = ("iri", "id")
_TOP_LINES = 40
"""No title above a header is longer."""


class ClusterHeader(NamedTuple):
    """The header's line, and the positions of the two columns."""

    line: int
    delimiter: str
    cluster: int
    member: int


def cluster_header(text: str) -> ClusterHeader | None:
    """None if `text` is not a table of members."""
    for number, line in enumerate(islice(StringIO(text), _TOP_LINES), 1):
        delimiter = max("\t,;", key=line.count)
        headings = [cell.strip().strip('"').lower() for cell in line.split(delimiter)]
        members = [headings.index(name) for name in _MEMBER if name in headings]
        if "cluster" in headings and members:
            return ClusterHeader(number, delimiter, headings.index("cluster"), members[0])
    return None


def read_cluster_table(path: Path, text: str, header: ClusterHeader) -> list[Claim]:
    """A link from each member to its cluster's first. A row without a cluster is in none."""
    rows = (row for row in delimited_rows(path, text, header.delimiter) if row.line > header.line)
    members = ((row.cell(header.cluster), row.cell(header.member)) for row in rows)
    firsts: dict[str, str] = {}
    links = [(name, firsts.setdefault(label, name)) for label, name in members if label and name]
    return [Claim(name, first, Verdict.SAME) for name, first in links if name != first]
