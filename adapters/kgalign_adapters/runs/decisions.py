"""What a reviewer decided about pairs of IRIs, and how that changes an alignment.

The file is a log. A later decision outranks the earlier ones that it contradicts, so dropping the last undoes it.
"""

import csv
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kgalign.alignment import Alignment, Candidates
from kgalign.errors import InputError
from kgalign.graph import Graph, Ints, Mask
from kgalign.known import IriPair, locate
from kgalign.numerics.rows import among
from kgalign_adapters.atomic import replacing
from kgalign_adapters.runs.layout import DECISIONS

ACCEPT, REJECT = "accept", "reject"
REVIEW, AUDIT = "review", "audit"


class Decision(NamedTuple):
    """`verdict` is ACCEPT or REJECT. `reason` is AUDIT for a pair that was drawn at random from the links."""

    left: str
    right: str
    verdict: str
    reason: str = REVIEW


class Verdicts(NamedTuple):
    """The decisions that stand. No entity is in two accepted pairs."""

    accepted: set[IriPair]
    rejected: set[IriPair]

    @classmethod
    def of(cls, decisions: Sequence[Decision]) -> "Verdicts":
        verdicts = cls(set(), set())
        lefts: set[str] = set()
        rights: set[str] = set()
        decided: set[IriPair] = set()
        for left, right, verdict, _ in reversed(decisions):
            if (left, right) in decided:
                continue
            decided.add((left, right))
            if verdict == REJECT:
                verdicts.rejected.add((left, right))
            elif left not in lefts and right not in rights:
                verdicts.accepted.add((left, right))
                lefts.add(left)
                rights.add(right)
        return verdicts

    def seeds(self, given: Iterable[IriPair], left: Graph, right: Graph) -> list[IriPair]:
        """The accepted pairs that these graphs still have, and the `given` seeds that do not clash with them."""
        accepted = sorted(pair for pair in self.accepted if pair[0] in left.index and pair[1] in right.index)
        taken = {iri for pair in accepted for iri in pair}
        return [*accepted, *(pair for pair in given if taken.isdisjoint(pair))]


def read_decisions(folder: Path) -> list[Decision]:
    """The folder's decisions, oldest first."""
    path = folder / DECISIONS
    if not path.exists():
        return []
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = [[_bare(cell.strip()) for cell in row] for row in csv.reader(file, csv.excel_tab)]
    except (UnicodeError, csv.Error) as error:
        raise InputError(f"{path} is not tab-separated UTF-8 text: {error}.") from error
    decisions = []
    for number, row in enumerate(rows, 1):
        if not any(row) or [cell.lower() for cell in row[:3]] == list(Decision._fields[:3]):
            continue
        if len(row) < 3 or row[2].lower() not in (ACCEPT, REJECT):
            raise InputError(f"{path}, line {number}: expected two IRIs and accept or reject, separated by tabs.")
        decisions.append(Decision(row[0], row[1], row[2].lower(), AUDIT if AUDIT in row[3:4] else REVIEW))
    return decisions


def _bare(cell: str) -> str:
    return cell[1:-1] if cell.startswith("<") and cell.endswith(">") else cell


def write_decisions(folder: Path, decisions: Iterable[Decision]) -> None:
    with replacing(folder / DECISIONS) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, csv.excel_tab, lineterminator="\n").writerows([Decision._fields, *decisions])
        file.flush()
        os.fsync(file.fileno())  # a person's work, which no rerun can make again


def merged(carried: Sequence[Decision], own: Sequence[Decision]) -> list[Decision]:
    """Two logs as one, in which `own` has the last word. A start that they share was carried over before."""
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(carried, own, strict=False))))
    return [*carried, *own[shared:]]


def oriented(decisions: Iterable[Decision], left: Graph, right: Graph) -> list[Decision]:
    """The decisions with their IRIs in the order of these graphs, which may have changed sides since."""

    def fits(first: str, second: str) -> bool:
        return first in left.index and second in right.index

    return [
        each._replace(left=each.right, right=each.left) if fits(each.right, each.left) and not fits(*each[:2]) else each
        for each in decisions
    ]


def decided(alignment: Alignment, decisions: Sequence[Decision]) -> Alignment:
    """`alignment` with accepted pairs as seeds and rejected ones forbidden.

    The other confidences stay as they are: a rejection never turns a runner-up into a link that nobody has seen.
    """
    if not decisions:
        return alignment
    left, right, candidates = alignment.left, alignment.right, alignment.candidates
    verdicts = Verdicts.of(oriented(decisions, left, right))
    accepted, rejected = (_table(locate(left, right, pairs)[0]) for pairs in verdicts)

    duplicates = _led_by(alignment.duplicates[0], accepted[:, 0]), _led_by(alignment.duplicates[1], accepted[:, 1])
    taken = [
        np.r_[nodes, groups[np.isin(groups[:, 1], nodes) & alignment.settings.many, 0]]
        for nodes, groups in zip(accepted.T, duplicates, strict=True)
    ]

    def standing(pairs: Ints) -> Mask:
        return ~np.isin(pairs[:, 0], taken[0]) & ~np.isin(pairs[:, 1], taken[1]) & ~among(pairs, rejected)

    kept = standing(candidates.pairs)
    return replace(
        alignment,
        candidates=Candidates(
            candidates.pairs[kept],
            candidates.confidence[kept],
            {name: values[kept] for name, values in candidates.features.items()},
        ),
        seeds=_union(alignment.seeds[standing(alignment.seeds)], accepted),
        forbidden=_union(alignment.forbidden[~among(alignment.forbidden, accepted)], rejected),
        doubted=alignment.doubted[standing(alignment.doubted)],
        duplicates=duplicates,
    )


def _led_by(duplicates: Ints, accepted: Ints) -> Ints:
    """Groups of duplicates in which an accepted member is the stand-in. Several accepted ones have been told apart."""
    duplicates = duplicates.copy()
    for member, stand_in in duplicates[np.isin(duplicates[:, 0], accepted)].tolist():
        own = duplicates[:, 0] == member
        if duplicates[own, 1][0] in accepted:
            duplicates = duplicates[~own]
        else:
            duplicates[own, 0] = stand_in
            duplicates[duplicates[:, 1] == stand_in, 1] = member
    return duplicates


def _table(pairs: set[tuple[int, int]]) -> Ints:
    return np.array(sorted(pairs), np.int64).reshape(-1, 2)


def _union(first: Ints, second: Ints) -> Ints:
    return np.unique(np.concatenate([first, second]), axis=0)
