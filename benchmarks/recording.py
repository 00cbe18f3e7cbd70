"""Matches a training job, and records what its entities had to choose from."""

from dataclasses import replace
from pathlib import Path

import duplicate_jobs
import numpy as np
import torch
import training_jobs
from safetensors.torch import save_file
from training_jobs import PICTURED, WITH_MODEL

from kgalign import Settings
from kgalign.checkpoints import NoCheckpoints
from kgalign.known import locate, resolve
from kgalign.known_within import known_within
from kgalign.numerics.pairs import Pairs, best_per_group
from kgalign.numerics.spreading import on_threads
from kgalign.preparation import prepare
from kgalign.progress import silent
from kgalign.resolve.collective import match_collectively
from kgalign.resolve.problem import Problem
from kgalign.resolve.rounds import Rounds
from kgalign.resolve.state import Scored, State
from kgalign.scoring.choices import ChoiceSets
from kgalign.scoring.inputs import Inputs
from kgalign.scoring.schema import FAMILIES, INPUTS
from kgalign.scoring.scorer import Scorer

CHOOSERS, OPTIONS = 70, 6
"""About how many entities of each graph are recorded in a round, and how many of their candidates."""
VERDICTS = 500
"""The same for the pairs within one graph."""


def record(folder: Path, within: bool, generation: int, family: str, number: int) -> None:
    """Keeps the first round, the last, and one between."""
    torch.set_num_threads(1)
    job, without, dice = (duplicate_jobs if within else training_jobs).make(family, number, generation)
    if not all(map(len, job.graphs)):
        return
    textless = family not in PICTURED and (without or not len(job.graphs[0].names) + len(job.graphs[0].attributes))
    seeded = not within and (textless or dice.random() < 0.1)
    seeds = dice.sample(job.gold, round(len(job.gold) * dice.choice([0.05, 0.15, 0.3]))) if seeded else []
    settings = Settings(
        without=without if family in PICTURED and dice.random() < 0.6 + len(without) else (*without, "image"),
        name_model=Settings.name_model if not within and dice.random() < WITH_MODEL[family] else "",
        encode_all=("name", "image"),
        epochs=0,
        rounds=3 if within else 8,
        device="cpu",
        scorer=str(folder / f"{generation - 1}.safetensors"),
    )
    known = known_within(job.graphs[0], seeds, (), None) if within else resolve(*job.graphs, seeds, ())
    problem = prepare(job.graphs, known, settings, silent, NoCheckpoints(), on_threads, within=within)
    gold = np.array(sorted(locate(*job.graphs, job.gold)[0]), np.int64).reshape(-1, 2)
    judged = [np.array([iri in own for iri in graph.nodes]) for graph, own in zip(job.graphs, job.judged, strict=True)]
    random, seen = np.random.default_rng(dice.getrandbits(32)), []

    def observe(state: State, scored: Scored) -> None:
        seen.append((_verdicts if within else _choices)(problem, state, scored, gold, judged, random))

    if generation:
        match_collectively(problem, observe=observe)
    else:
        rounds = Rounds(problem, _rough_scorer())
        state = rounds.blank()
        told = np.concatenate([state.given.fixed, gold[random.random(len(gold)) < 0.6]])
        pairs = Pairs.union([told], problem.shape)
        belief = problem.constraint.belief(pairs, np.full(len(pairs), 0.95))
        observe(state, rounds.first(state)[1])
        observe(state, rounds.step(replace(state, latest=belief, belief=belief), learn=False)[1])
    for place in {0, dice.randrange(1, len(seen)), len(seen) - 1}:
        if len(seen[place].inputs):
            save_file(seen[place]._asdict(), folder / str(generation) / f"{family}.{number}.{place}.safetensors")


@torch.no_grad()
def _rough_scorer() -> Scorer:
    """It only has to tell which candidates are worth recording in the first generation."""
    scorer = Scorer()
    scorer.bias.fill_(-7)
    for feature in ("spelling", "name", "value overlap", "image", "rare edges", "closeness"):
        scorer.linear[list(INPUTS).index(feature)] = 2
    return scorer


def _choices(problem: Problem, state: State, scored: Scored, gold, judged, random: np.random.Generator) -> ChoiceSets:
    """The entities that the run got wrong are drawn most often, and weigh less to make up for that."""
    inputs, pairs = scored.inputs, scored.inputs.pairs
    open_nodes = [own & nodes for own, nodes in zip(judged, problem.outside(state.given.fixed), strict=True)]
    right, prior, parts = pairs.among(gold), state.overlap.prior(pairs), []
    for side, nodes in enumerate(pairs.sides):
        choosers = np.intersect1d(np.flatnonzero(open_nodes[side]), nodes)
        errors = np.bincount(nodes, np.abs(scored.assignment.confidence - right), pairs.shape[side])[choosers]
        stakes = 0.005 + 0.05 * np.isin(choosers, gold[:, side]) + errors.clip(max=1) ** 0.5
        chances = np.minimum(CHOOSERS * stakes / stakes.sum(), 1)
        drawn = random.random(len(choosers)) < chances

        own = np.flatnonzero(np.isin(nodes, choosers[drawn]))
        free = np.log(scored.assignment.free[1 - side]).clip(-6)
        best = own[best_per_group(nodes[own], np.where(right, np.inf, scored.scores + free)[own], OPTIONS)]
        offsets, weights = (prior + free)[best].astype(np.float32), (1 / chances[drawn]).astype(np.float32)
        rest = offsets, np.searchsorted(choosers[drawn], nodes[best]), right[best], weights
        parts.append(ChoiceSets(_shown(inputs, best, random), *map(torch.from_numpy, rest)))
    choices = ChoiceSets.joined(parts)
    # A large job counts for more than a small one, but far less than in proportion.
    size = len(gold) + 5 + sum(map(np.sum, open_nodes)) / 30
    return choices._replace(weights=choices.weights / size**0.75)


def _verdicts(problem: Problem, state: State, scored: Scored, gold, judged, random: np.random.Generator) -> ChoiceSets:
    """`_choices` for the pairs within one graph."""
    pairs = scored.inputs.pairs
    right, known = pairs.among(gold), judged[0][pairs.left] | judged[1][pairs.right]
    stakes = known * (0.003 + 0.05 * right + np.abs(scored.assignment.confidence - right) ** 0.5)
    chances = np.minimum(VERDICTS * stakes / max(stakes.sum(), 1e-9), 1)
    drawn = np.flatnonzero(random.random(len(pairs)) < chances)
    weights = 1 / chances[drawn] / (right.sum() + 5 + judged[0].sum() / 30) ** 0.75
    return ChoiceSets.of_pairs(
        _shown(scored.inputs, drawn, random), state.overlap.prior(pairs)[drawn], right[drawn], weights
    )


def _shown(inputs: Inputs, rows, random: np.random.Generator) -> torch.Tensor:
    hidden = (random.random((1, len(FAMILIES))) < 0.1) & np.isin(FAMILIES, "kind")
    shown = torch.zeros(len(rows), len(INPUTS), dtype=torch.float16)
    shown[:, inputs.columns] = inputs.take(rows, hidden).half()
    return shown
