"""The state of a review: what its answers make of the links or clusters, and which pair to ask about next."""

from typing import NamedTuple

import numpy as np

from kgalign.errors import InputError
from kgalign.explain.cluster_explainer import ClusterExplainer
from kgalign.explain.explainer import Explainer
from kgalign.explain.kinds import merged_kinds
from kgalign.known import IriPair, Pair
from kgalign.review.answers import Standing
from kgalign.review.cluster_questions import ClusterQuestions
from kgalign.review.cluster_standing import ClusterStanding
from kgalign.review.learning import Learner
from kgalign.review.questions import Questions
from kgalign.review.queue import Filter, NextPair, Queue
from kgalign_adapters import run_layout
from kgalign_adapters.pages.base_review import BaseReview
from kgalign_adapters.runs import AnyRun, ClusterRun, Run
from kgalign_adapters.runs.audit import Population
from kgalign_adapters.runs.decisions import answers_of, cluster_answers, in_order
from kgalign_adapters.runs.learned import Learned, read_learned, rescored, write_learned
from kgalign_adapters.runs.link_file import LinkFile, missing_from
from kgalign_adapters.runs.saving import write_link_files


class Change(NamedTuple):
    """How many links new confidences brought, and how many they took away."""

    added: int
    removed: int


class Review(BaseReview):
    """Of a run on two graphs. It can learn from its answers."""

    run: Run
    explainer: Explainer

    def __init__(self, run: Run, audit_size: int = 0) -> None:
        super().__init__(run, audit_size)
        self.links, self.explainer = LinkFile(run.folder / run_layout.LINKS), Explainer(Standing(run.proposed))
        kinds = [side.kinds.numbers for side in self.explainer.describers]
        self.learner = Learner(run.proposed, kinds)
        self.queue = Queue(self.learner, [side.named for side in self.explainer.describers], kinds)
        self._score_with(read_learned(run.folder, run.manifest))
        self._draw_sample()

    def learn(self) -> Change:
        """Score the open pairs again from all the answers so far."""
        answers, learner = self.standing.answers, self.learner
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

    def _from_queue(self, wanted: Filter) -> NextPair:
        return self.queue.choose(self.standing, self.questions, wanted, self.skipped())

    def _follow_decisions(self) -> None:
        self.standing = Standing(self._scored, answers_of(self.decisions, *self.graphs))
        self.questions = Questions(self.standing)
        self.explainer.update(self.standing)

    def _write_links(self) -> int:
        self.links.write(self.standing.reviewed)
        return len(self.links.pairs)


class ClusterReview(BaseReview):
    """Of a run that gives clusters, which are made again after each answer."""

    run: ClusterRun
    explainer: ClusterExplainer

    def __init__(self, run: ClusterRun, audit_size: int = 0) -> None:
        super().__init__(run, audit_size)
        self.numbering, self.population = run.proposed.numbering, Population(run.proposed, None)
        self.explainer = ClusterExplainer(ClusterStanding(run.proposed))
        named = np.concatenate([each.named for each in self.explainer.describers])
        self.kind_labels, kinds = merged_kinds([each.kinds for each in self.explainer.describers])
        self.queue = Queue(None, [named] * 2, [kinds] * 2)
        self._apply(self.decisions)
        self._draw_sample()

    def iris(self, pair: Pair) -> IriPair:
        return in_order((self.numbering.iris[pair[0]], self.numbering.iris[pair[1]]))

    def nodes(self, iris: IriPair) -> Pair | None:
        return next(((second, first) for first, second in self.numbering.pairs([iris]).tolist()), None)

    def _from_queue(self, wanted: Filter) -> NextPair:
        either_way = [way for pair in self.skipped() for way in (pair, pair[::-1])]
        return self.queue.choose(self.standing, self.questions, wanted, either_way)

    def _follow_decisions(self) -> None:
        self.standing = ClusterStanding(self.run.proposed, cluster_answers(self.decisions, self.numbering))
        self.questions = ClusterQuestions(self.standing.reviewed)
        self.explainer.update(self.standing)

    def _write_links(self) -> int:
        write_link_files(self.standing.reviewed, self.run.folder)
        return len(self.standing.reviewed)


AnyReview = Review | ClusterReview


def review_of(run: AnyRun, audit_size: int = 0) -> AnyReview:
    return ClusterReview(run, audit_size) if isinstance(run, ClusterRun) else Review(run, audit_size)
