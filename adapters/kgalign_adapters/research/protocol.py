"""The papers' experiment: split the links, align from the seeds, rank the rest, and repeat."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from kgalign.errors import InputError
from kgalign.evaluation import Evaluation, evaluate
from kgalign.progress import Progress, silent
from kgalign.settings import Settings
from kgalign_adapters.read.research.benchmark import Benchmark, Split

SEED_RATIO = 0.3
"""The share of links that the papers give as seeds on DBP15K."""


@dataclass(frozen=True)
class Measurement:
    """The evaluation of each repeat, with the sizes and the modalities of the last."""

    name: str
    seeds: int
    test: int
    modalities: Sequence[str]
    repeats: Sequence[Evaluation]


def splits(benchmark: Benchmark, *, seed_ratio: float | None, repeats: int, random_seed: int = 0) -> list[Split]:
    """The data set's own folds unless a ratio is given; random splits otherwise."""
    if repeats < 1:
        raise InputError(f"There must be at least one repeat, not {repeats}.")
    if seed_ratio is not None or not benchmark.folds:
        ratio = SEED_RATIO if seed_ratio is None else seed_ratio
        return [benchmark.split(ratio, random_seed + repeat) for repeat in range(repeats)]
    if repeats > len(benchmark.folds):
        raise InputError(
            f"{benchmark.name} has {len(benchmark.folds)} folds, too few for {repeats} repeats. "
            "With a seed ratio, it is split at random instead."
        )
    return list(benchmark.folds[:repeats])


def measure(
    benchmark: Benchmark,
    settings: Settings,
    *,
    seed_ratio: float | None = None,
    repeats: int = 1,
    progress: Progress = silent,
) -> Measurement:
    """Each repeat has its own split and its own random seed. The method is given the seeds and no other link."""
    from kgalign.pipeline import align

    evaluations = []
    chosen = splits(benchmark, seed_ratio=seed_ratio, repeats=repeats, random_seed=settings.random_seed)
    for repeat, split in enumerate(chosen):
        own = replace(settings, random_seed=settings.random_seed + repeat)
        alignment = align(benchmark.left, benchmark.right, seeds=split.seeds, settings=own, progress=progress)
        evaluations.append(evaluate(alignment, split.test))
    return Measurement(benchmark.name, len(split.seeds), len(split.test), alignment.modalities, evaluations)
