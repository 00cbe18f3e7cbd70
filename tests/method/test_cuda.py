"""Everything that runs on a card, against the CPU. test_model.py does the same for MEAformer's gradients."""

import numpy as np
import pytest
import torch

from kgalign import InputError, Settings, align
from kgalign.features.images import picture_vectors
from kgalign.features.names import name_vectors
from kgalign.numerics.dense import dot_products, times
from kgalign.numerics.devices import batch_size, choose_device, running_on
from kgalign.numerics.neighbours import nearest_both_ways
from kgalign.numerics.pairs import Pairs
from kgalign.numerics.spreading import on_threads
from kgalign.progress import silent
from kgalign.scoring.adaptation import Adapted
from kgalign.scoring.choices import ChoiceSets
from kgalign.scoring.scorer import Scorer
from kgalign_adapters import load

from .worlds import QUICK, found, gold, invent, quick, tell

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA")
CUDA = torch.device("cuda")


@pytest.fixture(scope="module")
def name_model():
    return "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def pair():
    return tell(invent(0), "a"), tell(invent(0), "b")


@pytest.fixture(scope="module")
def countries(example):
    return load(example / "kg1.ttl"), load(example / "kg2.ttl")


@pytest.fixture
def on_both(tmp_path, monkeypatch):
    """Calls a function for each device, each with a cache of its own."""

    def results(function):
        for device in ("cpu", "cuda"):
            monkeypatch.setenv("KGALIGN_CACHE", str(tmp_path / device))
            yield function(device)

    return results


def test_names_agree(countries, name_model, on_both):
    cpu, cuda = on_both(lambda device: name_vectors(countries, Settings(name_model=name_model, device=device), silent))
    assert np.quantile((cpu[0].values * cuda[0].values).sum(1), 0.01) > 0.98


def test_pictures_agree(countries, on_both):
    cpu, cuda = on_both(lambda device: picture_vectors(countries, Settings(device=device), silent)[0].content)
    assert np.quantile((cpu.values * cuda.values).sum(1), 0.01) > 0.98


def test_neighbours_agree_and_precision_is_handed_back():
    left, right = torch.nn.functional.normalize(torch.randn(2, 5000, 64), dim=2)
    before = torch.backends.cuda.matmul.fp32_precision
    with running_on(CUDA):
        on_card = nearest_both_ways(left.cuda(), right.cuda(), 5)
    assert torch.backends.cuda.matmul.fp32_precision == before
    for cpu, cuda in zip(nearest_both_ways(left, right, 5), on_card, strict=True):
        torch.testing.assert_close(cuda.scores.cpu(), cpu.scores, atol=2e-3, rtol=0)


def test_scorers_agree(on_both):
    features, chooser = torch.randn(400, 3), torch.arange(100).repeat_interleave(4)
    choices = ChoiceSets(features, torch.zeros(400), chooser, torch.arange(400) % 4 == 0, torch.ones(100))
    features[choices.right] += 1

    def scores(device):
        torch.manual_seed(0)
        columns = np.arange(3)
        with running_on(CUDA):
            correction = Adapted(Scorer.load().to(device)).fitted(choices, columns).correction
        with_score = torch.cat([features, torch.zeros(400, 1)], 1).to(device)
        return correction(with_score, torch.from_numpy(columns).to(device)).detach().cpu()

    torch.testing.assert_close(*on_both(scores), atol=0.1, rtol=0)


def test_batches_fit_the_card():
    _, total = torch.cuda.mem_get_info()
    assert batch_size(CUDA, 16, total) == 1
    assert batch_size(CUDA, 16, 1024) > 16


@pytest.mark.parametrize("count", [0, 1, 200])
def test_sparse_products_agree(count):
    left, right = torch.randn(2, 50, 16)
    pairs = Pairs.union([np.random.default_rng(0).integers(50, size=(count, 2))], (50, 50))
    on_card = dot_products(left.cuda(), right.cuda(), pairs)
    np.testing.assert_allclose(on_card, (left @ right.T).numpy()[pairs.left, pairs.right], atol=1e-4)
    matrix = pairs.pattern.astype(np.float32)
    np.testing.assert_allclose(times(matrix, right.cuda()).cpu(), matrix @ right.numpy(), atol=1e-4)


def test_threads_work_on_the_callers_card():
    last = torch.device("cuda", torch.cuda.device_count() - 1)
    with torch.cuda.device(last):
        assert {choose_device("auto"), *on_threads(choose_device, ["auto"] * 8)} == {last}


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_run_leaves_the_cards_random_numbers_alone(pair, device):
    before = torch.cuda.get_rng_state()
    align(*pair, settings=quick(device=device))
    assert torch.equal(torch.cuda.get_rng_state(), before)


def test_running_out_of_memory_is_told_plainly():
    _, total = torch.cuda.mem_get_info()
    with pytest.raises(InputError, match="The GPU ran out of memory"), running_on(CUDA):
        torch.empty(2 * total, dtype=torch.uint8, device=CUDA)


def test_the_memory_check_counts_what_is_free(pair):
    free, _ = torch.cuda.mem_get_info()
    taken = torch.empty(free - 2**30, dtype=torch.uint8, device=CUDA)
    with pytest.raises(InputError, match="GB free"):
        align(*pair, settings=quick(device="cuda", width=2**20, memory_limit=1000))
    del taken
    torch.cuda.empty_cache()


def test_links_agree(pair, on_both):
    cpu, cuda = on_both(lambda device: found(align(*pair, settings=quick(device=device))))
    assert len(cpu ^ cuda) <= 2


def test_links_agree_on_every_modality(countries, name_model, on_both):
    models = {"name_model": name_model, "image_model": Settings.image_model}
    cpu, cuda = on_both(lambda device: found(align(*countries, settings=Settings.of(**models, device=device))))
    assert len(cpu ^ cuda) <= 0.03 * len(cpu)


def test_the_paper_preset_learns_as_much(pair, on_both):
    def right_first(device):
        schedule = {"epochs": 30, "min_steps": 0, "learning_rate": 1e-2, "batch_size": 40, "device": device}
        alignment = align(*pair, seeds=gold(range(80)), settings=Settings.of("paper", **QUICK | schedule))
        return len({link[:2] for link in alignment.links(0)} & gold(range(80, 150)))

    cpu, cuda = on_both(right_first)
    assert cuda >= cpu - 7
