"""What a reviewer decided about pairs of IRIs, and how that changes an alignment.

The file is a log. A later decision outranks the earlier ones that it contradicts, so dropping the last undoes it.
"""

import csv
import os
import re
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple, overload

import numpy as np

from kgalign.alignment import Alignment
from kgalign.clusters.numbering import Numbering
from kgalign.clusters.result import Clustering, Result
from kgalign.errors import InputError
from kgalign.graph import Graph, Ints
from kgalign.known import IriPair, locate, stated_different
from kgalign.review.answers import Answers, Standing
from kgalign.review.cluster_standing import ClusterStanding
from kgalign.review.log import standing_verdicts
from kgalign_adapters.atomic import replacing
from kgalign_adapters.messages import excerpt
from kgalign_adapters.run_layout import DECISIONS

ACCEPT, REJECT = "accept", "reject"
REVIEW, AUDIT = "review", "audit"
COLUMNS = ("left", "right", "verdict", "reason")
_SWALLOWED_VERDICT = re.compile(rf"\t({ACCEPT}|{REJECT})\b", re.IGNORECASE)
_SWALLOWED_LINE = re.compile(r"[\r\n][^\r\n]*\t")


class Decision(NamedTuple):
    """A line of the log.

    Attributes:
        verdict: ACCEPT or REJECT.
        reason: AUDIT for a pair that was drawn at random from the links; else REVIEW, or a person's own words.
        notes: The heading and text of each further cell that is filled.
    """

    left: str
    right: str
    verdict: str
    reason: str = REVIEW
    notes: tuple[tuple[str, str], ...] = ()

    @property
    def remarks(self) -> list[str]:
        """What a person wrote on the line."""
        reason = [] if self.reason in (REVIEW, AUDIT) else [self.reason]
        return [*reason, *(text for _, text in self.notes)]


class Verdicts(NamedTuple):
    """The decisions that stand. Between two graphs, no entity is in two accepted pairs."""

    accepted: set[IriPair]
    rejected: set[IriPair]

    @classmethod
    def of(cls, decisions: Sequence[Decision], *, one_to_one: bool = True) -> "Verdicts":
        log = [((each.left, each.right), each.verdict != REJECT) for each in decisions]
        standing = standing_verdicts(log, one_to_one=one_to_one)
        accepted = {pair for pair, is_accepted in standing.items() if is_accepted}
        return cls(accepted, standing.keys() - accepted)

    def seeds(self, given: Iterable[IriPair], left: Graph, right: Graph) -> list[IriPair]:
        """The accepted pairs that these graphs still have, and the `given` seeds that do not clash with them."""
        accepted = sorted(pair for pair in self.accepted if pair[0] in left.index and pair[1] in right.index)
        taken = {iri for pair in accepted for iri in pair}
        return [*accepted, *(pair for pair in given if taken.isdisjoint(pair))]


def read_decisions(folder: str | Path) -> list[Decision]:
    """The decisions in a run folder, oldest first.

    >>> decide("countries", accept=read_links("seeds.tsv")[:2])
    >>> [decision.verdict for decision in read_decisions("countries")]
    ['accept', 'accept']
    """
    return _read(Path(folder) / DECISIONS)[1]


def write_decisions(folder: Path, decisions: Sequence[Decision]) -> None:
    """Replace the log. The file keeps its columns, and gains any that the decisions' notes need."""
    header, _ = _read(folder / DECISIONS)
    noted = (heading for decision in decisions for heading, _ in decision.notes)
    header = list(dict.fromkeys([*header, *noted]))
    own = _own_columns(header)
    with replacing(folder / DECISIONS) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, header, dialect=csv.excel_tab, lineterminator="\n")
        writer.writeheader()
        writer.writerows(dict(each.notes) | dict(zip(own, each[:4], strict=True)) for each in decisions)
        file.flush()
        os.fsync(file.fileno())  # a person's work, which no rerun can make again


def _read(path: Path) -> tuple[list[str], list[Decision]]:
    """The heading of every column, and the decisions."""
    rows = _rows(path) if path.exists() else {}
    given = next(filter(_is_header, rows.values()), [])
    header = _headings(given, max(map(len, rows.values()), default=0))
    own = _own_columns(header)
    decisions = []
    for line, row in rows.items():
        cells = dict(zip_longest(header, row, fillvalue=""))
        if any((_SWALLOWED_VERDICT if name in own[:2] else _SWALLOWED_LINE).search(cells[name]) for name in header):
            raise InputError(f'{path}, line {line}: a quote (") is not closed on this line. Remove it.')
        if _is_header(row):
            continue
        left, right, verdict, reason = (cells[heading].strip() for heading in own)
        if not left or not right or verdict.lower() not in (ACCEPT, REJECT):
            found = " | ".join(excerpt(cells[heading], 60) for heading in own[:3])
            raise InputError(
                f"{path}, line {line}: expected two IRIs and then accept or reject, separated by tabs. Found: {found}"
            )
        notes = tuple((heading, text) for heading, text in cells.items() if text and heading not in own)
        reason = reason.lower() if reason.lower() in (REVIEW, AUDIT) else reason
        decisions.append(Decision(_bare(left), _bare(right), verdict.lower(), reason or REVIEW, notes))
    return header, decisions


