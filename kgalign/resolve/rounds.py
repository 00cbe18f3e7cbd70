"""One round of matching: evidence, candidates, scores and probabilities, given what the last round believed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from kgalign.alignment import Correspondence, no_pairs
from kgalign.evidence.belief import CERTAIN, SURE, Belief, BeliefWithin
from kgalign.evidence.gathering import gather_sources
from kgalign.evidence.shared_facts import FactEvidence
from kgalign.evidence.source import Described, Evidence, Source
from kgalign.features.bags import neighbours
from kgalign.graph import Floats, Ints, Mask
from kgalign.numerics.pairs import Doubles, Pairs
from kgalign.numerics.spreading import on_threads
from kgalign.resolve.constraint import Assignment
from kgalign.resolve.examples import draw_examples, draw_verdicts
from kgalign.resolve.given import Given
from kgalign.resolve.overlap import Overlap
from kgalign.resolve.problem import Problem
from kgalign.resolve.state import FLOOR, Scored, State
from kgalign.scoring.adaptation import Adapted, choices_of
from kgalign.scoring.inputs import Inputs
from kgalign.scoring.schema import FAMILIES
from kgalign.scoring.scorer import Scorer

_FIRST_FLOOR = 0.75
"""The floor after the first round. A scorer that learns from that round's guesses mixes up variants of one thing."""
ASSUMED_OVERLAP = 0.8
"""For a tentative start. It is high, or the first pairs would never be likely enough to lead to others."""
_OVERLAP_STEPS = 6
"""The overlap and the probabilities depend on each other, and settle in a few turns."""
_TELLING_NEIGHBOURS = 3
"""A node with this many linked neighbours would have been matched by them, if it had a partner."""
_LARGE = 20_000
"""The size beyond which the scorer has seen no graph."""
_MANY_LINKS = 5000
"""With fewer certain links, a round is quick, and the examples leave few to save on."""
_HOPELESS = 5e-5
"""A further fit to the same inputs would not lift a less likely pair enough to matter, so it is not scored again."""
_UNLIKE = -12.0
"""The score below which two entities that can be compared plainly differ."""


