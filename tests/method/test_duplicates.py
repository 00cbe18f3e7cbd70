"""Duplicates within one graph, near-duplicates in a run on two, and predicates that must agree."""

import random
from dataclasses import replace

import numpy as np
import pytest

from kgalign import InputError, Settings, align, dedupe
from kgalign.pipeline import align_within

from .worlds import found, invent, iri, quick, tell, turtle

PLAIN = Settings(without=("image",), name_model="")
DIRECTORS = {
    "varda": ("Agnès Varda", "1928-05-30", "Ixelles"),
    "ozu": ("Yasujirō Ozu", "1903-12-12", "Tokyo"),
    "ray": ("Satyajit Ray", "1921-05-02", "Calcutta"),
    "campion": ("Jane Campion", "1954-04-30", "Wellington"),
    "sembene": ("Ousmane Sembène", "1923-01-01", "Ziguinchor"),
    "wajda": ("Andrzej Wajda", "1926-03-06", "Suwałki"),
    "akerman": ("Chantal Akerman", "1950-06-06", "Brussels"),
    "kiarostami": ("Abbas Kiarostami", "1940-06-22", "Tehran"),
    "martel": ("Lucrecia Martel", "1966-12-14", "Salta"),
    "bergman": ("Ingmar Bergman", "1918-07-14", "Uppsala"),
    "fellini": ("Federico Fellini", "1920-01-20", "Rimini"),
    "chytilova": ("Věra Chytilová", "1929-02-02", "Ostrava"),
}
REPEATS = {
    "varda2": ("Agnes Varda", "1928-05-30", "Ixelles, Belgium"),
    "varda3": ("Varda, Agnès", "1928-05-30", "Ixelles"),
    "varda4": ("AGNES VARDA", "30 May 1928", "Ixelles"),
}


def people(records, side, more=""):
    lines = (
        f':{key} a s:Person ; s:name "{name}" ; s:birthDate "{born}" ; s:birthPlace "{town}" .'
        for key, (name, born, town) in records.items()
    )
    return turtle("".join(lines) + more, side)


def keys(pairs):
    return {tuple(end.rpartition("/")[2] for end in pair) for pair in pairs}


def likely(alignment):
    pairs = alignment.candidates.pairs[alignment.candidates.confidence > 0.75]
    return {(alignment.left.nodes[one], alignment.left.nodes[other]) for one, other in pairs.tolist() if one < other}


def test_near_duplicates_share_one_link_and_are_reported():
    alignment = align(people(DIRECTORS | REPEATS, "a"), people(DIRECTORS, "b"), settings=PLAIN)
    assert sorted(right for _, right in keys(found(alignment))) == sorted(DIRECTORS)
    (group,) = alignment.duplicate_groups()[0].values()
    assert {alignment.left.nodes[node].rpartition("/")[2] for node in group} == {"varda", *REPEATS}


def test_many_links_all_near_duplicates():
    alignment = align(people(DIRECTORS, "a"), people(DIRECTORS | REPEATS, "b"), settings=replace(PLAIN, many=True))
    assert keys(found(alignment)) == {(key, key) for key in DIRECTORS} | {("varda", key) for key in REPEATS}


def test_namesakes_with_nothing_else_in_common_are_not_grouped():
    towns = ':a s:name "Springfield" . :b s:name "Springfield" . :c s:name "Albany" . :d s:name "Boise" .'
    alignment = align(turtle(towns, "a"), turtle(towns.replace(':b s:name "Springfield" .', ""), "b"), settings=PLAIN)
    assert keys(found(alignment)) == {("c", "c"), ("d", "d")}


def test_a_graph_against_itself_finds_its_repeats_and_nothing_else():
    assert not likely(align_within(people(DIRECTORS, "a"), settings=PLAIN))
    pairs = keys(likely(align_within(people(DIRECTORS | REPEATS, "a"), settings=PLAIN)))
    assert {end for pair in pairs for end in pair} == {"varda", *REPEATS}


def test_customers_with_like_names_and_other_details_stay_apart():
    customers = [
        ("John Smith", "jsmith@acme.example", "Leeds", "0113 496 0001"),
        ("Jon Smith", "jsmith@acme.example", "Leeds", "0113 496 0001"),
        ("John Smith", "john.smith@bolt.example", "Bristol", "0117 496 0222"),
        ("Li Wei", "liwei@x.example", "York", "01904 496 003"),
        ("Anna Berg", "anna@berg.example", "Oslo", "22 55 01 01"),
        ("Anne Berg", "anne.b@fjord.example", "Bergen", "55 55 02 02"),
        ("Tom Jones", "tj@wales.example", "Cardiff", "029 2018 0004"),
        ("TOM JONES", "tj@wales.example", "Cardiff", "02920180004"),
    ]
    record = ':{} s:name "{}" ; :email "{}" ; :city "{}" ; :phone "{}" .'
    graph = turtle("".join(record.format(number, *row) for number, row in enumerate(customers)), "a")
    assert keys(likely(align_within(graph, settings=PLAIN))) == {("0", "1"), ("6", "7")}


@pytest.mark.parametrize("share", [0, 0.1, 0.6])
def test_duplicates_are_found_at_any_share_without_names(share):
    chance, world = random.Random(share), invent(1, 120)
    repeated = chance.sample(range(120), round(120 * share))
    copies = [(entity + 1000, *rest) for entity, *rest in world if entity in repeated and chance.random() < 0.85]
    wanted = {tuple(sorted((iri("a", entity), iri("a", entity + 1000)))) for entity in repeated}
    clusters = dedupe(tell(world + copies, "a", keep=1), settings=quick()).clusters()
    pairs = {tuple(member.iri for member in members) for members in clusters}
    assert pairs <= wanted
    assert len(pairs) >= 0.8 * len(wanted)


def test_one_graphs_identity_links_are_seeds_and_its_differences_forbid():
    stated = ":varda owl:sameAs :varda2 . :varda3 owl:differentFrom :varda4 ."
    alignment = align_within(people(DIRECTORS | REPEATS, "a", stated), settings=PLAIN)
    named = [keys(np.array(alignment.left.nodes)[pairs]) for pairs in (alignment.seeds, alignment.forbidden)]
    assert named == [{("varda", "varda2")}, {("varda3", "varda4")}]
    assert ("varda3", "varda4") not in keys(likely(alignment))


def test_a_pair_that_differs_where_it_must_agree_is_never_linked():
    left = people(DIRECTORS, "a", ':ozu :code "X 1" . :ray :code "7.0" . :wajda :code "9" .')
    right = people(DIRECTORS, "b", ':ozu :ref "X 2" . :ray :ref "7" .')
    seeds = [("http://a.example/ozu", "http://b.example/ozu")]
    for given in (None, seeds):
        alignment = align(left, right, seeds=given, settings=replace(PLAIN, must_agree=("code=ref",), threshold=0.2))
        assert keys(found(alignment)) == {(key, key) for key in DIRECTORS if key != "ozu"}
    assert "1 seed is not used, for differing where links must agree." in alignment.notes


@pytest.mark.parametrize(("rule", "message"), [("isbn", "No graph has the predicate 'isbn'"), ("code", "Nothing in b")])
def test_a_rule_that_could_never_apply_is_refused(rule, message):
    graphs = people(DIRECTORS, "a", ':ozu :code "1" .'), people(DIRECTORS, "b")
    with pytest.raises(InputError, match=message):
        align(*graphs, settings=replace(PLAIN, must_agree=(rule,)))
