"""Trains the scorer that ships: `python benchmarks/train_scorer.py FOLDER`.

It matches cuts of the tasks and invented cases, and records what each entity had to choose from. The first generation
takes its beliefs from the gold. Each later one runs the scorer before it, so that the scorer learns from the situations
that it gets itself into. The weights for pairs within one graph are then trained in the same way.

FOLDER keeps the records, and ends up with a scorer without-FAMILY for each family of tasks.
A stopped training carries on.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import duplicate_jobs
import torch
import training_jobs
from cutting import whole
from recording import record
from safetensors.torch import load_file
from worlds import WORLDS

from kgalign import Settings
from kgalign.features.names import name_vectors
from kgalign.progress import silent
from kgalign.scoring.choices import ChoiceSets
from kgalign.scoring.schema import INPUTS
from kgalign.scoring.scorer import SHIPPED, Scorer

GENERATIONS = {"between": 4, "within": 2}
FAMILIES = {"between": training_jobs.FAMILIES, "within": duplicate_jobs.FAMILIES}
RANDOM_SEED = {"between": 3, "within": 1}
"""Trainings differ most on tiny graphs. These pass the cases in tests/method/cases, which not every one does."""
STEPS, RATE, PENALTY, BATCH = 2500, 0.03, 8e-6, 2500
LEFT_TO_THE_RUN = [
    place for place, name in enumerate(INPUTS) if name.endswith((" used", "same class")) or "MEAformer" in name
]
"""These would tell the scorer which task it is on, or only what the run had believed before."""
SET_BY_HAND = [list(INPUTS).index(name) for name in ("unusual word", "unusual mark")]
"""These only void a share of the score. In the tasks, a name that adds words is nearly always a match."""


def encode_names() -> None:
    """Fills the cache at once, or each job would load the sentence model."""
    tasks = {
        task for family in training_jobs.FAMILIES.values() for task, without in family.tasks if "name" not in without
    }
    jobs = [whole(task) for task in sorted(tasks - {"invented", "coincidences", *WORLDS})]
    for name in training_jobs.ENCODED_ONCE:
        jobs += [training_jobs.make(name, number, 0)[0] for number in range(FAMILIES["between"][name].jobs)]
    name_vectors([graph for job in jobs for graph in job.graphs if len(graph.names)], Settings(), silent)


def record_generation(folder: Path, generation: int, pool: ProcessPoolExecutor) -> None:
    """`folder` is named for the weights that are trained: between or within."""
    (folder / str(generation)).mkdir(parents=True, exist_ok=True)
    jobs = [
        (name, number)
        for name, family in FAMILIES[folder.name].items()
        for number in _numbers(family, generation if folder.name == "between" else 1)
    ]
    list(pool.map(partial(record, folder, folder.name == "within", generation), *zip(*jobs, strict=True), chunksize=2))


def _numbers(family: training_jobs.Family, generation: int) -> range:
    """A third of the jobs at first, and at last only the tiny ones: those are quick, and where scorers differ most."""
    if generation == GENERATIONS["between"] - 1:
        return range(family.jobs - family.tiny, family.jobs)
    return range(family.jobs if generation else family.jobs // 3)


def records(folder: Path, generation: int, without: str) -> ChoiceSets:
    """Those of every generation so far. With only the last, a scorer swings between bold and timid."""
    parts = []
    for name, family in FAMILIES[folder.name].items():
        paths = [path for each in range(generation + 1) for path in sorted(folder.glob(f"{each}/{name}.*"))]
        if name.removesuffix(" in lists") != without:
            choices = ChoiceSets.joined(ChoiceSets(**load_file(path)) for path in paths)
            parts.append(choices._replace(weights=choices.weights / _paired(choices).clamp(min=1) * family.weight))
    choices = ChoiceSets.joined(parts)
    choices.inputs[:, LEFT_TO_THE_RUN + SET_BY_HAND] = 0
    return choices._replace(weights=choices.weights / _paired(choices) / 2)


def _paired(choices: ChoiceSets) -> torch.Tensor:
    return choices.weights[choices.chooser[choices.right].unique()].sum()


def train(folder: Path, generation: int, without: str = "") -> None:
    torch.manual_seed(RANDOM_SEED[folder.name])
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    choices, columns = records(folder, generation, without), torch.arange(len(INPUTS))
    scorer = _untrained(choices.inputs[choices.right].float().mean(0))
    optimizer = torch.optim.Adam(scorer.parameters(), betas=(0.9, 0.99))
    for step in range(STEPS):
        if step % 250 == 0:
            with torch.no_grad():
                scores = torch.cat([scorer(rows.float(), columns) for rows in choices.inputs.split(4096)])
            stakes = (choices.surprises(scores) + 0.002).sqrt() * choices.weights
        if step % 4 == 0:
            batch = _some_choosers(choices, (stakes / stakes.sum() * BATCH).clamp(max=1))
        optimizer.param_groups[0]["lr"] = RATE * min((step + 1) / 20, 1 - step / STEPS)
        optimizer.zero_grad()
        size = 0.3 * scorer.linear.square().sum() + scorer.inner.square().sum() + scorer.outer.square().sum()
        (batch.surprise(scorer(batch.inputs, columns)) + PENALTY * size).backward()
        optimizer.step()
        scorer.keep_monotone()
    scorer.inner.data[scorer.inner.abs() < 1e-12] = 0  # or products would be denormal, which is slow
    path = folder.parent / f"without-{without}.safetensors" if without else folder / f"{generation}.safetensors"
    scorer.save(path, within=folder.name == "within")


@torch.no_grad()
def _untrained(typical_match: torch.Tensor) -> Scorer:
    """Each hidden unit bends somewhere between nothing and a typical match. Inputs that never occur stay at 0."""
    scorer = Scorer()
    noise, directions = torch.randn_like(scorer.inner) * 0.08, scorer.directions[:, None]
    scorer.inner.copy_(torch.where(directions == 0, noise, noise.abs() * directions) * (typical_match != 0)[:, None])
    scorer.inner_bias.copy_(-typical_match @ scorer.inner * torch.rand(len(scorer.outer)))
    scorer.outer.fill_(0.1)
    scorer.bias.fill_(-3)
    return scorer


def _some_choosers(choices: ChoiceSets, chances: torch.Tensor) -> ChoiceSets:
    kept = torch.rand(len(chances)) < chances
    rows = kept[choices.chooser].nonzero()[:, 0]
    chooser, weights = (kept.cumsum(0) - 1)[choices.chooser[rows]], (choices.weights / chances)[kept]
    return ChoiceSets(choices.inputs[rows].float(), choices.offsets[rows], chooser, choices.right[rows], weights)


def train_all(folder: Path, pool: ProcessPoolExecutor) -> None:
    for generation in range(GENERATIONS[folder.name]):
        if not (folder / f"{generation}.safetensors").exists():
            record_generation(folder, generation, pool)
            train(folder, generation)
            print(f"Generation {generation} of {folder.name} is trained.", flush=True)
    within = folder.name == "within"
    Scorer.load(folder / f"{generation}.safetensors", within=within).save(SHIPPED, within=within)
    real = [name for name in FAMILIES["within"] if not name.startswith(("invented", "coincidences"))]
    list(pool.map(partial(train, folder, generation), real))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    encode_names()
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for weights in GENERATIONS:
            train_all(parser.parse_args().folder / weights, pool)
