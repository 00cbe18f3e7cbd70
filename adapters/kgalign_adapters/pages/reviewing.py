"""The state of a review: which pair to ask about next, and recording the answers."""

import secrets
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kgalign.errors import InputError
from kgalign.explain.explainer import Explainer
from kgalign.known import IriPair, Pair
from kgalign.review.answers import Standing
from kgalign.review.learning import Learner
from kgalign.review.questions import Questions
from kgalign.review.queue import EVERYTHING, Choice, Filter, Queue
from kgalign_adapters.runs import Run, layout
from kgalign_adapters.runs.audit import Audit, Population, judge
from kgalign_adapters.runs.decisions import AUDIT, REVIEW, Decision, Verdicts, answers_of, write_decisions
from kgalign_adapters.runs.journal import Answer, read_journal, write_journal
from kgalign_adapters.runs.learned import Learned, read_learned, rescored, write_learned
from kgalign_adapters.runs.link_file import LinkFile, missing_from


class Entry(NamedTuple):
    """An answer, or a line that the page did not write, and its `positions` in the log."""

    token: str
    positions: list[int]


class Change(NamedTuple):
    """How many links new confidences brought, and how many they took away."""

    added: int
    removed: int


class Review:
    """Asks about the most useful pairs or, with an `audit_size`, about that many links drawn at random.

    Attributes:
        write_error: Why sameas.nt lags behind the decisions, if it does.
    """

    def __init__(self, run: Run, audit_size: int = 0) -> None:
        self.run, self.audit_size, self.graphs = run, audit_size, run.proposed.graphs
        self.journal, self.links = read_journal(run.folder), LinkFile(run.folder / layout.LINKS)
        self.decisions, self.write_error = run.decisions(), ""
        self.explainer = Explainer(Standing(run.proposed))
        kinds = [side.kinds.numbers for side in self.explainer.sides]
        self.queue = Queue(Learner(run.proposed, kinds), [side.named for side in self.explainer.sides], kinds)
        self._score_with(read_learned(run.folder, run.manifest))
        self.sample = self.population.order[:audit_size] if audit_size else []
        self._drawn_before = self.population.drawn(self.decisions, self.journal)
        if self.sample and self.next_pair() is None:
            self._write_journal()

    def catch_up(self) -> bool:
        """Take in what was edited by hand, and try again what could not be written. Tells whether there was any."""
        decisions = self.run.decisions()
        behind = decisions != self.decisions or bool(self.write_error)
        if behind:
            self._apply(decisions)
        return behind

    def choose(self, wanted: Filter = EVERYTHING) -> Choice:
        if not self.audit_size:
            return self.queue.choose(self.standing, self.questions, wanted, self.skipped())
        waiting = self._waiting_in_sample()
        return Choice(self.nodes(self.sample[waiting[0]]) if waiting else None, len(waiting), len(waiting))

    def next_pair(self) -> Pair | None:
        return self.choose().pair

    def skipped(self) -> list[Pair]:
        """The pairs skipped in this sitting, by when that was last done."""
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
        """What Undo would take back: the page's own last answer, even from an earlier sitting, in the same mode."""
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

    def learn(self) -> Change:
        """Score the open pairs again from all the answers so far."""
        answers, learner = self.standing.answers, self.queue.learner
        if not len(learner.rows(answers.accepted)) and not len(learner.rows(answers.rejected)):
            raise InputError("There is nothing to learn from yet. Accept or reject some of the run's candidates.")
        return self._keep(Learned(learner.confidence(answers), answers))

    def has_unlearned_answers(self) -> bool:
        return not self.learned or not all(map(np.array_equal, self.learned.answers, self.standing.answers))

    def forget(self) -> Change:
        """Go back to the run's own confidences."""
        return self._keep(None)

    def iris(self, pair: Pair) -> IriPair:
        return self.graphs[0].nodes[pair[0]], self.graphs[1].nodes[pair[1]]

    def nodes(self, iris: IriPair) -> Pair | None:
        left, right = self.graphs[0].index.get(iris[0]), self.graphs[1].index.get(iris[1])
        return None if left is None or right is None else (left, right)

    def _keep(self, learned: Learned | None) -> Change:
        """An audit of the run's own links keeps its size. One of learned links ends with them."""
        before = self.standing.reviewed.linked()[0]
        self.journal.drawn = {
            Population.PROPOSED: Population(self.run.proposed, None).drawn(self.decisions, self.journal),
            Population.LEARNED: 0,
        }
        self._write_journal()
        write_learned(self.run.folder, self.run.manifest, learned)
        self._score_with(learned)
        after = self.standing.reviewed.linked()[0]
        return Change(len(missing_from(before, after)), len(missing_from(after, before)))

    def _score_with(self, learned: Learned | None) -> None:
        self.learned, self._scored = learned, rescored(self.run.proposed, learned)
        self.population = Population(self._scored, learned)
        self._apply(self.decisions)

    def _record(self, decisions: list[Decision]) -> None:
        write_decisions(self.run.folder, decisions)
        self._apply(decisions)

    def _apply(self, decisions: list[Decision]) -> None:
        self.decisions, self.verdicts = decisions, Verdicts.of(decisions)
        self.standing = Standing(self._scored, answers_of(decisions, *self.graphs))
        self.questions = Questions(self.standing)
        self.explainer.update(self.standing)
        try:
            self.links.write(self.standing.reviewed)
        except OSError as error:
            self.write_error = error.strerror or str(error)
        else:
            self.write_error = ""

    def _write_journal(self) -> None:
        if self.sample:
            reached = [*self._waiting_in_sample(), len(self.sample)][0]
            self.journal.drawn[self.population.name] = max(reached, self._drawn_before)
        write_journal(self.run.folder, self.journal)

    def _waiting_in_sample(self) -> list[int]:
        skipped = set(map(self.iris, self.skipped()))
        judged = enumerate(judge(self.sample, self.decisions))
        return [place for place, answer in judged if answer is None and self.sample[place] not in skipped]