def _rows(path: Path) -> dict[int, list[str]]:
    """The rows that are not empty, by the line on which they start."""
    rows, line = {}, 1
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.reader(chain(file, ["\n", "\t"]), csv.excel_tab)  # one more row, for a last quote to swallow
            for row in reader:
                if "".join(row).strip():
                    rows[line] = row
                line = reader.line_num + 1
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8, separated by tabs.") from error
    except csv.Error as error:
        raise InputError(f'{path}, line {line}: {error}. Is a quote (") left open?') from error
    return rows


def _is_header(row: Sequence[str]) -> bool:
    return {cell.strip().lower() for cell in row}.issuperset(COLUMNS[:3])


def _own_columns(header: Sequence[str]) -> list[str]:
    """The headings of `COLUMNS`, as the file spells them."""
    return [next(heading for heading in header if heading.strip().lower() == name) for name in COLUMNS]


def _headings(given: Sequence[str], width: int) -> list[str]:
    """A heading of its own for each of `width` columns. One that is missing or repeated is told by its number."""
    headings = list(given or COLUMNS)
    if "reason" not in (heading.strip().lower() for heading in headings):
        free = [*headings, ""].index("", 3)
        headings[free : free + 1] = ["reason"]
    headings += [""] * (width - len(headings))
    return [
        heading if heading and heading not in headings[:position] else f"{heading or 'column'} {position + 1}"
        for position, heading in enumerate(headings)
    ]


def _bare(cell: str) -> str:
    return cell[1:-1] if cell.startswith("<") and cell.endswith(">") else cell


def combined(carried: Sequence[Decision], own: Sequence[Decision]) -> list[Decision]:
    """Two logs as one, in which `own` has the last word. A start that they share was carried over before."""
    shared = []
    for earlier, copy in zip(carried, own, strict=False):
        if earlier[:3] != copy[:3]:
            break
        shared.append(copy if copy.remarks else earlier)
    return [*shared, *carried[len(shared) :], *own[len(shared) :]]


def oriented(decisions: Iterable[Decision], *graphs: Graph) -> list[Decision]:
    """The decisions with their IRIs in the order of two graphs, which may have changed sides since; or else sorted."""

    def fits(first: str, second: str) -> bool:
        return first in graphs[0].index and second in graphs[1].index if len(graphs) == 2 else first <= second

    return [
        each._replace(left=each.right, right=each.left) if fits(each.right, each.left) and not fits(*each[:2]) else each
        for each in decisions
    ]


def in_order(pair: IriPair) -> IriPair:
    """As `oriented` has a pair in a run that gives clusters."""
    return min(pair), max(pair)


def unknown_pairs(graphs: Sequence[Graph], pairs: Iterable[IriPair]) -> list[IriPair]:
    """The pairs on which a run on these graphs can take no decision."""
    return locate(graphs[0], graphs[1], pairs)[1] if len(graphs) == 2 else Numbering(graphs).unknown(pairs)


def answers_of(decisions: Sequence[Decision], left: Graph, right: Graph) -> Answers:
    """The decisions that stand, as pairs of nodes. Those that name no entity are left out.

    So is an accepted pair that a graph states to be different.
    """
    accepted, rejected = Verdicts.of(oriented(decisions, left, right))
    accepted = {pair for pair in accepted if not stated_different((left, right), pair)}
    return Answers(*(_table(locate(left, right, pairs)[0]) for pairs in (accepted, rejected)))


def cluster_answers(decisions: Sequence[Decision], numbering: Numbering) -> Answers:
    """As `answers_of`, for clusters, with the latest first."""
    decisions = oriented(decisions)
    latest_first = [(each.left, each.right) for each in reversed(decisions)]
    verdicts = Verdicts.of(decisions, one_to_one=False)
    return Answers(*(numbering.pairs(pair for pair in latest_first if pair in pairs) for pairs in verdicts))


@overload
def decided(result: Alignment, decisions: Sequence[Decision]) -> Alignment: ...
@overload
def decided(result: Clustering, decisions: Sequence[Decision]) -> Clustering: ...
def decided(result: Result, decisions: Sequence[Decision]) -> Result:
    """`result` with accepted pairs as seeds and rejected ones forbidden."""
    if not decisions:
        return result
    if isinstance(result, Clustering):
        return ClusterStanding(result, cluster_answers(decisions, result.numbering)).reviewed
    return Standing(result, answers_of(decisions, *result.graphs)).whole()


def _table(pairs: set[tuple[int, int]]) -> Ints:
    return np.array(sorted(pairs), np.int64).reshape(-1, 2)
