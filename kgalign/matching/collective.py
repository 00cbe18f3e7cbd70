"""Collective matching: the decoder runs in rounds, each on the alignment that the last one left.

The rounds spread from the seeds, or from first pairs, until they settle. MEAformer then learns the sure links and
joins the evidence. All along the scorer learns from two kinds of example: seeds that are held out, which keep it
honest, and pairs drawn from its own probabilities, which cover the nodes that seeds are not typical of.
"""

from collections.abc import Sequence

import numpy as np
import torch

from kgalign.alignment import no_pairs
from kgalign.graph import Ints, Mask
from kgalign.matching.assignment import Doubles
from kgalign.matching.decoder import Decoder, Examples
from kgalign.matching.evidence import FactEvidence
from kgalign.matching.features import Features
from kgalign.matching.first_pairs import edges_agree, find_first_pairs
from kgalign.matching.outcome import Outcome, Problem
from kgalign.matching.overlap import ASSUMED_SHARE, Overlap
from kgalign.matching.pairs import SURE, Belief, Pairs, Source, touching
from kgalign.matching.sources import gather_sources
from kgalign.matching.trust import ENOUGH_SEEDS, Trust
from kgalign.matching.views import DenseView, View

_MEAFORMER = "MEAformer"
_SETTLED = 0.02
_LATE_ROUNDS = 2
_KEPT = 0.003
_EXAMPLES = 2000
_UNTAUGHT_EXAMPLES = 1000
_HIDDEN_SHARE = 0.3
_NEARLY_ALL = 0.9
_SHARPENINGS = ((1.0, 0.0), (1.0, 1.5), (1.3, 1.5))
"""A factor and an offset for the scores."""
_PRICE_OF_SHARPENING = 0.002
_UNCHECKED = (0.78, 0.0)
"""A scorer that learns from its own links grows too sure, both for and against, unless it was cautious."""

# Neighbours that vouch for each other turn a guess into a certainty. Two guards stand where no seeds can show that.
_FLOOR, _CAUTIOUS_FLOOR = 0.07, 0.68
"""The belief that a pair needs in order to vouch; it takes a confidence of 0.97 to reach the second."""
_UNCHECKED_EDGES = 0.95
"""The ceiling on confidence where there is nothing but edges to go by."""

_LOOK_ALIKES = (
    "the most similar pairs are no more alike than different entities of one graph are, and their edges do not agree. "
    "If the graphs do overlap, a few seed links will show it"
)
_NOTHING_TO_COMPARE = "there are no seeds, and no names, values or images that single out a pair to start from"


def match_collectively(problem: Problem) -> Outcome:
    """Decide whether there is anything to start from, and if so run the rounds."""
    known, settings = problem.known, problem.settings
    random = np.random.default_rng(settings.random_seed)
    sources = gather_sources(problem, random)
    first, cautious = no_pairs(), False
    if len(known.seeds) < ENOUGH_SEEDS or settings.seed_from != "auto":
        views = [view for view in sources if isinstance(view, View) and settings.seed_from in ("auto", view.family)]
        found = find_first_pairs(views, problem.outside(np.concatenate([known.seeds, known.anchors])), random)
        if found.stand_out or edges_agree(problem.graphs, np.concatenate([found.mutual, known.anchors])):
            first, cautious = found.clearest, len(found.mutual) > 0 and not found.stand_out
        elif not len(known.seeds):
            return Outcome.nothing(problem.shape, _LOOK_ALIKES if len(found.mutual) else _NOTHING_TO_COMPARE)
    return Rounds(problem, sources, first, random, cautious=cautious).run()


