"""What single rounds do, seen from inside a run."""

import numpy as np

from kgalign.checkpoints import NoCheckpoints
from kgalign.evidence.belief import CERTAIN, SURE, Belief
from kgalign.known import locate, resolve
from kgalign.numerics.rows import among
from kgalign.numerics.spreading import on_threads
from kgalign.preparation import prepare
from kgalign.progress import silent
from kgalign.resolve.collective import match_collectively
from kgalign.resolve.rounds import Rounds

from .worlds import gold, invent, quick, tell


def problem_of(facts):
    graphs = tell(facts, "a", keep=1), tell(facts, "b", keep=1)
    settings = quick(without=["name", "image", "relation"])  # or counts of relations would tell the entities apart
    return prepare(graphs, resolve(*graphs, None, ()), settings, silent, NoCheckpoints(), on_threads)


def truth(problem, entities):
    return np.array(sorted(locate(*problem.graphs, sorted(gold(entities)))[0]))


def test_links_that_rest_on_edges_alone_fall_in_a_round_without_them():
    problem = problem_of([fact for fact in invent(0) if fact[0] >= 20 or not isinstance(fact[2], str)])
    by_edges, by_values = truth(problem, range(20)), truth(problem, range(20, 150))
    rounds = Rounds(problem, problem.scorer)
    state, _ = rounds.first(rounds.blank())
    for _ in range(3):
        state, _ = rounds.step(state)
    assert among(by_edges, state.latest.above(SURE)).mean() > 0.9

    left_standing = rounds.without_edges(state).latest.above(SURE)
    assert among(by_edges, left_standing).mean() < 0.7  # those with no free rival stay
    assert among(by_values, left_standing).all()


def test_a_large_job_drops_the_rivals_of_certain_links_until_its_last_round(monkeypatch):
    monkeypatch.setattr("kgalign.resolve.rounds._MANY_LINKS", 100)
    monkeypatch.setattr("kgalign.resolve.examples._EXAMPLES", 20)
    problem, candidates = problem_of(invent(0)), []
    outcome = match_collectively(problem, observe=lambda state, scored: candidates.append(len(scored.scores)))
    assert candidates[-2] < 0.6 * candidates[-1]
    assert np.bincount(outcome.pairs.left).min() >= 3
    assert outcome.pairs[outcome.confidence > CERTAIN].table.tolist() == truth(problem, range(150)).tolist()


def test_a_given_link_ousts_its_rivals_from_a_belief():
    belief = Belief.of(np.array([[0, 0], [0, 1], [1, 1], [2, 2]]), [0.5, 0.25, 0.75, 0.5], (3, 3))
    assert belief.with_links(np.array([[0, 1]])).matrix.toarray().tolist() == [[0, 1, 0], [0, 0, 0], [0, 0, 0.5]]
