"""A pretrained model is loaded only where it could matter, and encodes only what is undecided."""

import random
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pytest

from kgalign import Settings, align, align_all
from kgalign.features import estimates, images, names
from kgalign.features.pretrained import models_kept, unit
from kgalign.progress import silent
from kgalign_adapters import load

from .test_features import drawing
from .worlds import found, turtle

TEXT_ONLY = Settings(without=("image",), device="cpu")
CHANCE = random.Random(0)
WORDS = ["".join(CHANCE.choice("bdfgklmnprst") + CHANCE.choice("aeiou") for _ in range(4)) for _ in range(400)]
ANIMALS = {"dog": "cane", "horse": "cavallo", "bird": "uccello", "cow": "mucca", "spider": "ragno", "sheep": "pecora"}


def graph_of(records, side):
    return turtle("\n".join(f":{side}{number} {record} ." for number, record in records.items()), side)


def linked(alignment):
    """The numbers of the records that are linked to their own counterparts."""
    ends = [(left.rpartition("/a")[2], right.rpartition("/b")[2]) for left, right in found(alignment)]
    return {int(left) for left, right in ends if left == right}


def person(number):
    return (
        f's:name "{WORDS[number % 20]} {WORDS[100 + number]}" ; s:birthDate "{1800 + number}-03-{number % 28 + 1:02}"'
    )


@pytest.fixture
def encoded(monkeypatch):
    """The texts that the name model is asked for."""
    texts, encode = [], names.encode_texts
    monkeypatch.setattr(names, "encode_texts", lambda own, *rest: texts.extend(own) or encode(own, *rest))
    return texts


def test_records_in_one_language_need_no_model_however_few_match(encoded):
    people = {number: person(number) for number in range(200)}
    left, right = (
        graph_of({n: people[n] for n in range(110)}, "a"),
        graph_of({n: people[n] for n in range(90, 200)}, "b"),
    )
    alignment = align(left, right, settings=TEXT_ONLY)
    assert linked(alignment) == set(range(90, 110))
    assert not encoded
    assert "name" not in alignment.modalities
    assert "The name model was not needed." in alignment.notes


@pytest.mark.parametrize("values", ["", " ; s:size 4"])
def test_translations_are_found_beside_many_equal_names(values, encoded):
    equal = [f"{WORDS[number]} {WORDS[100 + number]}" for number in range(40)]
    left, right = (
        graph_of({number: f's:name "{name}"{values}' for number, name in enumerate([*own, *equal])}, side)
        for own, side in ((ANIMALS.keys(), "a"), (ANIMALS.values(), "b"))
    )
    best = {link[:2] for link in align(left, right, settings=TEXT_ONLY).links(0.001)}
    assert sum((f"http://a.example/a{n}", f"http://b.example/b{n}") in best for n in range(len(ANIMALS))) >= 4
    assert {"dog", "cane"} <= set(encoded)


def test_a_named_model_and_the_paper_preset_encode_everything():
    assert Settings.of().defers("name")
    named = Settings.of(name_model=Settings.name_model)
    assert (named.defers("name"), named.defers("image")) == (False, True)
    assert not Settings(image_model="another").defers("image")
    assert not Settings.of("paper").defers("name")


def test_encode_all_encodes_what_is_not_needed(encoded):
    left, right = (graph_of({number: person(number) for number in range(5)}, side) for side in "ab")
    assert "name" not in align(left, right, settings=TEXT_ONLY).modalities
    assert "name" in align(left, right, settings=replace(TEXT_ONLY, encode_all=("name",))).modalities
    assert len(encoded) == 5


def test_estimates_are_near_the_models_vectors_whatever_the_cache_holds(example, encoded, monkeypatch, tmp_path):
    monkeypatch.setenv("KGALIGN_CACHE", str(tmp_path))
    monkeypatch.setattr(estimates, "EXAMPLES", 300)
    graph = load(example / "kg1.ttl")
    wanted = np.arange(len(graph)) % 10 == 0
    with models_kept():
        (first,) = names.name_vectors([graph], TEXT_ONLY, silent, wanted=[wanted])
        assert len(encoded) == 300
        (exact,) = names.name_vectors([graph], TEXT_ONLY, silent)
    (again,) = names.name_vectors([graph], TEXT_ONLY, silent, wanted=[wanted])
    np.testing.assert_array_equal(again.values, first.values)
    same = (first.values == exact.values).all(1)
    assert same[wanted[first.nodes]].all()
    guessed, true = (unit(side.values[~same] - exact.values.mean(0)) for side in (first, exact))
    assert len(guessed) > 100
    assert (guessed * true).sum(1).mean() > 0.5


def test_only_the_pictures_of_undecided_entities_are_encoded(monkeypatch, tmp_path):
    monkeypatch.setenv("KGALIGN_CACHE", str(tmp_path))
    monkeypatch.setattr("kgalign.resolve.undecided._PICTURED_LINKS", 5)
    files, encode = [], images._encode
    monkeypatch.setattr(images, "_encode", lambda *job: files.extend(job[-1]) or encode(*job))

    def run(unknown):
        records = {n: f"s:image <http://a.example/{n}> ; {'s:size 4' if n < unknown else person(n)}" for n in range(40)}

        def read(links):
            return [drawing((6 * int(link.rpartition("/")[2]), 90, 0)) for link in links]

        return align(*(replace(graph_of(records, side), read_images=read) for side in "ab"))

    assert "image" not in run(unknown=0).modalities
    assert not files
    assert "image" in run(unknown=3).modalities
    assert {drawing((6 * number, 90, 0)) for number in range(3)} <= set(files)
    assert len(files) == 3 + 5
    run(unknown=25)
    assert len(set(files)) == 40


def test_a_model_is_loaded_once_for_several_graphs(name_model, monkeypatch, tmp_path):
    monkeypatch.setenv("KGALIGN_CACHE", str(tmp_path))
    loads, loader = [], names._encoder.__wrapped__
    monkeypatch.setattr(names, "_encoder", lru_cache(1)(lambda model: loads.append(model) or loader(model)))
    graphs = [graph_of({0: f's:name "{name}"'}, side) for name, side in (("dog", "a"), ("cane", "b"), ("Hund", "c"))]
    align_all(graphs, settings=Settings(name_model=name_model))
    assert len(loads) == 1
    assert names._encoder.cache_info().currsize == 0


def test_links_by_edges_alone_do_not_make_the_model_needless(encoded):
    """The names are in two scripts, and five entities have no edges."""
    chance, cyrillic = random.Random(1), str.maketrans("bdfgklmnprstaeiou", "жцчшщхзйвэюяыьёъф")
    edges = ["".join(f":knows :{{0}}{other} ; " for other in chance.sample(range(95), 4)) for _ in range(95)] + [""] * 5
    left = graph_of({n: f'{edges[n].format("a")}s:name "{WORDS[n]}"' for n in range(100)}, "a")
    right = graph_of({n: f'{edges[n].format("b")}s:name "{WORDS[n].translate(cyrillic)}"' for n in range(100)}, "b")
    seeds = [(f"http://a.example/a{n}", f"http://b.example/b{n}") for n in range(20)]
    align(left, right, seeds=seeds, settings=TEXT_ONLY)
    assert WORDS[99] in encoded