class Rounds:
    """The state that passes from round to round.

    A run is `cautious` if its similarities cannot tell matched nodes from unmatched ones. It then has no way to
    estimate the overlap, and lets only sure pairs vouch for others.
    """

    def __init__(
        self, problem: Problem, sources: Sequence[Source], first: Ints, random: np.random.Generator, *, cautious: bool
    ) -> None:
        self.problem, self.first, self.random, self.cautious = problem, first, random, cautious
        self.views = [view for view in sources if isinstance(view, View)]
        self.overlap = Overlap(problem.graphs, self.views)
        self.sources = [*sources, self.overlap]
        blank = [torch.zeros(size, 1, device=problem.device) for size in problem.shape]
        self.decoder = Decoder(self._with_meaformer(*blank), problem.matchable, problem.device, collective=True)
        self.trust = Trust(problem.known, problem.settings.held_out, random)
        # `latest` is the last round's result; `belief` follows it with some inertia, and is what evidence rests on.
        self.latest = self.belief = Belief.of(np.concatenate([self.trust.fixed, first]), 1, problem.shape)
        self.taught = no_pairs()
        self.sharpening = _SHARPENINGS[0]

    def run(self) -> Outcome:
        progress, settled = self.problem.progress, 0.0
        for index in progress(range(self.problem.settings.rounds), "Matching"):
            self._round()
            before, settled = settled, self.latest.matrix.power(2).sum()
            if index >= 2 and abs(settled - before) <= _SETTLED * settled:
                break
        self._forget()
        self._teach()
        for _ in progress(range(_LATE_ROUNDS), "Matching with MEAformer"):
            self._round()
        ceiling = self._calibrate()
        basis = self._basis(ceiling)
        if len(self.trust.held_out):
            self.trust.reveal()
            for _ in progress(range(_LATE_ROUNDS), "Matching with all seeds"):
                self._round(learn=False)
            self._review_seeds()
            self.confidence = self._confidence(self.sharpening)

        learned = [found for each in self.sources if isinstance(each, FactEvidence) for found in each.correspondences()]
        features = self.features.own()
        return Outcome(self.pairs, self.confidence * ceiling, features, basis, self.trust.doubted, learned)

    def _round(self, *, learn: bool = True) -> None:
        problem, decoder, trust = self.problem, self.decoder, self.trust
        kept = np.concatenate([trust.fixed, self.latest.above(0), self.belief.above(0)])
        absent = [] if problem.learner.taught else [_MEAFORMER]
        examples = self._examples(absent) if learn else None
        free = self._free(examples.pairs if examples else no_pairs())
        self._forget()
        self.features = features = decoder.describe(self.belief, kept, problem.known.forbidden, free)
        self.pairs = pairs = features.pairs
        self.scores = decoder.score(features, absent)
        if examples:
            decoder.fit(features, trust.favour(pairs, self.scores), examples)
            self.scores = decoder.score(features, absent)
            self._review_seeds()
        self.confidence = self._confidence(self.sharpening)

        likely = self.confidence > _KEPT
        self.latest = Belief.of(pairs[likely].table, self.confidence[likely], problem.shape)
        self.belief = self.belief.moved_towards(self.latest, _CAUTIOUS_FLOOR if self.cautious else _FLOOR)
        if learn and not self.cautious:
            self.overlap.estimate(self.latest, problem.outside(trust.fixed), trust.checks)

    def _forget(self) -> None:
        """Let go of the last round's candidates, so that they and the next step are never held together."""
        self.pairs = Pairs.union([], self.problem.shape)
        self.features, self.scores, self.confidence = Features(self.pairs, [], [], sides=0), np.empty(0), np.empty(0)

    def _free(self, examples: Ints) -> tuple[Mask, Mask]:
        """The nodes that are still looking. The examples are, since they are also shown without their partner."""
        left, right = (mass < SURE for mass in self.belief.masses)
        left[examples[:, 0]] = right[examples[:, 1]] = True
        return left, right

    def _confidence(self, sharpening: tuple[float, float]) -> Doubles:
        scores = self.trust.favour(self.pairs, self.scores * sharpening[0] + sharpening[1])
        return self.decoder.assign(self.pairs, scores).confidence

    def _calibrate(self) -> float:
        """Choose the sharpening of the scores, and return the ceiling on confidence.

        Held-out seeds all have a partner, so they can judge boldness only where nearly all of one graph has one too.
        """

        def ceiling(confidence: Doubles) -> float:
            return self.trust.ceiling(self.pairs, confidence, 1.0 if self.views else _UNCHECKED_EDGES)

        def error(sharpening: tuple[float, float]) -> float:
            confidence = self._confidence(sharpening)
            price = _PRICE_OF_SHARPENING * (sharpening != _SHARPENINGS[0])
            return self.trust.error(self.pairs, confidence * ceiling(confidence)) + price

        if len(self.trust.checks) and max(self.overlap.shares) > _NEARLY_ALL:
            self.sharpening = min(_SHARPENINGS, key=error)
        elif not self.cautious:
            self.sharpening = _UNCHECKED
        self.confidence = self._confidence(self.sharpening)
        return ceiling(self.confidence)

    def _review_seeds(self) -> None:
        if len(self.trust.seeds):
            self.trust.review(self.pairs, self.decoder.assign(self.pairs, self.scores).confidence)

    def _examples(self, absent: Sequence[str]) -> Examples:
        families, checks = self.decoder.families, self.trust.checks
        drawn = self.latest.draw(self.random)
        drawn = drawn[~touching(drawn, np.concatenate([self.trust.held_out, self.problem.known.anchors]))]
        drawn = self.random.permutation(drawn)[: max(_EXAMPLES - len(checks), 0)]
        # A drawn pair was chosen by the evidence; hiding some of that makes the rest earn its weight.
        hidden = self.random.random((len(drawn), len(families))) < _HIDDEN_SHARE
        hidden[:, families.index(Overlap.family)] = False
        hidden[:, families.index(_MEAFORMER)] = touching(drawn, self.taught)
        hidden = np.pad(hidden, ((len(checks), 0), (0, 0))) | np.isin(families, absent)
        pairs = np.concatenate([checks, drawn])
        return Examples(pairs, hidden, self.overlap.unmatched(pairs))

    def _teach(self) -> None:
        """Train MEAformer on the sure links, less some on which the scorer can see how well it generalises."""
        sure, held_out = self.belief.above(SURE), self.trust.held_out
        spared = min(_HIDDEN_SHARE, (_UNTAUGHT_EXAMPLES - len(held_out)) / max(len(sure), 1))
        self.taught = sure[~touching(sure, held_out) & (self.random.random(len(sure)) >= spared)]
        embeddings = self.problem.learner.teach("Training MEAformer", self.taught, no_pairs())
        self.decoder.sources = self._with_meaformer(*embeddings)

    def _with_meaformer(self, left: torch.Tensor, right: torch.Tensor) -> list[Source]:
        return [*self.sources, DenseView(_MEAFORMER, _MEAFORMER, left, right, self.problem.spread)]

    def _basis(self, ceiling: float) -> str:
        if held_out := len(self.trust.held_out):
            fitted = f"to {held_out:,} held-out seeds, which cap it at {ceiling:.3f}, and to the run's own links"
        else:
            start = f"{len(self.trust.seeds):,} seeds and {len(self.first):,} clearly similar pairs"
            fitted = f"to the run's own links, grown from {start}; it takes {ENOUGH_SEEDS} seeds to check it"
        if self.cautious:
            overlap = f"Similarity does not show how far the graphs overlap, so {ASSUMED_SHARE:.0%} is assumed"
        else:
            left, right = self.overlap.shares
            overlap = f"About {left:.0%} of the first graph and {right:.0%} of the second appear to have a match"
        return f"Confidence is fitted {fitted}. {overlap}."
