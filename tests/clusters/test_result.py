"""Clusters from candidates that are set by hand, and under decisions."""

import random
from itertools import combinations

import pytest

from clusters.samples import CANDIDATES, CLUSTERS, GAZETTEERS, clustering_of, groups, iri, pair, short
from kgalign.errors import InputError
from kgalign.evaluation import evaluate_clusters, score_clusters
from kgalign.explain import explain
from kgalign.resolve.clustering import cluster
from kgalign_adapters.runs.decisions import Decision, decided
from kgalign_adapters.runs.status import unapplied_links

OWL = "http://www.w3.org/2002/07/owl#"
SURE = [(first, second, 0.999) for first, second, _ in CANDIDATES]


def links(clustering):
    return [f"{short(left)} {short(right)}" for left, right, _ in clustering]


def after(clustering, *lines):
    return decided(
        clustering, [Decision(*pair(names), verdict) for verdict, names in (it.split(" ", 1) for it in lines)]
    )


def with_more(**more):
    return {letter: turtle + more.get(letter, "") for letter, turtle in GAZETTEERS.items()}


def test_a_chain_does_not_join_the_two_quincys_and_a_third_source_settles_salem():
    clustering = clustering_of()
    assert groups(clustering) == CLUSTERS
    assert groups(clustering, 0.85) == [each for each in CLUSTERS if "troy" not in each]
    assert links(clustering) == [
        "b:quincy a:quincy",
        "b:salem a:salem",
        "b:troy a:troy",
        "c:odd b:odd",
        "c:salem a:salem",
    ]
    assert clustering.cluster_of(iri("b:troy")) == [
        (1, iri("a:troy"), pytest.approx(0.8)),
        (2, iri("b:troy"), pytest.approx(0.8)),
    ]
    assert clustering.cluster_of(iri("a:ames")) == [(1, iri("a:ames"), 1)]
    with pytest.raises(InputError, match="in none of"):
        clustering.cluster_of(iri("a:nowhere"))


@pytest.mark.parametrize(
    ("turtles", "options", "reason"),
    [
        (GAZETTEERS, {"forbidden": ["c:quincy a:quincy"]}, "were rejected as a pair"),
        (GAZETTEERS, {"must_agree": ["state"]}, "differ in state, which must agree"),
        (
            with_more(b=f"<{iri('a:quincy')}> <{OWL}differentFrom> <{iri('c:quincy')}> ."),
            {},
            "are stated to be different",
        ),
    ],
)
def test_what_is_ruled_out_stays_apart_however_sure_the_chain(turtles, options, reason):
    assert "a:quincy b:quincy c:quincy" in groups(clustering_of(candidates=SURE))
    clustering = clustering_of(turtles, SURE, seeds=["a:quincy b:quincy", "b:quincy c:quincy"], **options)
    assert "a:quincy b:quincy" in groups(clustering)
    assert reason in explain(clustering, iri("c:quincy")).outcome
    assert iri("c:quincy") in unapplied_links(clustering)[0]


def test_an_acceptance_overrules_a_forbidden_pair_but_not_a_stated_difference():
    assert "b:odd c:odd" in groups(after(clustering_of(forbidden=["b:odd c:odd"]), "accept b:odd c:odd"))
    stated = clustering_of(with_more(b=f":odd <{OWL}differentFrom> <{iri('c:odd')}> ."))
    assert "b:odd c:odd" not in groups(after(stated, "accept b:odd c:odd"))


def test_a_graph_has_one_member_unless_it_says_that_two_are_the_same():
    rival = [*SURE, ("a:ames", "b:troy", 0.99), ("a:ames", "c:troy", 0.99)]
    clustering = clustering_of(candidates=rival)
    assert "a:troy b:troy c:troy" in groups(clustering)
    assert "are of one graph" in explain(clustering, "Ames").outcome
    assert "a:ames a:troy b:troy c:troy" in groups(clustering_of(with_more(a=f":ames <{OWL}sameAs> :troy ."), rival))


def test_a_shared_iri_needs_no_link_and_a_mention_takes_no_place():
    shared = f'<{iri("a:ames")}> label "Ames" .'
    clustering = clustering_of(with_more(b=f"{shared} :troy :near <{iri('a:salem')}> .", c=shared), CANDIDATES[3:6])
    assert groups(clustering) == ["a:salem b:salem c:salem"]
    assert links(clustering) == ["b:salem a:salem", "c:salem a:salem"]
    assert "needs no link" in explain(clustering, "Ames").outcome


def test_an_entity_may_be_accepted_with_several_and_a_later_line_revises_its_pair():
    clustering = after(clustering_of(), "accept c:troy a:troy", "accept a:ames a:troy", "reject a:odd b:odd")
    assert "a:ames a:troy" in groups(clustering)[0]
    assert {link.confidence for link in clustering if link.left in pair("c:troy a:troy")} == {1}
    assert "b:odd c:odd" not in groups(after(clustering_of(), "accept b:odd c:odd", "reject c:odd b:odd"))
    assert "b:odd c:odd" in groups(after(clustering_of(), "reject b:odd c:odd", "accept c:odd b:odd"))


