import numpy as np
import pytest

from kgalign import Alignment, Graph, Settings
from kgalign.alignment import Candidates, no_pairs
from kgalign.evaluation import evaluate, score_links


def test_partial_gold_judges_only_the_links_it_covers():
    gold, links = [("a", "A"), ("b", "B"), ("s", "S")], [("A", "a"), ("b", "C"), ("x", "X"), ("s", "S")]
    assert score_links(links, gold, seeds=[("s", "S")]) == (2, 0.5, 0.5, 0.5)
    assert score_links(links, gold, seeds=[("s", "S")], complete=True) == pytest.approx((3, 1 / 3, 0.5, 0.4))


def test_ranks_among_all_entities_and_among_test_entities():
    # a prefers X, which is no test entity; b has no candidate, and its embedding points at B.
    alignment = Alignment(
        Graph(["a", "b"], np.ones(2, bool)),
        Graph(["A", "B", "X"], np.ones(3, bool)),
        Settings(),
        Candidates(np.array([[0, 2], [0, 0]]), np.array([0.8, 0.2]), {}),
        *[no_pairs()] * 4,
        duplicates=(no_pairs(), no_pairs()),
        modalities=["graph"],
        embeddings=np.eye(3, dtype=np.float32)[[0, 1, 0, 1, 2]],
        modality_weights=np.ones((5, 1), np.float32),
        weights={},
    )
    links, among_all, among_test = evaluate(alignment, [("a", "A"), ("b", "B")])
    assert links == (1, 0, 0, 0)
    assert among_all == (0.5, 1, 0.75)
    assert among_test == (1, 1, 1)
