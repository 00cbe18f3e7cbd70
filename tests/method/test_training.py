from copy import deepcopy
from dataclasses import replace

import pytest
import torch

from kgalign import InputError, Settings, align
from kgalign.checkpoints import NoCheckpoints
from kgalign.known import resolve
from kgalign.meaformer.adam import Adam
from kgalign.meaformer.model import MEAformer
from kgalign.meaformer.probation import Probation
from kgalign.meaformer.replay import HardNegatives
from kgalign.meaformer.training import TrainingData, held_out_mrr, schedule, train
from kgalign.progress import silent

from .test_model import random_inputs
from .worlds import gold, invent, iri, quick, tell

PAIRS = torch.arange(30).view(2, 15).T
DATA = TrainingData(PAIRS[:8], PAIRS[8:12], *PAIRS.T.contiguous(), epochs=12)


def trained(checkpoints=None, **changes):
    torch.manual_seed(0)
    settings = Settings.of("paper", **{"width": 8, "epochs": 12, "batch_size": 4, "learning_rate": 0.01} | changes)
    model = MEAformer(random_inputs(0), settings)
    data = replace(DATA, epochs=settings.epochs, held_out=DATA.held_out if settings.patience else PAIRS[:0])
    notes = list(
        train(model, data, settings, stage="Test", progress=silent, checkpoints=checkpoints or NoCheckpoints())
    )
    return model, notes


def at_angles(*degrees):
    radians = torch.tensor(degrees).deg2rad()
    return torch.stack([radians.cos(), radians.sin()], 1)


def test_the_rate_warms_up_and_then_follows_a_cosine():
    assert [schedule(fraction, 0.2) for fraction in (0.1, 0.2, 0.6, 1)] == pytest.approx([0.5, 1, 0.5, 0])


@pytest.mark.parametrize("sparse", [False, True])
def test_adam_follows_torch_and_spares_rows_without_a_sparse_gradient(sparse):
    torch.manual_seed(0)
    start, rows = torch.randn(6, 3), torch.tensor([4, 1, 1])
    ours, theirs = torch.nn.Parameter(start.clone()), torch.nn.Parameter(start.clone())
    adam, reference = Adam([ours], weight_decay=0.1), torch.optim.AdamW([theirs], lr=0.05, weight_decay=0.1)
    for scale in (1, 10, 0.01):
        for weight, kind in ((ours, sparse), (theirs, False)):
            (scale * torch.nn.functional.embedding(rows, weight, sparse=kind).square().sum()).backward()
        adam.step(0.05, clip_norm=1)
        torch.nn.utils.clip_grad_norm_([theirs], 1)
        reference.step()
        reference.zero_grad()
    torch.testing.assert_close(ours[rows], theirs[rows])
    torch.testing.assert_close(ours[0], (start if sparse else theirs)[0])


def test_early_stopping_keeps_the_best_weights():
    model, (note,) = trained(epochs=500, patience=3, check_every=1)
    assert int(note.split()[1]) < 500
    assert f"MRR of {held_out_mrr(model.embed()[0], DATA.held_out, DATA.rights):.3f}" in note


def test_the_paper_preset_ends_on_all_seeds():
    left, right = (tell(invent(0, 40), side, keep=1) for side in "ab")
    settings = quick(preset="paper", epochs=4, min_steps=0, iterative=True)
    assert [
        note for note in align(left, right, seeds=gold(range(20)), settings=settings).notes if "epochs" in note
    ] == [
        "Training MEAformer: 2 epochs on 18 pairs.",
        "Training on all seeds: 2 epochs on 20 pairs.",
        "Training on all seeds iteratively: 4 epochs on 20 pairs.",
    ]


def test_accumulation_takes_fewer_steps():
    class Counting(NoCheckpoints):
        def offer(self, stage, state):
            self.steps = state()["moments 0/step"].item()

    plain, accumulating = Counting(), Counting()
    trained(plain)
    trained(accumulating, accumulation=2)
    assert (plain.steps, accumulating.steps) == (24, 12)


@pytest.mark.parametrize(("stop_after", "patience"), [(7, 0), (19, 0), (7, 50)])
@pytest.mark.parametrize("fan_out", [0, 2])
def test_training_resumes_exactly(stop_after, patience, fan_out):
    class Interrupting(dict):
        offers = 0
        load = dict.get

        def offer(self, stage, state):
            self[stage], self.offers = deepcopy(state()), self.offers + 1
            if self.offers == stop_after:
                raise KeyboardInterrupt

    options = {"iterative": True, "replay": True, "probation": 1, "check_every": 2, "fan_out": fan_out}
    options["patience"], checkpoints = patience, Interrupting(unused=None)
    with pytest.raises(KeyboardInterrupt):
        trained(checkpoints, **options)
    torch.testing.assert_close(trained(checkpoints, **options)[0].state_dict(), trained(**options)[0].state_dict())
    assert checkpoints.offers == (12 if patience else 24)


def test_probation_needs_an_unbroken_streak_and_a_better_pair_replaces_a_promoted_one():
    probation = Probation(torch.tensor([0, 1]), torch.tensor([2]), rounds=2)
    first, second = at_angles(0.0, 50, 10), at_angles(0.0, 50, 40)
    promoted = []
    for embedding in (first, second, first, first, second, second):
        probation.review(embedding)
        promoted.append(probation.pairs.tolist())
    assert promoted == [[], [], [], [[0, 2]], [[0, 2]], [[1, 2]]]


def test_replay_brings_in_the_nearest_wrong_entities():
    negatives = HardNegatives(5, torch.device("cpu"))
    negatives.update(torch.tensor([[0, 1]]), torch.arange(5), at_angles(0.0, 10, -30, 35, 180))
    assert negatives.extras(torch.tensor([0, 1])).tolist() == [2, 3]
    assert negatives.extras(torch.tensor([0, 1, 2])).tolist() == [3]


def test_seeds_are_taken_either_way_round_and_faults_are_counted():
    left, right = (tell(invent(0, 9), side, keep=1) for side in "ab")
    seeds = [(iri("b", 0), iri("a", 0)), (iri("a", 1), iri("b", 1)), (iri("a", 1), iri("b", 2)), ("urn:x", "urn:y")]
    known = resolve(left, right, seeds, ())
    assert known.seeds.tolist() == [[left.index[iri("a", 0)], right.index[iri("b", 0)]]]
    assert known.notes[0].startswith("1 of 4 seeds name an unknown entity")
    assert known.notes[1].startswith("2 seeds give an entity several partners")
    with pytest.raises(InputError, match="No seed joins"):
        resolve(left, right, [("urn:x", "urn:y")], ())


def test_all_faults_of_the_settings_are_told_together():
    with pytest.raises(InputError, match=r"threshold must be a number from 0 to 1.*epochs must be a whole number"):
        Settings(threshold=2, epochs=1.5)
    with pytest.raises(InputError, match="did you mean epochs"):
        Settings.of("paper", epoch=3)