def test_a_rejection_outranks_a_chain_of_acceptances_of_which_the_later_stands():
    reviewed = after(clustering_of(), "reject a:salem c:salem", "accept a:salem b:salem", "accept b:salem c:salem")
    assert "b:salem c:salem" in groups(reviewed)
    assert f"{iri('a:salem')} = {iri('b:salem')}" in unapplied_links(reviewed)[0]


@pytest.mark.parametrize("seed", range(10))
def test_random_decisions_hold_and_give_what_clustering_everything_again_would(seed):
    chance, names = random.Random(seed), [f"a:e{number}" for number in range(40)]
    near = [(first, second) for (i, first), (j, second) in combinations(enumerate(names), 2) if i // 8 == j // 8]
    candidates = [(*each, chance.choice([0.01, 0.4, 0.8, 0.99, 0.999])) for each in near]
    candidates += [(names[number], names[number + 8], 0.05) for number in range(32)]
    scored = clustering_of({"a": " ".join(f'{name[1:]} label "E" .' for name in names)}, candidates)
    verdicts = {" ".join(each): chance.choice(["accept", "reject"]) for each in chance.sample(near[:60], 15)}
    reviewed = after(scored, *(f"{verdict} {each}" for each, verdict in verdicts.items()))

    together = {" ".join(sorted(each)) for group in groups(reviewed) for each in combinations(group.split(), 2)}
    assert not any(" ".join(sorted(each.split())) in together for each in verdicts if verdicts[each] == "reject")
    anew = cluster(len(names), scored.pairs, scored.confidence, reviewed.rules, scored.settings.threshold)
    assert reviewed.partition.labels.tolist() == anew.labels.tolist() != scored.partition.labels.tolist()
    assert reviewed.partition.confidence == pytest.approx(anew.confidence)


def test_an_explanation_has_the_cluster_and_the_entitys_own_facts_on_the_left():
    explanation = explain(clustering_of(), iri("c:salem"))
    assert explanation.outcome.startswith("In a cluster with 2 others, with a confidence of 0.9")
    assert [(member.graph, member.name) for member in explanation.cluster] == [
        (1, "Salem"),
        (2, "Salem"),
        (3, "Salem, OR"),
    ]
    for name, expected in (
        ("c:salem", [("a:salem", 0.99), ("b:salem", 0.6)]),
        ("a:salem", [("b:salem", 0.999), ("c:salem", 0.99)]),
    ):
        compared = explain(clustering_of(), iri(name)).candidates
        assert [(short(each.right.iri), each.confidence) for each in compared] == expected
        assert all(
            each.left.iri == iri(name) and each.features["spelling"] == pytest.approx(each.confidence / 2)
            for each in compared
        )
    assert ("Salem, OR", "Salem") in [
        (fact.left_value, fact.right_value) for fact in explanation.candidates[0].facts_for
    ]
    assert "under the threshold" in explain(clustering_of(), iri("c:troy")).outcome
    assert "have a confidence of only 0.001" in explain(clustering_of(), iri("c:quincy")).outcome


def test_a_name_that_only_one_clusters_members_have_is_not_ambiguous():
    twins = {"a": ':x label "Ann" . :y label "Ann" .'}
    assert len(explain(clustering_of(twins, [("a:x", "a:y", 0.9)]), "Ann").cluster) == 2
    with pytest.raises(InputError, match="Several entities fit"):
        explain(clustering_of(twins, [("a:x", "a:y", 0.1)]), "Ann")


def test_pairwise_and_b_cubed_scores_as_worked_out_on_paper():
    found, gold = ["ab", "bc", "cd", "xy"], ["ab", "ac", "de"]  # abcd and xy, against abc and de
    pairwise, b_cubed = score_clusters(found, gold)
    assert pairwise == pytest.approx((6, 3 / 6, 3 / 4, 6 / 10, 1, 3 / 7))
    assert b_cubed[:2] == pytest.approx(((3 * 3 / 4 + 1 / 4 + 1) / 5, (3 + 1 / 2 + 1 / 2) / 5))

    pairwise, b_cubed = score_clusters(found, gold, complete=True, entities="z")
    assert (pairwise.links, pairwise.unjudged) == (7, 0)
    assert b_cubed[:2] == pytest.approx(((3.5 + 1 / 2 + 1 / 2 + 1) / 8, 7 / 8))
    assert score_clusters(found, gold, seeds=["ab", "bc"], wrong=["yx"]).pairwise[:3] == (4, 0, 0)
    assert score_clusters([], []) == ((0,) * 6, (0,) * 3)
    assert evaluate_clusters(clustering_of(), [pair("c:salem b:salem"), pair("a:salem b:salem")]).pairwise.f1 == 1
