import gc
import random
from dataclasses import replace

import numpy as np
import psutil
import pytest
import torch

from kgalign import InputError, Settings, align
from kgalign.evaluation import evaluate, score_links
from kgalign.evidence.source import Remembered
from kgalign.numerics import neighbours, storage
from kgalign.scoring import adaptation

from .worlds import QUICK, found, gold, invent, iri, only, quick, tell

WORLD = invent(0)
EVERYONE = gold(range(150))


def scores(alignment, wanted=EVERYONE):
    return score_links(found(alignment), wanted, complete=True)


@pytest.fixture(scope="module")
def pair():
    return tell(WORLD, "a"), tell(WORLD, "b")


@pytest.fixture(scope="module")
def unseeded(pair):
    return align(*pair, settings=quick())


def test_aligns_without_seeds_and_trains_meaformer(unseeded):
    assert scores(unseeded).precision == 1
    assert scores(unseeded).recall > 0.95
    assert unseeded.modalities == ("graph", "relation", "attribute")
    np.testing.assert_allclose(unseeded.modality_weights.sum(1), 1, rtol=1e-5)


def test_learns_which_predicates_correspond(unseeded):
    learned = {(each.left[0].split("#")[1], each.right[0].split("#")[1]) for each in unseeded.correspondences}
    assert learned == {(f"a{name}", f"b{name}") for name in ("motto", "born", "knows", "likes")}


def test_the_same_random_seed_gives_the_same_result_and_leaves_torch_alone(pair, unseeded):
    torch.manual_seed(123)
    before = torch.get_rng_state()
    again = align(*pair, settings=quick())
    assert np.array_equal(again.candidates.confidence, unseeded.candidates.confidence)
    assert again.links() == unseeded.links()
    assert torch.equal(before, torch.get_rng_state())


def test_swapping_the_graphs_gives_the_same_links(pair, unseeded):
    swapped = align(*pair[::-1], settings=quick())
    assert len({link[::-1] for link in found(swapped)} ^ found(unseeded)) <= 2


def test_structure_alone_spreads_from_a_few_seeds(pair):
    seeds = gold(range(25))
    alignment = align(*pair, seeds=seeds, settings=quick(without=["name", "image", "value"]))
    assert seeds <= found(alignment)
    assert scores(alignment).f1 > 0.9


def test_structure_alone_without_seeds_finds_nothing_and_says_why(pair):
    alignment = align(*pair, settings=quick(without=["name", "image", "value"]))
    assert not alignment.links()
    assert "no seeds" in alignment.basis


@pytest.mark.parametrize("seed", range(3))
def test_graphs_about_different_things_get_no_links(seed):
    world = invent(seed, 400)
    alignment = align(tell(only(world, range(200)), "a"), tell(only(world, range(200, 400)), "b"), settings=quick())
    assert not alignment.links()
    assert len(np.unique(alignment.candidates.pairs[:, 0])) > 150


def test_entities_without_a_partner_stay_alone():
    world = invent(1, 400)
    alignment = align(tell(only(world, range(230)), "a"), tell(only(world, range(170, 400)), "b"), settings=quick())
    assert scores(alignment, gold(range(170, 230))).precision > 0.95
    assert scores(alignment, gold(range(170, 230))).recall > 0.8


def test_a_tiny_graph_without_edges_is_found_in_a_large_one():
    world = invent(2, 600)
    values = [fact for fact in only(world, range(6)) if isinstance(fact[2], str)]
    alignment = align(tell(values, "a", keep=1), tell(world, "b", keep=1), settings=quick())
    assert found(alignment) == gold(range(6))
    assert any("graph modality is dropped" in note for note in alignment.notes)


@pytest.mark.parametrize("pattern", ["{}", "row-{:04}"])
def test_row_numbers_are_no_evidence(pattern):
    def numbered(facts, side):
        rows = random.Random(side).sample(range(1, 151), 150)
        return tell([*facts, *((entity, "row", pattern.format(row)) for entity, row in enumerate(rows))], side, keep=1)

    assert found(align(numbered(WORLD, "a"), numbered(WORLD, "b"), settings=quick())) == EVERYONE
    assert not align(numbered(WORLD, "a"), numbered(invent(7), "b"), settings=quick()).links()


def test_a_key_that_disagrees_outweighs_equal_text():
    def books(side, last):
        codes = [9780000000000 + random.Random(entity).randrange(10**9) for entity in range(149)]
        keys = [(entity, "isbn", str(code)) for entity, code in enumerate([*codes, last])]
        return tell([*(fact for fact in WORLD if fact[1] == "motto"), *keys], side, keep=1)

    assert found(align(books("a", 9781234567897), books("b", 9781234567903), settings=quick())) == gold(range(149))


def test_wrong_seeds_are_doubted_and_do_not_spread(pair):
    wrong = {(iri("a", 0), iri("b", 1)), (iri("a", 1), iri("b", 0))}
    alignment = align(*pair, seeds=gold(range(2, 40)) | wrong, settings=quick())
    assert {(pair[0].nodes[left], pair[1].nodes[right]) for left, right in alignment.doubted} == wrong
    assert found(alignment) - EVERYONE == wrong


def test_many_wrong_seeds_are_set_aside(pair):
    wrong = {(iri("a", entity), iri("b", entity + 100)) for entity in range(12)}
    alignment = align(*pair, seeds=gold(range(12, 90)) | wrong, settings=quick())
    assert len(alignment.doubted) == 12
    assert gold(range(12)) <= found(alignment) <= EVERYONE


