"""The state of a review: which pair to ask about next, and recording the answers."""

from collections.abc import Iterator, Sequence

from kgalign.explain.explainer import Pair
from kgalign.explain.usefulness import by_usefulness
from kgalign.known import IriPair
from kgalign_adapters.runs import Run, audit, layout
from kgalign_adapters.runs.decisions import ACCEPT, AUDIT, REJECT, REVIEW, Decision, write_decisions
from kgalign_adapters.runs.explaining import explainer_of
from kgalign_adapters.write import write_links


class Review:
    """Asks about the most useful pairs or, with an `audit_size`, about that many links drawn at random.

    Attributes:
        step: Counts the answers, so that one sent twice or from a stale page can be told apart.
    """

    def __init__(self, run: Run, audit_size: int = 0) -> None:
        self.run, self.audit_size, self.step = run, audit_size, 0
        self.sample = audit.drawing_order(run.proposed)[:audit_size] if audit_size else []
        self._skipped: set[Pair] = set()
        self._history: list[tuple[Pair, int]] = []  # each answer's pair, and how many decisions it made
        self._apply(run.decisions())

    def next_pair(self) -> Pair | None:
        return next((pair for pair in self._queue() if pair not in self._skipped), None)

    def options(self, asked: Pair) -> list[Pair]:
        """`asked`, then its left entity's other candidates that review has not ruled out."""
        pairs = self.explainer.reviewed.candidates.pairs
        return list(dict.fromkeys([asked, *((left, right) for left, right in pairs[pairs[:, 0] == asked[0]].tolist())]))

    def audited(self) -> int:
        return sum(answer is not None for answer in audit.judge(self.sample, self.decisions))

    def decide(self, asked: Pair, shown: Pair, verdict: str) -> None:
        """To accept another candidate than the one asked about is also to reject that one."""
        answers = [(asked, REJECT)] * (shown != asked and verdict == ACCEPT) + [(shown, verdict)]
        made = [
            Decision(*self._iris(pair), answer, AUDIT if self._iris(pair) in self.sample else REVIEW)
            for pair, answer in answers
        ]
        self._record([*self.run.decisions(), *made])
        self._history.append((asked, len(made)))

    def skip(self, asked: Pair) -> None:
        self._skipped.add(asked)
        self._history.append((asked, 0))
        self.step += 1

    def can_undo(self) -> bool:
        """The decisions that the run was made with are part of it."""
        return bool(self._history) or len(self.decisions) > self.run.manifest.get("decisions_used", 0)

    def undo(self) -> Pair | None:
        """Take back the last answer, even one from an earlier sitting, and tell which pair it was about."""
        if not self.can_undo():
            return None
        decisions = self.run.decisions()
        asked, made = self._history[-1] if self._history else (self._nodes(decisions[-1][:2]), 1)
        self._record(decisions[: len(decisions) - made])
        del self._history[-1:]
        self._skipped -= {asked}
        return asked

    def _queue(self) -> Iterator[Pair]:
        if self.audit_size:
            answers = zip(self.sample, audit.judge(self.sample, self.decisions), strict=True)
            return filter(None, (self._nodes(link) for link, answer in answers if answer is None))
        useful = by_usefulness(self.run.proposed, self.explainer.reviewed, len(self._skipped) + 1)
        return ((left, right) for left, right in useful.tolist())

    def _record(self, decisions: list[Decision]) -> None:
        write_decisions(self.run.folder, decisions)
        self.step += 1
        self._apply(decisions)

    def _apply(self, decisions: list[Decision]) -> None:
        self.decisions, self.explainer = decisions, explainer_of(self.run.proposed, decisions)
        links = self.explainer.reviewed.links()
        self.links = len(links)
        write_links(links, self.run.folder / layout.LINKS)

    def _iris(self, pair: Pair) -> IriPair:
        return self.run.proposed.left.nodes[pair[0]], self.run.proposed.right.nodes[pair[1]]

    def _nodes(self, iris: Sequence[str]) -> Pair | None:
        left, right = self.run.proposed.left.index.get(iris[0]), self.run.proposed.right.index.get(iris[1])
        return None if left is None or right is None else (left, right)
