"""Everything that runs on a card, against the CPU. test_model.py does the same for MEAformer's gradients."""

import numpy as np
import pytest
import torch

from kgalign import Settings, align
from kgalign.features.images import picture_vectors
from kgalign.features.names import name_vectors
from kgalign.matching.prior import PRIOR
from kgalign.matching.scorer import Choices, Scorer
from kgalign.numerics.devices import batch_size, borrowed
from kgalign.numerics.neighbours import nearest_both_ways
from kgalign.progress import silent
from kgalign_adapters import load

from .worlds import QUICK, found, gold, invent, quick, tell

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA")
CUDA = torch.device("cuda")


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
    with borrowed(CUDA):
        on_card = nearest_both_ways(left.cuda(), right.cuda(), 5)
    assert torch.backends.cuda.matmul.fp32_precision == before
    for cpu, cuda in zip(nearest_both_ways(left, right, 5), on_card, strict=True):
        torch.testing.assert_close(cuda.scores.cpu(), cpu.scores, atol=2e-3, rtol=0)


def test_scorers_agree(on_both):
    features, chooser = torch.randn(400, 3), torch.arange(100).repeat_interleave(4)
    choices = Choices(features, torch.zeros(400), chooser, torch.arange(400) % 4 == 0, torch.ones(100))
    features[choices.right] += 1

    def scores(device):
        torch.manual_seed(0)
        scorer = Scorer(["a", "b", "c"], PRIOR, linear=False).to(device)
        with borrowed(CUDA):
            scorer.fit(Choices(*(part.to(device) for part in choices)), 40, 0.03)
        return scorer(features.to(device)).detach().cpu()

    torch.testing.assert_close(*on_both(scores), atol=0.1, rtol=0)


def test_batches_fit_the_card():
    _, total = torch.cuda.mem_get_info()
    assert batch_size(CUDA, 16, total) == 1
    assert batch_size(CUDA, 16, 1024) > 16


def test_links_agree(pair, on_both):
    cpu, cuda = on_both(lambda device: found(align(*pair, settings=quick(device=device))))
    assert len(cpu ^ cuda) <= 2


def test_links_agree_on_every_modality(countries, name_model, on_both):
    cpu, cuda = on_both(
        lambda device: found(align(*countries, settings=Settings(name_model=name_model, device=device)))
    )
    assert len(cpu ^ cuda) <= 0.03 * len(cpu)


def test_the_paper_preset_learns_as_much(pair, on_both):
    def right_first(device):
        schedule = {"epochs": 30, "min_steps": 0, "learning_rate": 1e-2, "batch_size": 40, "device": device}
        alignment = align(*pair, seeds=gold(range(80)), settings=Settings.of("paper", **QUICK | schedule))
        return len({link[:2] for link in alignment.links(0)} & gold(range(80, 150)))

    cpu, cuda = on_both(right_first)
    assert cuda >= cpu - 7
