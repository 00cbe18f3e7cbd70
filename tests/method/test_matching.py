import itertools

import numpy as np
import pytest
import torch
from scipy import sparse

from kgalign.numerics import kernels, neighbours
from kgalign.numerics.kernels import Layers, leads, sampled_product, top_of_product, two_best
from kgalign.numerics.pairs import Pairs, Shortlists, best_per_group
from kgalign.resolve.constraint import assign


@pytest.mark.parametrize(("rows", "columns", "k"), [(1100, 2500, 3), (5, 2, 4), (2500, 300, 1)])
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


@pytest.mark.parametrize("width", [30, 64])
def test_approximate_neighbours_find_planted_partners_with_exact_scores(width, monkeypatch):
    monkeypatch.setattr(neighbours, "EXACT_UP_TO", 0)
    torch.manual_seed(width)
    left = torch.nn.functional.normalize(torch.randn(4000, width))
    right = torch.nn.functional.normalize(left + 0.5 * width**-0.5 * torch.randn_like(left))
    products = left @ right.T
    for found, scores in zip(neighbours.nearest_both_ways(left, right, 3), (products, products.T), strict=True):
        assert (found.indices[:, 0] == torch.arange(4000)).float().mean() > 0.98
        torch.testing.assert_close(found.scores, scores.gather(1, found.indices))
        assert (found.scores.diff() <= 0).all()


def test_long_shortlists_count_only_between_free_nodes():
    lists = Shortlists(np.array([[0, 1, 2, 3, 4, -1]] * 2, np.int32), np.array([[-1]] * 4 + [[1]], np.int32))
    free = np.array([True, False]), np.array([False, False, False, False, True])
    first = [[row, column] for row in (0, 1) for column in range(3)]
    assert sorted(lists.table(free).tolist()) == sorted([*first, [0, 4], [1, 4]])
    assert len(lists.table()) == 11
    settled = np.array([False, True]), np.zeros(5, bool)
    assert sorted(lists.table(free, settled).tolist()) == sorted([*first[:4], [0, 4], [1, 4]])


def test_csls_follows_its_formula():
    torch.manual_seed(0)
    left, right = torch.randn(9, 4), torch.randn(7, 4)
    cosine = torch.cosine_similarity(left[:, None], right[None], dim=2)
    wanted = 2 * cosine - cosine.topk(3, 1).values.mean(1, keepdim=True) - cosine.topk(3, 0).values.mean(0)
    queries, keys = neighbours.csls_vectors(left, right, 3)
    torch.testing.assert_close(queries @ keys.T, wanted)


@pytest.mark.parametrize("seed", range(5))
def test_sparse_products_match_dense_ones(seed, monkeypatch):
    monkeypatch.setattr(kernels, "_ENTRIES_PER_SPAN", 5)
    monkeypatch.setattr(kernels, "_SEARCH_COST", [0, 12][seed % 2])
    shapes = [(12, 9), (9, 8), (15, 8), (12, 15)]
    left, middle, right, at = (
        sparse.random_array(shape, density=0.3, format="csr", rng=seed * 4 + index)
        for index, shape in enumerate(shapes)
    )
    dense, squared = ((left @ each @ right.T).toarray() for each in (middle, middle.power(2)))
    layers = Layers(middle, np.c_[middle.data, middle.data**2])
    wanted = [dense[at.nonzero()], squared[at.nonzero()]]
    np.testing.assert_allclose(sampled_product(left, layers, right, at), wanted, rtol=1e-5)
    for row, columns in zip(dense, top_of_product(left, middle, right.T.tocsr(), 3), strict=True):
        assert columns.tolist() == [column if row[column] else -1 for column in np.argsort(-row)[:3]]


def test_leads_are_over_the_best_rival_of_each_end():
    values, ends = np.array([5, 3, 2, 4, 4], np.float32), (np.array([0, 0, 1, 2, 2]), np.array([0, 1, 1, 2, 0]))
    least, most = np.empty((2, 5), np.float32)
    leads(values, ends, (two_best(values, ends[0], 3), two_best(values, ends[1], 3)), least, most)
    assert (least.tolist(), most.tolist()) == ([1, -2, -1, 0, -1], [2, 1, 2, 4, 0])


@pytest.mark.parametrize("limit", [1, 3])
def test_each_groups_best_come_in_order_and_ties_stay_as_they_were(limit):
    groups, values = np.random.default_rng(0).integers(9, size=(2, 60))
    ranked = sorted(range(60), key=lambda place: (groups[place], -values[place]))
    wanted = [place for group in range(9) for place in [each for each in ranked if groups[each] == group][:limit]]
    assert best_per_group(groups, values.astype(float), limit).tolist() == wanted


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