def test_forbidden_pairs_are_not_linked(pair, unseeded):
    forbidden = set(sorted(found(unseeded))[:5])
    assert not forbidden & found(align(*pair, forbidden=forbidden, settings=quick()))


def test_one_duplicate_is_linked_and_all_with_many():
    copies = [(entity + 1000, relation, value) for entity, relation, value in WORLD if entity < 15]
    left, right = tell(WORLD + copies, "a", keep=1), tell(WORLD, "b")
    one, many = (align(left, right, settings=quick(many=many)) for many in (False, True))
    extra = {(iri("a", entity + 1000), iri("b", entity)) for entity in range(15)}
    assert len(one.duplicate_groups()[0]) == 15
    assert sorted(link.right for link in one) == sorted(right for _, right in EVERYONE)
    assert found(many) == EVERYONE | extra


@pytest.mark.parametrize("changes", [{}, {"iterative": True, "probation": 2}, {"replay": True, "accumulation": 2}])
def test_the_paper_preset_learns_from_seeds(pair, changes):
    schedule = {"epochs": 30, "min_steps": 0, "learning_rate": 1e-2, "batch_size": 40, "patience": 0}
    alignment = align(*pair, seeds=gold(range(80)), settings=Settings.of("paper", **QUICK | schedule | changes))
    assert evaluate(alignment, EVERYONE).among_test.hits_at_1 > 0.5
    for left in np.unique(alignment.candidates.pairs[:, 0]):
        assert (np.diff(alignment.candidates.features["CSLS"][alignment.candidates.pairs[:, 0] == left]) <= 0).all()


def test_the_paper_preset_finds_its_own_seeds(pair):
    schedule = {"epochs": 30, "learning_rate": 1e-2, "found_seeds": 100, "seed_from": "value"}
    alignment = align(*pair, settings=Settings.of("paper", **QUICK | schedule))
    assert not len(alignment.seeds)
    assert evaluate(alignment, EVERYONE).among_test.hits_at_1 > 0.7


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("seed", range(12))
def test_any_tiny_pair_gives_valid_probabilities(seed, preset):
    chance = random.Random(seed)
    world = invent(seed, chance.randint(2, 6))
    left, right = (tell([world[0], *chance.sample(world, chance.randint(0, 8))], side, keep=1) for side in "ab")
    without = ["name", "image", *chance.sample(["value", "attribute", "relation", "graph"], chance.randint(0, 4))]
    settings = Settings.of(preset, **QUICK | {"without": without, "min_steps": 2, "iterative": seed % 3 == 0})
    candidates = align(left, right, seeds=gold([0]) if seed % 2 else None, settings=settings).candidates
    assert (candidates.confidence >= 0).all()
    assert (np.bincount(candidates.pairs[:, 0], candidates.confidence) <= 1 + 1e-6).all()


def test_seeds_from_a_modality_that_is_missing_are_refused(pair):
    with pytest.raises(InputError, match="images"):
        align(*pair, settings=quick(without=["name"], seed_from="image"))


def test_the_ways_of_large_jobs_find_the_same_links(pair, unseeded, monkeypatch, tmp_path):
    monkeypatch.setenv("KGALIGN_CACHE", str(tmp_path))
    monkeypatch.setattr(neighbours, "EXACT_UP_TO", 0)
    monkeypatch.setattr(storage, "MAPPED_BYTES", 1)
    monkeypatch.setattr(adaptation, "_BLOCK", 100)
    large = align(*pair, settings=quick(device="cpu"))
    if psutil.LINUX:  # the result's embeddings lie in a file
        assert any(mapped.path.startswith(str(tmp_path)) for mapped in psutil.Process().memory_maps())
    assert len(found(large) ^ found(unseeded)) <= 1


def test_a_hub_with_more_relations_than_are_paired_does_no_harm():
    spokes = [(entity % 149 + 1, f"spoke{entity}", 0) for entity in range(400)]
    alignment = align(tell(WORLD + spokes, "a"), tell(WORLD + spokes, "b"), settings=quick())
    assert scores(alignment).precision == 1
    assert scores(alignment).recall > 0.95


def test_a_job_that_cannot_fit_is_refused_with_the_estimate(pair):
    with pytest.raises(InputError, match=r"150 and 150 nodes takes about 0\.\d GB of memory, and there are 0\.1 GB"):
        align(*pair, settings=quick(memory_limit=0.1), progress=None)
    edges = np.broadcast_to(np.int64(0), (10**11, 3))
    with pytest.raises(InputError, match="Use a larger machine"):
        align(replace(pair[0], edges=edges), pair[1], settings=quick(), progress=None)


def test_logs_its_rounds_and_notes_and_prints_nothing(pair, caplog, capsys):
    with caplog.at_level("DEBUG", "kgalign"):
        alignment = align(*pair, settings=quick())
    assert alignment.notes == [record.message for record in caplog.records if record.levelname == "INFO"] != []
    assert caplog.messages[0].startswith("A round scored")
    assert capsys.readouterr() == ("", "")


def test_what_the_sources_remember_is_freed_without_a_garbage_collection(pair):
    gc.collect()
    gc.disable()
    try:
        align(*pair, settings=quick())
        assert not [each for each in gc.get_objects() if type(each) is Remembered]
    finally:
        gc.enable()
