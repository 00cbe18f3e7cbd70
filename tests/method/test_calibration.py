"""What a run learns from, and how its held-out seeds set the final confidence."""

import numpy as np
import pytest
from scipy.special import expit

from kgalign.numerics.pairs import Pairs
from kgalign.resolve.calibration import Calibration, capped, sharpened
from kgalign.resolve.examples import priority_sample

CHECKS = np.repeat(np.arange(100), 2).reshape(-1, 2)


def ceiling(wrong):
    """With 92 held-out seeds found, and the `wrong` links, all at a confidence of 1."""
    pairs = Pairs.union([CHECKS[:92], np.array(wrong, int).reshape(-1, 2)], (200, 200))
    return capped(Calibration(), pairs, np.ones(len(pairs)), CHECKS).ceiling


def test_links_that_are_all_right_leave_confidence_as_it_is():
    assert ceiling([]) == 1


@pytest.mark.parametrize("step", [1, -1])
def test_a_wrong_link_lowers_the_ceiling_whichever_end_is_held_out(step):
    # Eight links with one held-out end count as four, with a standard error of two. Twenty right ones are imagined.
    assert ceiling([(92 + n, 150 + n)[::step] for n in range(8)]) == pytest.approx((92 - 2 * 2 + 20) / (96 + 20))


@pytest.mark.parametrize(("score", "is_bolder"), [(0.5, True), (9, False)])
def test_scores_are_made_bolder_only_where_that_saves_errors(score, is_bolder):
    pairs = Pairs.union([CHECKS], (200, 200))
    scale = sharpened(1, pairs, lambda scale: expit(scale.scaled(np.full(100, score))), CHECKS)
    assert (scale.offset > 0) == is_bolder


@pytest.mark.parametrize("seed", range(3))
def test_a_sample_favours_high_stakes_and_still_stands_for_all(seed):
    stakes = np.repeat([1, 4], [9000, 1000])
    kept, weights = priority_sample(stakes, 1300, np.random.default_rng(seed))
    assert len(set(kept)) == 1300
    assert (stakes[kept] == 4).sum() == pytest.approx(400, rel=0.15)
    assert np.bincount(stakes[kept], weights)[[1, 4]] == pytest.approx([9000, 1000], rel=0.15)


def test_few_examples_are_all_kept():
    kept, weights = priority_sample(np.array([1, 4, 6]), 3, np.random.default_rng(0))
    assert (kept.tolist(), weights.tolist()) == ([0, 1, 2], [1, 1, 1])
