import numpy as np
import pytest
from scipy.stats import rankdata

from kgalign import Alignment, Graph, Settings, ranking
from kgalign.alignment import Candidates, no_pairs
from kgalign.evaluation import evaluate, score_links
from kgalign.numerics.rows import largest
from kgalign.ranking import Ranking


def alignment_of(lefts, rights, pairs, confidence, embeddings):
    return Alignment(
        Graph(lefts, np.ones(len(lefts), bool)),
        Graph(rights, np.ones(len(rights), bool)),
        Settings(),
        Candidates(np.array(pairs), np.array(confidence), {}),
        *[no_pairs()] * 4,
        duplicates=(no_pairs(), no_pairs()),
        modalities=["graph"],
        embeddings=embeddings,
        modality_weights=np.ones((len(embeddings), 1), np.float32),
        weights={},
    )


def at_random(seed, size):
    """A third of all pairs are candidates, with many equal confidences."""
    random, nodes = np.random.default_rng(seed), [f"{node:03}" for node in range(size)]
    pairs, embeddings = np.argwhere(random.random((size, size)) < 0.3), random.normal(size=(2 * size, 5))
    embeddings /= np.linalg.norm(embeddings, axis=1, keepdims=True)
    return alignment_of(nodes, nodes, pairs, random.integers(5, size=len(pairs)) / 4, embeddings.astype(np.float32))


def test_partial_gold_judges_only_the_links_it_covers():
    gold, links = [("a", "A"), ("b", "B"), ("s", "S")], [("A", "a"), ("b", "C"), ("x", "X"), ("s", "S")]
    assert score_links(links, gold, seeds=[("s", "S")]) == pytest.approx((2, 0.5, 0.5, 0.5, 1, 1 / 3))
    assert score_links(links, gold, seeds=[("s", "S")], complete=True) == pytest.approx((3, 1 / 3, 0.5, 0.4, 0, 1 / 3))


def test_ranks_among_all_entities_and_among_test_entities():
    # a prefers X, which is no test entity; b has no candidate, and its embedding points at B.
    embeddings = np.eye(3, dtype=np.float32)[[0, 1, 0, 1, 2]]
    alignment = alignment_of(["a", "b"], ["A", "B", "X"], [[0, 2], [0, 0]], [0.8, 0.2], embeddings)
    links, among_all, among_test = evaluate(alignment, [("a", "A"), ("b", "B")])
    assert links[:4] == (1, 0, 0, 0)
    assert among_all == (0.5, 1, 0.75)
    assert among_test == (1, 1, 1)


@pytest.mark.parametrize("seed", range(5))
def test_ranks_are_those_of_the_whole_matrix_of_scores(seed):
    alignment, rivals = at_random(seed, 30), np.arange(5, 30)
    tests = np.c_[np.arange(30), np.random.default_rng(seed).choice(rivals, 30)]
    cosine = alignment.embeddings[:30] @ alignment.embeddings[30:].T
    scores = 2 * cosine - np.sort(cosine, 0)[-3:].mean(0)
    scores[*alignment.candidates.pairs.T] = 10 + alignment.candidates.confidence
    wanted = rankdata(-scores[:, rivals], axis=1)[tests[:, 0], tests[:, 1] - 5]
    assert Ranking(alignment, tests, np.arange(30)).ranks(rivals).tolist() == wanted.tolist()


def test_in_a_large_job_a_sample_stands_for_the_pairs_that_are_no_candidates(monkeypatch):
    alignment, nodes = at_random(0, 300), np.arange(300)
    ranks = Ranking(alignment, np.c_[nodes, nodes], nodes).ranks
    exact = ranks(nodes)
    monkeypatch.setattr(ranking, "MOST_COMPARISONS", 300 * 100)
    sampled = ranks(nodes)
    listed = alignment.candidates.pairs[np.equal(*alignment.candidates.pairs.T), 0]
    assert sampled[listed].tolist() == exact[listed].tolist()
    assert sampled.tolist() != exact.tolist()
    assert sampled.mean() == pytest.approx(exact.mean(), rel=0.1)


@pytest.mark.parametrize("seed", range(5))
def test_links_are_chosen_greedily_and_come_sorted(seed):
    alignment, wanted = at_random(seed, 12), {}
    pairs, confidence = alignment.candidates.pairs, alignment.candidates.confidence
    order = np.argsort(-confidence, kind="stable")
    for left, right in pairs[order[confidence[order] >= 0.75]].tolist():
        if left not in wanted and right not in wanted.values():
            wanted[left] = right
    assert [(int(left), int(right)) for left, right, _ in alignment] == sorted(wanted.items())
    assert all(largest(confidence, count).tolist() == order[:count].tolist() for count in (0, 1, 7, 1000))
