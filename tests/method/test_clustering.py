from itertools import combinations

import numpy as np
import pytest

from kgalign.resolve.clustering import Rules, cluster


def clustered(count, evidence, threshold=0.75, **rules):
    rules = {
        name: [np.array(table) for table in rule] if name == "keys" else np.array(rule) for name, rule in rules.items()
    }
    return cluster(count, np.array(list(evidence)), np.array(list(evidence.values())), Rules(**rules), threshold)


def test_two_members_have_the_confidence_of_their_pair():
    found = clustered(5, {(0, 3): 0.8, (3, 0): 0.8, (1, 2): 0.7})
    assert found.labels.tolist() == [0, 1, 2, 0, 4]
    assert found.confidence.tolist() == pytest.approx([0.8, 1, 1, 0.8, 1])


def test_one_sure_but_wrong_link_does_not_fuse_two_clusters():
    evidence = {pair: 0.999 for group in ((0, 1, 2), (3, 4, 5)) for pair in combinations(group, 2)}
    assert clustered(6, evidence | {(2, 3): 0.99}).labels.tolist() == [0, 0, 0, 3, 3, 3]


def test_an_entity_that_fits_two_rivals_equally_joins_neither():
    assert clustered(3, {(0, 1): 0.95, (1, 2): 0.95, (0, 2): 0.001}).labels.tolist() == [0, 1, 2]


def test_a_third_member_settles_a_doubtful_pair():
    assert clustered(3, {(0, 1): 0.4}).labels.tolist() == [0, 1, 2]
    assert clustered(3, {(0, 1): 0.4, (0, 2): 0.99, (1, 2): 0.99}).labels.tolist() == [0, 0, 0]


def test_an_entity_that_is_too_doubtful_for_each_member_can_join_them_all():
    assert clustered(3, {(0, 2): 0.72, (1, 2): 0.72}).labels.tolist() == [0, 1, 2]
    assert clustered(3, {(0, 1): 0.99, (0, 2): 0.72, (1, 2): 0.72}).labels.tolist() == [0, 0, 0]


def test_a_source_has_two_members_only_if_they_are_duplicates():
    evidence = {(0, 2): 0.999, (1, 2): 0.9, (0, 1): 0.9}
    assert clustered(3, evidence, sources=[0, 0, 1]).labels.tolist() == [0, 1, 0]
    assert clustered(3, {(0, 2): 0.9}, sources=[0, 0, 1], duplicates=[(1, 0)]).labels.tolist() == [0, 0, 0]


@pytest.mark.parametrize("seed", range(20))
def test_no_rule_is_broken_even_through_a_chain(seed):
    random = np.random.default_rng(seed)
    pairs = np.array(list(combinations(range(14), 2)))
    apart, together = (pairs[random.choice(len(pairs), count)] for count in (8, 3))
    values = np.c_[random.choice(14, 9), random.integers(3, size=9)]
    found = cluster(14, pairs, random.uniform(0.5, 1, len(pairs)), Rules(together, apart, keys=[values]), 0.6)

    assert len(set(found.labels.tolist())) < 14
    assert (found.confidence >= 0.6).all()
    assert (found.labels[apart[:, 0]] != found.labels[apart[:, 1]]).all()
    for first, second in pairs[found.labels[pairs[:, 0]] == found.labels[pairs[:, 1]]]:
        one, other = (set(values[values[:, 0] == node, 1]) for node in (first, second))
        assert one & other or not one or not other
