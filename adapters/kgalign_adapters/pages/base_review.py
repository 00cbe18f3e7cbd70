"""What every review does, of links or of clusters: recording answers, taking them back, and drawing an audit."""

import secrets
import zlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from kgalign.errors import InputError
from kgalign.explain.base import BaseExplainer
from kgalign.graph import Graph
from kgalign.known import IriPair, Pair
from kgalign.review.queue import EVERYTHING, Filter, NextPair
from kgalign_adapters.runs import AnyRun
from kgalign_adapters.runs.audit import Audit, Population
from kgalign_adapters.runs.decisions import AUDIT, REVIEW, Decision, Verdicts, write_decisions
from kgalign_adapters.runs.journal import Answer, read_journal, write_journal


class Entry(NamedTuple):
    """An answer, or a line that the page did not write, and its `positions` in the log."""

    token: str
    positions: list[int]


class BaseReview(ABC):
    """Asks about the most useful pairs or, with an `audit_size`, about that many links drawn at random.

    Attributes:
        written: How many links sameas.nt holds.
        write_error: Why it lags behind the decisions, if it does.
    """

    explainer: BaseExplainer
    population: Population

    def __init__(self, run: AnyRun, audit_size: int) -> None:
        self.run, self.audit_size, self.journal = run, audit_size, read_journal(run.folder)
        self.graphs: Sequence[Graph] = run.proposed.graphs
        self.decisions, self.written, self.write_error = run.decisions(), 0, ""

    def catch_up(self) -> bool:
        """Take in what was edited by hand, and try again what could not be written. Tells whether there was any."""
        decisions = self.run.decisions()
        behind = decisions != self.decisions or bool(self.write_error)
        if behind:
            self._apply(decisions)
        return behind

    def choose(self, wanted: Filter = EVERYTHING) -> NextPair:
        if not self.audit_size:
            return self._from_queue(wanted)
        waiting = self._waiting_in_sample()
        return NextPair(self.nodes(self.sample[waiting[0]]) if waiting else None, len(waiting), len(waiting))

    def next_pair(self) -> Pair | None:
        return self.choose().pair

    def skipped(self) -> list[Pair]:
        """The pairs skipped since the review was started, by when that was last done."""
        latest_first = (answer.pair for answer in reversed(self.journal.answers) if not answer.decisions)
        return list(dict.fromkeys(latest_first))[::-1]

    def audit(self) -> Audit | None:
        return self.population.measure(self.decisions, self.journal)

    def answer(self, about: Pair, verdicts: Sequence[tuple[Pair, str]]) -> None:
        """Record one answer, which may decide several pairs. With no verdict, it skips the pair."""
        drawn = set(self.sample)
        made = [
            Decision(*self.iris(pair), verdict, AUDIT if self.iris(pair) in drawn else REVIEW)
            for pair, verdict in verdicts
        ]
        if made:
            self._record([*self.decisions, *made])
        self.journal.answers.append(Answer(secrets.token_hex(4), about, bool(self.audit_size), made))
        self._write_journal()

    def last_answer(self) -> Answer | None:
        """What Undo would take back: the page's own last answer, even from before a restart, in the same mode."""
        intact = self.journal.lines(self.decisions)
        in_audit = bool(self.audit_size)
        answers = (
            each for each in reversed(self.journal.answers) if each.token in intact and each.in_audit == in_audit
        )
        return next(answers, None)

    def can_undo(self) -> bool:
        return self.last_answer() is not None

    def entries(self) -> list[Entry]:
        """The whole log, the latest first."""
        answers = [Entry(token, lines) for token, lines in self.journal.lines(self.decisions).items() if lines]
        written = {position for entry in answers for position in entry.positions}
        others = [
            Entry(f"line-{position}-{zlib.crc32(ascii(decision).encode())}", [position])
            for position, decision in enumerate(self.decisions)
            if position not in written
        ]
        return sorted([*answers, *others], key=lambda entry: -max(entry.positions))

    def can_take_back(self, entry: Entry) -> bool:
        """The decisions that the run was made with are part of it. They can only be overruled."""
        return bool(min(entry.positions) >= self.run.manifest.get("decisions_used", 0))

    def take_back(self, token: str) -> bool:
        """Remove an answer's lines from the log, and tell whether they were still there."""
        lines = self.journal.lines(self.decisions).get(token)
        if lines is None:
            lines = next((it.positions for it in self.entries() if it.token == token and self.can_take_back(it)), None)
        if lines is None:
            return False
        if lines:
            self._record([decision for position, decision in enumerate(self.decisions) if position not in lines])
        self.journal.answers = [answer for answer in self.journal.answers if answer.token != token]
        self._write_journal()
        return True

    @abstractmethod
    def iris(self, pair: Pair) -> IriPair:
        """The pair as a decision names it."""

    @abstractmethod
    def nodes(self, iris: IriPair) -> Pair | None: ...

    @abstractmethod
    def _from_queue(self, wanted: Filter) -> NextPair: ...

    @abstractmethod
    def _follow_decisions(self) -> None: ...

    @abstractmethod
    def _write_links(self) -> int:
        """Returns how many were written."""

    def _draw_sample(self) -> None:
        self.sample = self.population.order[: self.audit_size] if self.audit_size else []
        self._drawn_before = self.population.drawn(self.decisions, self.journal)
        if self.sample and self.next_pair() is None:
            self._write_journal()

    def _record(self, decisions: list[Decision]) -> None:
        write_decisions(self.run.folder, decisions)
        self._apply(decisions)

    def _apply(self, decisions: list[Decision]) -> None:
        self.decisions, self.verdicts = decisions, Verdicts.of(decisions, one_to_one=not self.run.has_clusters)
        self._follow_decisions()
        try:
            self.written, self.write_error = self._write_links(), ""
        except (OSError, InputError) as error:
            self.write_error = getattr(error, "strerror", None) or str(error)

    def _write_journal(self) -> None:
        if self.sample:
            reached = [*self._waiting_in_sample(), len(self.sample)][0]
            self.journal.drawn[self.population.name] = max(reached, self._drawn_before)
        write_journal(self.run.folder, self.journal)

    def _waiting_in_sample(self) -> list[int]:
        skipped = set(map(self.iris, self.skipped()))
        judged = enumerate(self.population.judge(self.sample, self.decisions))
        return [place for place, answer in judged if answer is None and self.sample[place] not in skipped]
