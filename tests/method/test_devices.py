"""What can be checked of GPUs and other systems without having one. test_cuda.py needs a real card."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from kgalign import InputError, Settings, align
from kgalign.features import pretrained
from kgalign.graph import Vectors
from kgalign.numerics import neighbours
from kgalign.numerics.devices import running_on, seed_torch

from .test_pretrained import NAME_MODEL, names, picture
from .worlds import found, gold, invent, quick, tell

SIZE = 60
RUNS = {
    "default": {},
    "paper": {"preset": "paper", "learning_rate": 1e-2, "iterative": True, "replay": True, "probation": 1},
}
CPU = torch.device("cpu")


def pictured(side):
    """A graph whose entities have image vectors that agree across the sides."""
    graph = tell(invent(0, SIZE), side, keep=1)
    order = [graph.index[pair[side == "b"]] for pair in sorted(gold(range(SIZE)))]
    values = np.random.default_rng(0).standard_normal((SIZE, 8), np.float32)
    return replace(graph, vectors={"image": Vectors(np.sort(order), values[np.argsort(order)])})


def links(run):
    settings = quick(without=["name"], **RUNS[run])
    alignment = align(pictured("a"), pictured("b"), seeds=gold(range(20)), settings=settings)
    return [link[:2] for link in alignment.links(0)]


def encoded():
    """The vectors of a name and of a picture."""
    return [names(NAME_MODEL)[0].tolist(), picture(Settings().image_model)[0].tolist()]


def assert_alike(vectors, others):
    for vector, other in zip(vectors, others, strict=True):
        assert 0.98 < np.dot(vector, other) < 1.02


def test_both_presets_and_both_encoders_keep_to_one_device(tmp_path):
    command = [sys.executable, "-m", "tests.method.second_device"]
    environment = os.environ | {"KGALIGN_CACHE": str(tmp_path)}
    runs, vectors = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[2], env=environment))
    assert_alike(vectors, encoded())
    for run, pairs in runs.items():
        assert len(set(map(tuple, pairs)) & gold(range(20, SIZE))) >= 36, run


def test_the_encoders_work_in_a_cards_precision(monkeypatch):
    usual = encoded()
    monkeypatch.setattr(pretrained, "_precision", lambda *_: "bfloat16")
    halved = encoded()
    assert_alike(halved, usual)
    assert all(vector != other for vector, other in zip(halved, usual, strict=True))


@pytest.mark.skipif(torch.cuda.is_available(), reason="the card works")
def test_a_card_that_cannot_compute_is_passed_over_with_a_note(monkeypatch):
    graphs = pictured("a"), pictured("b")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    alignment = align(*graphs, settings=quick())
    assert len(found(alignment) & gold(range(SIZE))) > 50
    assert any(note.startswith("The CPU was used, as torch cannot compute on the GPU (") for note in alignment.notes)
    with pytest.raises(InputError, match="cuda was asked for, but torch cannot compute on the GPU"):
        align(*graphs, settings=quick(device="cuda"))


def test_a_cpu_run_leaves_the_cards_settings_alone(monkeypatch):
    monkeypatch.setattr(torch.cuda, "manual_seed_all", lambda _: pytest.fail("every card was seeded"))
    before = torch.backends.cuda.matmul.fp32_precision
    with running_on(CPU):
        seed_torch(CPU, 1)
        assert torch.backends.cuda.matmul.fp32_precision == before


def test_macos_searches_without_faiss(monkeypatch):
    left, right = torch.randn(2, 50, 4)
    monkeypatch.setattr(neighbours, "EXACT_UP_TO", 0)
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setitem(sys.modules, "faiss", None)
    monkeypatch.setitem(sys.modules, "kgalign.numerics.approximate", None)
    assert torch.equal(neighbours.nearest(left, right, 3).indices, (left @ right.T).topk(3).indices)
