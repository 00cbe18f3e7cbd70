"""What the scorer's correction learns from in a round."""

import numpy as np

from kgalign.evidence.belief import CERTAIN
from kgalign.graph import Ints, Mask
from kgalign.numerics.pairs import Doubles, touching
from kgalign.numerics.rows import among
from kgalign.resolve.clustering import Rules, cluster
from kgalign.resolve.problem import Problem
from kgalign.resolve.state import State
from kgalign.scoring.adaptation import Examples
from kgalign.scoring.choices import ChoiceSets
from kgalign.scoring.inputs import Inputs
from kgalign.scoring.schema import FAMILIES

_EXAMPLES, _VERDICTS = 2000, 8000
"""What the correction learns from in a round: true pairs or, within one graph, pairs of either kind."""
_LEAST_STAKE = 0.02
"""Next to a match, the chance of a hopeless pair to be learned from."""
HIDDEN_SHARE = 0.3
"""How often an example does without each family of evidence."""
_UNCERTAIN_STAKE, _UNTAUGHT_STAKE = 4, 6
"""Next to a certain pair, the chance to be drawn of another one, and of one that MEAformer was not shown."""
_MOST_STOOD_FOR = 4
"""How many pairs an example stands for on average, at most, so that the held-out seeds keep their say."""


def draw_examples(state: State, problem: Problem, random: np.random.Generator, *, has_text: bool) -> Examples:
    """Held-out seeds, which keep the scorer honest; and pairs drawn from its own probabilities, for the rest.

    Unless the run `has_text`, its wrong pairs support each other, so the drawn ones weigh no more than their number.
    """
    checks, drawn = state.given.checks, state.latest.draw(random)
    drawn = drawn[~touching(drawn, np.concatenate([state.given.held_out, problem.known.anchors]))]
    stakes = np.where(among(drawn, state.latest.above(CERTAIN)), 1, _UNCERTAIN_STAKE)
    if state.embedding:
        stakes[~touching(drawn, state.taught)] = _UNTAUGHT_STAKE
    count = _EXAMPLES - len(checks)
    kept, weights = priority_sample(stakes, count, random)
    most = _MOST_STOOD_FOR * count if has_text else count
    weights /= max(weights.sum() / most, 1)

    pairs = np.concatenate([checks, drawn[kept]])
    hidden = np.pad(_hidden(state, drawn[kept], random), ((len(checks), 0), (0, 0)))
    return Examples(pairs, hidden, state.overlap.unmatched(pairs), np.r_[np.ones(len(checks)), weights])


def priority_sample(stakes: Ints, count: int, random: np.random.Generator) -> tuple[Ints, Doubles]:
    """`count` places, with chances in proportion to their `stakes`; and how many places each stands for."""
    if len(stakes) <= count:
        return np.arange(len(stakes)), np.ones(len(stakes))
    keys = random.random(len(stakes)) / stakes
    order = np.argsort(keys)
    kept, cut_off = order[:count], keys[order[count]]
    return kept, 1 / np.minimum(stakes[kept] * cut_off, 1)


def draw_verdicts(
    state: State, problem: Problem, random: np.random.Generator, inputs: Inputs, unadapted: Doubles, prior: Doubles
) -> ChoiceSets:
    """Pairs within one graph to learn from. Where a pair's clusters overrule it, they are taken to be right.

    The correction has no say in them: no rival holds it back, so it would drift further in every round.
    """
    pairs = inputs.pairs
    confidence = problem.constraint.assign(pairs, state.given.favour(pairs, unadapted)).confidence
    labels = cluster(pairs.shape[0], pairs.table, confidence, Rules(state.given.trusted), 0.5).labels
    together = labels[pairs.left] == labels[pairs.right]
    right = random.random(len(pairs)) < np.where(together == (confidence > 0.5), confidence, together)
    stakes = np.sqrt(np.maximum(confidence, right)) + _LEAST_STAKE
    chances = np.minimum(_VERDICTS * stakes / stakes.sum(), 1)
    drawn = np.flatnonzero(random.random(len(pairs)) < chances)
    weights = chances.max() / chances[drawn]
    shown = inputs.take(drawn, _hidden(state, pairs[drawn].table, random))
    return ChoiceSets.of_pairs(shown, prior[drawn], right[drawn], weights)


def _hidden(state: State, drawn: Ints, random: np.random.Generator) -> Mask:
    """A drawn pair was chosen by the evidence; hiding some of that makes the rest earn its weight."""
    hidden = random.random((len(drawn), len(FAMILIES))) < HIDDEN_SHARE
    hidden[:, FAMILIES.index("MEAformer")] = touching(drawn, state.taught)
    return hidden
