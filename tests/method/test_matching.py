import itertools

import numpy as np
import pytest
import torch
from scipy import sparse

from kgalign.matching import neighbours
from kgalign.matching.assignment import assign
from kgalign.matching.kernels import margins, sampled_product, top_of_product
from kgalign.matching.pairs import Pairs


@pytest.mark.parametrize(("rows", "columns", "k"), [(700, 1000, 3), (5, 2, 4), (1500, 300, 1)])
def test_blockwise_neighbours_are_exact(rows, columns, k, monkeypatch):
    monkeypatch.setattr(neighbours, "BLOCK_CELLS", 1)
    torch.manual_seed(rows)
    left, right = torch.randn(rows, 8), torch.randn(columns, 8)
    for found, scores in zip(
        neighbours.nearest_both_ways(left, right, k), (left @ right.T, right @ left.T), strict=True
    ):
        best = scores.topk(min(k, scores.shape[1])).values
        torch.testing.assert_close(found.scores, best)
        torch.testing.assert_close(scores.gather(1, found.indices), best)


def test_csls_follows_its_formula():
    torch.manual_seed(0)
    left, right = torch.randn(9, 4), torch.randn(7, 4)
    cosine = torch.cosine_similarity(left[:, None], right[None], dim=2)
    wanted = 2 * cosine - cosine.topk(3, 1).values.mean(1, keepdim=True) - cosine.topk(3, 0).values.mean(0)
    queries, keys = neighbours.csls_vectors(left, right, 3)
    torch.testing.assert_close(queries @ keys.T, wanted)


@pytest.mark.parametrize("seed", range(5))
def test_sparse_products_match_dense_ones(seed):
    shapes = [(12, 9), (9, 8), (15, 8), (12, 15)]
    left, middle, right, at = (
        sparse.random_array(shape, density=0.3, format="csr", rng=seed * 4 + index)
        for index, shape in enumerate(shapes)
    )
    dense = (left @ middle @ right.T).toarray()
    np.testing.assert_allclose(sampled_product(left, middle, right, at)[:, 0], dense[at.nonzero()], rtol=1e-5)
    best = {(row, column) for row in range(12) for column in np.argsort(-dense[row])[:3] if dense[row, column]}
    assert set(map(tuple, top_of_product(left, middle, right, 3))) == best


def test_margins_are_leads_over_the_best_rival():
    values = np.array([[5], [3], [2], [4], [4]], np.float32)
    assert margins(values, np.array([0, 0, 1, 2, 2]), 3)[:, 0].tolist() == [2, -2, 2, 0, 0]


@pytest.mark.parametrize("seed", range(5))
def test_assignment_is_exact_where_the_candidates_form_a_tree(seed):
    pairs = Pairs.union([np.array([[0, 0], [0, 1], [1, 1], [2, 1], [2, 2], [3, 3]])], (4, 4))
    scores = np.random.default_rng(seed).normal(1, 2, len(pairs))
    matchings = [
        chosen
        for chosen in map(np.array, itertools.product([False, True], repeat=len(pairs)))
        if all(len(set(side[chosen])) == chosen.sum() for side in pairs.sides)
    ]
    wanted = np.average(matchings, 0, weights=[np.exp(scores[chosen].sum()) for chosen in matchings])
    np.testing.assert_allclose(assign(pairs, scores).confidence, wanted, atol=1e-6)