class Rounds:
    """What stays the same in every round of a run."""

    def __init__(self, problem: Problem, scorer: Scorer) -> None:
        self.problem, self.shipped, self.constraint = problem, scorer, problem.constraint
        self.random = np.random.default_rng(problem.settings.random_seed)
        self.sources = gather_sources(
            problem.graphs, problem.kinds, problem.modalities, problem.settings, problem.device, problem.spread
        )
        self.adjacency = [neighbours(graph) for graph in problem.graphs]

    def blank(self) -> State:
        """The state in which nothing is believed."""
        nothing = Belief.of(no_pairs(), 1, self.problem.shape)
        known = self.problem.known
        if self.constraint.within:  # a held-out seed does not show that an entity's other partners are wrong
            given = Given(known.seeds, no_pairs())
        else:
            given = Given.of(known, self.problem.settings.held_out, self.random)
        overlap = Overlap.of(nothing.masses, [mass > 0 for mass in nothing.masses], self.problem.kinds)
        return State(nothing, nothing, given, overlap, Adapted(self.shipped), no_pairs())

    def first(self, state: State) -> tuple[State, Scored]:
        """Judges each pair on its own merits, by the shipped scorer alone. Given links are judged like any other."""
        inputs, _ = self.describe(state, self.sources.direct)
        wanted = self.problem.settings.seed_from
        hidden = np.array([[wanted != "auto" and family not in (wanted, "kind") for family in FAMILIES]])
        pairs, (shipped, _) = inputs.pairs, state.scorer.scores(inputs, hidden)
        for _ in range(_OVERLAP_STEPS):
            confidence = self.constraint.assign(pairs, shipped + state.overlap.prior(pairs)).confidence
            state = replace(state, overlap=self._overlap(state, self.constraint.belief(pairs, confidence)))
        scores = shipped + state.overlap.prior(pairs)
        state = self._reviewed(state, inputs, scores)
        state, assignment = self._moved(state, pairs, scores, scores)
        sure = state.latest.at_least(state.floor if state.tentative else _FIRST_FLOOR)
        latest = state.latest if state.tentative else sure
        return replace(state, latest=latest, belief=self._with_mentions(sure)), Scored(inputs, scores, assignment, ())

    def step(self, state: State, *, learn: bool = True, brief: bool = False) -> tuple[State, Scored]:
        """Unless told not to `learn`, it also adapts the scorer, the overlap and the doubts.

        A `brief` round of a large job leaves out most rivals of the certain links, so it must not be the last.
        """
        adapt = learn and state.adapting and state.scorer.can_learn
        examples = None
        if adapt and not self.constraint.within:
            examples = draw_examples(state, self.problem, self.random, has_text=self.sources.has_text)
        inputs, correspondences = self.describe(
            state, self._all_sources(state), examples.pairs if examples else None, brief=brief
        )
        pairs, prior = inputs.pairs, state.overlap.prior(inputs.pairs)
        shipped, correction = state.scorer.scores(inputs)
        if adapt and len(pairs) and (examples is None or len(examples.pairs)):
            scores = shipped + state.scorer.trust * correction
            confidence, free = self.constraint.assign(pairs, state.given.favour(pairs, scores + prior))
            if examples:
                choices = choices_of(examples, inputs, scores, (prior + np.log(free[1]), prior + np.log(free[0])))
            else:
                choices = draw_verdicts(state, self.problem, self.random, inputs, shipped + prior, prior)
            refit = state.scorer.width == len(inputs.columns)
            hopeful = np.flatnonzero((confidence > _HOPELESS) | (not refit))
            state = replace(state, scorer=state.scorer.fitted(choices, inputs.columns))
            _, correction[hopeful] = state.scorer.scores(inputs, wanted=hopeful)
        scores = shipped + prior + state.scorer.trust * correction
        if learn or not len(state.given.held_out):
            state = self._reviewed(state, inputs, scores)
        moved, assignment = self._moved(state, pairs, scores, shipped + prior)
        if learn:
            state = replace(moved, overlap=self._overlap(state, moved.latest))
        else:
            state = replace(moved, scorer=state.scorer)
        return state, Scored(inputs, scores, assignment, correspondences)

    def without_edges(self, state: State) -> State:
        """A round in which edges have no say, so that wrong links that only uphold each other fall."""
        inputs, _ = self.describe(state, self._all_sources(state))
        shipped, correction = state.scorer.scores(inputs, np.isin([FAMILIES], "edge"))
        unadapted = shipped + state.overlap.prior(inputs.pairs)
        moved, _ = self._moved(state, inputs.pairs, unadapted + state.scorer.trust * correction, unadapted)
        return replace(moved, scorer=state.scorer)

    def _all_sources(self, state: State) -> list[Source]:
        return [*self.sources.direct, *self.sources.collective, *filter(None, [state.embedding])]

    def describe(
        self, state: State, sources: Sequence[Source], examples: Ints | None = None, *, brief: bool = False
    ) -> tuple[Inputs, list[Correspondence]]:
        """The candidates with their features. See `Shortlists.table` for why `examples` get more of them."""
        belief = BeliefWithin(state.belief.matrix) if self.constraint.within else state.belief
        # The last sources take longest, so they begin first.
        evidence = list(on_threads(lambda source: source.fit(belief), reversed(sources)))[::-1]
        learned = [found for each in evidence if isinstance(each, FactEvidence) for found in each.correspondences()]
        pairs = self._candidates(state, evidence, examples, brief=brief)

        def described(each: Evidence) -> Described:
            return each.describe(pairs)

        sizes = sorted(np.log1p(min(side.sum(), _LARGE)) / 4 for side in self.problem.matchable)
        features: dict[str, Floats] = {
            name: np.full(len(pairs), size, np.float32)
            for name, size in zip(("smaller graph", "larger graph"), sizes, strict=True)
        }
        # Popped, so that each is let go once it has spoken: they are the largest things that a round holds.
        for found in on_threads(described, (evidence.pop() for _ in range(len(evidence) if len(pairs) else 0))):
            features |= found
        return Inputs(pairs, features, pairs.sample(belief.matrix), within=self.constraint.within), learned

    def _candidates(self, state: State, evidence: Sequence[Evidence], examples: Ints | None, *, brief: bool) -> Pairs:
        free, settled = self._free_and_settled(state, examples)
        proposed = (lists.table(free, settled if brief else None) for each in evidence if (lists := each.propose()))
        tables: Iterable[Ints] = chain([state.given.fixed, state.latest.above(0), state.belief.above(0)], proposed)
        if self.constraint.within:
            likely = state.belief.matched  # two partners of one node must be compared with each other
            tables = (np.sort(table, 1) for table in chain(tables, [Belief(likely @ likely).above(0)]))
        pairs = Pairs.union(tables, self.problem.shape)
        return pairs[self.constraint.allows(pairs) | pairs.among(state.given.links)]

    def _free_and_settled(self, state: State, examples: Ints | None) -> tuple[list[Mask], list[Mask] | None]:
        """For each graph, the nodes that get more candidates and, in a large job, those that could do with fewer."""
        masses = state.latest.masses
        if self.constraint.within:  # a long list is for a large cluster, whose members have found partners already
            return [masses[0] > FLOOR] * 2, None
        free, certain = [mass < SURE for mass in masses], state.latest.above(CERTAIN)
        if examples is not None:
            free[0][examples[:, 0]] = free[1][examples[:, 1]] = True
        if len(certain) < _MANY_LINKS:
            return free, None
        return free, [np.isin(np.arange(len(own)), nodes) & ~own for own, nodes in zip(free, certain.T, strict=True)]

    def assign(self, state: State, pairs: Pairs, scores: Doubles) -> Assignment:
        return self.constraint.assign(pairs, state.given.favour(pairs, state.calibration.scaled(scores)))

    def _moved(self, state: State, pairs: Pairs, scores: Doubles, unadapted: Doubles) -> tuple[State, Assignment]:
        """The state that these scores lead to. The correction is supported only by what is sure without it too."""
        assignment = self.assign(state, pairs, scores)
        latest = self.constraint.belief(pairs, assignment.confidence)
        if state.tentative:  # nothing is sure at first, so the run must learn from what is likely
            found = assignment.confidence[~pairs.among(state.given.links)].sum()
        else:
            found = ((assignment.confidence > SURE) & (unadapted > 0) & ~pairs.among(state.given.links)).sum()
        support = float(found) + len(state.given.links) - len(state.given.doubted)
        belief = self._with_mentions(state.belief.moved_towards(latest).at_least(state.floor))
        return replace(state, latest=latest, belief=belief, scorer=replace(state.scorer, support=support)), assignment

    def _with_mentions(self, belief: Belief) -> Belief:
        mentions = self.problem.known.mentions
        return (
            Belief(belief.matrix.maximum(Belief.of(mentions, 1, self.problem.shape).matrix))
            if len(mentions)
            else belief
        )

    def _reviewed(self, state: State, inputs: Inputs, scores: Doubles) -> State:
        if not len(state.given.links):
            return state
        comparable = sum(inputs.features.get(name, 0) for name in ("spelling known", "fields compared")) > 0
        unfavoured = self.constraint.assign(inputs.pairs, scores).confidence
        rivals = no_pairs() if self.constraint.within else inputs.pairs[unfavoured > SURE].table
        unlike = comparable & (scores < _UNLIKE)
        return replace(state, given=state.given.reviewed(inputs.pairs, unfavoured, rivals, unlike))

    def _overlap(self, state: State, latest: Belief) -> Overlap:
        """Only the open nodes that could have been matched by now have a say.

        Held-out seeds all have a partner, so they show how much of the truth is still missed.
        """
        if state.tentative:
            return Overlap.assumed(ASSUMED_OVERLAP, self.problem.shape)
        masses, voters, checks = [], [], state.given.checks
        for side, open_nodes in enumerate(self.problem.outside(state.given.trusted)):
            mass = latest.masses[side]
            reached = self.adjacency[side] @ mass - mass >= _TELLING_NEIGHBOURS
            own: Mask = open_nodes & (self.sources.visible[side] | reached)
            seeds = checks[own[checks[:, side]], side]
            masses.append(mass * (len(seeds) + 10) / (mass[seeds].sum() + 10))
            voters.append(own)
        return Overlap.of(masses, voters, self.problem.kinds)
