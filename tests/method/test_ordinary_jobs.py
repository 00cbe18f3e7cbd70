"""Small jobs under the default settings, with the default name model."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from kgalign import Settings, align
from kgalign.features.names import encode_texts
from kgalign.graph import Vectors
from kgalign.progress import silent
from kgalign_adapters import Choices, load, read_links

from .worlds import found, gold, invent, iri, only, quick, tell, turtle

CASES = sorted((Path(__file__).parent / "cases").iterdir())
DEFAULTS = Settings(without=("image",))


def graphs_of(case):
    choices = Choices(types=["owl:Class"] if case.name == "synonym-nodes" else [])
    return [load(case / f"kg{side}.ttl", choices=choices) for side in (1, 2)]


@pytest.fixture(scope="module")
def encoded():
    """The model is loaded once, for all cases."""
    graphs = (graph for case in CASES for graph in graphs_of(case))
    encode_texts((graph.literals[name].text for graph in graphs for name in graph.names[:, 2]), DEFAULTS, silent)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_each_case_gives_its_gold(case, encoded):
    seeds = read_links(case / "seeds.tsv") if (case / "seeds.tsv").exists() else []
    alignment = align(*graphs_of(case), seeds=seeds, settings=DEFAULTS)
    taken = {end for seed in seeds for end in seed}
    wanted = {pair for pair in read_links(case / "gold.tsv") if pair[0] != pair[1] and taken.isdisjoint(pair)}
    assert found(alignment) == wanted | set(seeds)
    assert len(alignment.doubted) == (len(wanted) if case.name == "reused-iris" else len(seeds))


def test_synonym_nodes_are_names_without_a_type_filter_too():
    graph = load(CASES[0].with_name("synonym-nodes") / "kg2.ttl", choices=Choices(types=["owl:Class"]))
    assert not len(graph.edges)
    assert len(graph.names[graph.linkable[graph.names[:, 0]]]) == 120


WORLD = invent(0, 40)


def test_a_doubted_link_that_only_stood_in_a_graph_is_listed_and_not_written():
    stated = [(iri("a", 0), iri("b", 1)), (iri("a", 2), iri("b", 2))]
    left, right = replace(tell(WORLD, "a", keep=1), same_as=stated), tell(WORLD, "b", keep=1)
    alignment = align(left, right, settings=quick())
    assert found(alignment) == gold(range(40))
    assert [(left.nodes[one], right.nodes[other]) for one, other in alignment.doubted] == stated[:1]


def test_without_graph_uses_no_edge():
    values = [fact for fact in WORLD if isinstance(fact[2], str)]
    settings = quick(without=["name", "image", "graph"])
    first, second = (
        align(tell(facts, "a", keep=1), tell(facts, "b", keep=1), settings=settings) for facts in (WORLD, values)
    )
    assert first.links() == second.links()
    assert len(first) == 40


def test_records_that_differ_in_their_pictures_are_not_duplicates():
    record = ':n{} :title2 "Study in blue" ; :size 30 ; s:image <http://a.example/{}.png> .'
    for pictures, duplicates in (("xx", 1), ("xy", 0)):
        graph = turtle("".join(record.format(*each) for each in enumerate(pictures)), "a")
        assert len(align(graph, tell(WORLD, "b"), settings=quick(without=["name"])).duplicates[0]) == duplicates


def test_rejected_pairs_start_nothing():
    """Five records look alike, and the others could only follow from them along the edges."""
    facts = [fact for fact in WORLD if not isinstance(fact[2], str) or fact[0] < 5]
    graphs = tell(facts, "a", keep=1), tell(facts, "b", keep=1)
    assert len(align(*graphs, settings=quick())) > 20
    assert not align(*graphs, forbidden=gold(range(5)), settings=quick()).links()


def test_many_seeds_are_held_out_to_fit_confidence():
    world = invent(3, 700)
    edges = [fact for fact in world if not isinstance(fact[2], str)]
    alignment = align(tell(edges, "a"), tell(edges, "b"), seeds=gold(range(240)), settings=quick())
    assert "120 held-out seeds" in alignment.basis
    assert gold(range(240)) <= found(alignment)
    precision = np.mean([pair in gold(range(700)) for pair in found(alignment) - gold(range(240))])
    assert len(alignment) > 620
    assert alignment.expected_precision() == pytest.approx(precision, abs=0.03)


def pictured(side, world, every):
    """Edges, and vectors that are alike for only some entities, as photographs are."""
    graph = tell([fact for fact in invent(world, 300) if not isinstance(fact[2], str)], side, keep=1)
    values = np.random.default_rng(ord(side)).normal(size=(len(graph), 48)).astype(np.float32)
    for entity in range(0, 300, every):
        values[graph.index[iri(side, entity)]] += 0.8 * np.random.default_rng([world, entity]).normal(size=48)
    return replace(graph, vectors={"image": Vectors(np.arange(len(graph)), values)})


@pytest.mark.parametrize("other", [4, 5])
def test_a_start_from_pictures_stands_only_if_the_edges_bear_it_out(other):
    links = found(align(pictured("a", 4, every=5), pictured("b", other, every=5), settings=quick(without=["name"])))
    assert links <= gold(range(300))
    assert len(links) > 270 if other == 4 else not links


def test_confidence_is_capped_where_the_overlap_is_only_assumed():
    alignment = align(pictured("a", 4, every=2), pictured("b", 4, every=2), settings=quick(without=["name"]))
    assert "80% is assumed" in alignment.basis
    assert alignment.candidates.confidence.max() == pytest.approx(0.98, abs=1e-3)


def test_a_later_run_starts_from_the_earlier_one_and_drops_what_is_refuted():
    edges = [fact for fact in invent(0) if not isinstance(fact[2], str)]
    left, right = tell(edges, "a", keep=1), tell(edges, "b", keep=1)
    earlier = align(left, right, seeds=gold(range(25)), settings=quick())
    pairs = earlier.candidates.pairs.copy()
    first, second = earlier.chosen()[:2]
    pairs[[first, second], 1] = pairs[[second, first], 1]
    spoilt = replace(earlier, candidates=replace(earlier.candidates, pairs=pairs))
    later = align(right, left, previous=spoilt, settings=quick())
    assert len(later.seeds) == 25
    assert {link[::-1] for link in found(later)} == found(earlier) != found(spoilt)
    assert np.bincount(later.candidates.pairs[:, 0], later.candidates.confidence).max() <= 1 + 1e-6


def mistyped(facts, chance):
    def changed(text):
        place = chance.randrange(len(text))
        return text[:place] + ("1" if text[place].isdigit() else "x") + text[place + 1 :]

    return [(*fact[:2], changed(fact[2])) if chance.random() < 0.4 else fact for fact in facts]


def test_confidence_is_honest_at_any_size_and_overlap():
    chance, claimed, right, wanted = random.Random(0), [], [], 0
    for seed, (size, share) in enumerate((size, share) for size in (4, 15, 60, 200) for share in (0, 0.1, 0.5, 0.9)):
        both = round(size * share)
        values = [fact for fact in invent(seed, 2 * size) if isinstance(fact[2], str)]
        sides = only(values, range(size)), mistyped(only(values, range(size - both, 2 * size - both)), chance)
        links = align(tell(sides[0], "a"), tell(sides[1], "b"), settings=quick(epochs=0)).links()
        hits = [link[:2] in gold(range(size)) for link in links]
        assert len(hits) - sum(hits) <= 1 + 0.02 * len(hits), (size, share)
        claimed, right, wanted = claimed + [link.confidence for link in links], right + hits, wanted + both
    assert np.mean(claimed) == pytest.approx(np.mean(right), abs=0.025)
    assert sum(right) > 0.75 * wanted


def linked_rows(left, right):
    """The linked keys of two lists of (name, number, text), whose predicates are named differently."""
    sides = (
        (left, ':{} s:name "{}" ; :figure {} ; :remark "{}" .', "a"),
        (right, ':{} s:name "{}" ; :number {} ; :text "{}" .', "b"),
    )
    graphs = [turtle("".join(form.format(key, *row) for key, row in rows.items()), side) for rows, form, side in sides]
    links = found(align(*graphs, settings=replace(DEFAULTS, name_model="")))
    return {tuple(end.rpartition("/")[2] for end in link) for link in links}


def test_a_short_list_learns_from_two_rows_which_columns_tell_namesakes_apart():
    listed = {
        "danube": ("Danube", 2850, "Black Sea"),
        "rhine": ("Rhine", 1233, "North Sea"),
        "avon": ("Avon", 137, "Severn"),
        "vistula": ("Vistula", 1047, "Baltic Sea"),
        "loire": ("Loire", 1006, "Bay of Biscay"),
        "russian-don": ("Don", 1870, "Sea of Azov"),
        "ebro": ("Ebro", 930, "Mediterranean Sea"),
    }
    gazetteer = {
        "danube": ("Danube", 2857, "Black Sea"),
        "rhine": ("Rhine", 1230, "North Sea"),
        "avon": ("River Avon", 137, "River Severn"),
        "vistula": ("Vistula", 1047, "Baltic Sea"),
        "loir": ("Loir", 317, "Sarthe"),
        "scottish-don": ("Don", 131, "North Sea"),
        "hampshire-avon": ("River Avon", 96, "English Channel"),
        "elbe": ("Elbe", 1094, "North Sea"),
    }
    assert linked_rows(listed, gazetteer) == {(key, key) for key in listed.keys() & gazetteer.keys()}


def test_remakes_do_not_excuse_each_others_differences():
    watched = {
        "solaris-72": ("Solaris", 1972, "Andrei Tarkovsky"),
        "dune-84": ("Dune", 1984, "David Lynch"),
        "heat": ("Heat", 1995, "Michael Mann"),
        "crash-96": ("Crash", 1996, "David Cronenberg"),
        "alien": ("Alien", 1979, "Ridley Scott"),
        "third-man": ("The Third Man", 1949, "Carol Reed"),
    }
    catalogue = {
        "solaris-02": ("Solaris", 2002, "Soderbergh, Steven"),
        "dune-84": ("Dune", 1984, "Lynch, David"),
        "dune-21": ("Dune", 2021, "Villeneuve, Denis"),
        "heat": ("Heat", 1995, "Mann, Michael"),
        "crash-04": ("Crash", 2004, "Haggis, Paul"),
        "aliens": ("Aliens", 1986, "Cameron, James"),
        "third-man": ("Third Man, The", 1949, "Reed, Carol"),
    }
    assert linked_rows(watched, catalogue) == {(key, key) for key in watched.keys() & catalogue.keys()}
