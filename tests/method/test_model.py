import numpy as np
import pytest
import torch
from scipy import sparse

from kgalign import Settings
from kgalign.meaformer import loss
from kgalign.meaformer.model import MEAformer
from kgalign.meaformer.sparse import SparseMatrix
from kgalign.numerics import storage

from . import oracle

ENTITIES = 30
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA"))]


def random_inputs(seed):
    random = np.random.default_rng(seed)
    edges = random.random((ENTITIES, ENTITIES)) < 0.05
    edges[0] = edges[:, 0] = False  # a node with only its self-loop
    return {
        "graph": sparse.csr_array((edges | edges.T | np.eye(ENTITIES, dtype=bool)).astype(np.float32)),
        "relation": sparse.csr_array(random.poisson(0.3, (ENTITIES, 7)).astype(np.float32)),
        "image": random.standard_normal((ENTITIES, 5), np.float32),
    }


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("seed", "changes"),
    [(0, {}), (1, {"feed_forward": 0}), (2, {"attention_heads": 3, "graph_heads": 1}), (3, {"graph_layers": 3})],
)
def test_outputs_and_gradients_match_the_dense_oracle(seed, changes, device, monkeypatch):
    monkeypatch.setattr(loss, "TILE", 5)  # several tiles, the last one ragged
    monkeypatch.setattr(storage, "_BLOCK", 7)
    torch.manual_seed(seed)
    settings, inputs = Settings.of("paper", width=12, dropout=0.0, **changes), random_inputs(seed)
    model = MEAformer(inputs, settings)
    with torch.no_grad():  # ones and zeros would hide mistakes
        for weight in model.parameters():
            weight += 0.3 * torch.randn_like(weight)
    weights = {name: weight.detach().double().requires_grad_() for name, weight in model.named_parameters()}
    dense = {name: torch.tensor(sparse.csr_array(matrix).toarray()).double() for name, matrix in inputs.items()}
    order = torch.randperm(ENTITIES)
    pairs, replayed = order[:14].view(2, 7).T, order[14:17]

    model.to(device)
    tuned = model.loss(model(order[:17].to(device)), len(pairs))
    plain = oracle.loss(weights, dense, pairs, replayed.tolist(), settings)
    tuned.backward()
    plain.backward()

    def assert_close(found, wanted):
        torch.testing.assert_close(found.cpu().double(), wanted, rtol=1e-3, atol=1e-4)

    _, _, meta, embedding = oracle.forward(weights, dense, settings)
    assert_close(tuned, plain)
    assert_close(model.embed()[0], embedding)
    assert_close(model.embed()[1], meta)
    assert meta.std() > 0.01
    for name, weight in model.named_parameters():
        assert_close(weight.grad, weights[name].grad)


@pytest.mark.parametrize(("preset", "inputs"), [("paper", 1000), ("default", 7)])
def test_the_papers_relation_layer_starts_as_one_with_a_thousand_inputs(preset, inputs):
    weight = MEAformer(random_inputs(0), Settings.of(preset)).encoders["relation"].weight
    assert weight.abs().max().item() == pytest.approx(inputs**-0.5, rel=0.05)


def test_dropout_reaches_the_meta_weights():
    model, rows = MEAformer(random_inputs(0), Settings.of("paper", width=8)), torch.arange(ENTITIES)
    assert not torch.equal(model(rows).weights, model(rows).weights)
    assert torch.equal(model.eval()(rows).weights, model(rows).weights)


def test_sampled_rows_keep_short_ones_whole_and_favour_no_entry():
    torch.manual_seed(0)
    matrix = SparseMatrix(sparse.csr_array(np.array([[1] * 10, [0] * 10, [1, 1] + [0] * 8])))
    taken = matrix.take(torch.tensor([2, 1] + [0] * 2000), 4)
    assert taken.columns[:2].tolist() == [0, 1]
    assert (taken.columns[2:].view(2000, 4).diff() > 0).all()
    torch.testing.assert_close(taken.columns[2:].bincount() / 2000, torch.full((10,), 0.4), atol=0.04, rtol=0)


def test_a_fan_out_above_every_degree_changes_nothing_but_the_gradients_layout():
    model, gradients = MEAformer(random_inputs(0), Settings(width=8)), []
    for fan_out in (0, ENTITIES):
        model.zero_grad()
        model.loss(model(torch.arange(6), fan_out), 3).backward()
        gradients.append(model.encoders["graph"].x.grad)
    assert gradients[1].is_sparse
    torch.testing.assert_close(gradients[1].to_dense(), gradients[0])
