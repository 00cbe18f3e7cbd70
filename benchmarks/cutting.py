"""Cuts of the tasks, at any size and overlap, whose gold is complete."""

import random
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from running import TASKS, graph_file
from scipy.sparse.csgraph import breadth_first_order

from kgalign import Graph
from kgalign.evidence.kinds import kinds_of
from kgalign.features.bags import neighbours
from kgalign.subgraph import subgraph
from kgalign_adapters import load

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "countries"
_NEIGHBOURS = 6
IriPair = tuple[str, str]


class Job(NamedTuple):
    """`judged` are the IRIs whose true partners, if they have any, are all in `gold`."""

    graphs: tuple[Graph, Graph]
    gold: list[IriPair]
    judged: tuple[set[str], set[str]]


@cache
def whole(name: str) -> Job:
    task = EXAMPLE if name == "example" else TASKS / name
    images = task / "images" if (task / "images").exists() and task != EXAMPLE else None
    left, right = (load(graph_file(task, side), images=images, downloads=None) for side in (1, 2))
    gold = [pair for pair in read_pairs(task / "gold.tsv") if pair[0] in left.index and pair[1] in right.index]
    judged = {pair[0] for pair in gold}, {pair[1] for pair in gold}
    if task == EXAMPLE or (task / "COMPLETE").exists():
        unclear = read_pairs(task / "ambiguous.tsv") if (task / "ambiguous.tsv").exists() else []
        for side, graph in enumerate((left, right)):
            entities = {graph.nodes[node] for node in np.flatnonzero(graph.linkable)}
            judged[side].update(entities - {pair[side] for pair in unclear})
    return Job((left, right), gold, judged)


def cut(name: str, sizes: tuple[int, int], overlap: float, dice: random.Random) -> Job:
    """About `sizes` entities, where `overlap` of the smaller side has a partner. Neighbours stay together."""
    job = whole(name)
    groups = _groups(job, dice)
    both = min(round(min(sizes) * overlap), int(len(groups) * max(overlap, 0.5)))
    spare = [sorted(job.judged[side] - {pair[side] for pair in job.gold}) for side in (0, 1)]
    near = groups[: sum(sizes) - both]
    dice.shuffle(near)
    kept = [{iri for group in near[:both] for iri in group[side]} for side in (0, 1)]
    rest = near[both:]
    border = round(len(rest) * (sizes[0] - both) / max(sum(sizes) - 2 * both, 1))
    for side, own in enumerate((rest[:border], rest[border:])):
        alone = [iri for group in own for iri in group[side]] + spare[side]
        wanted = (
            max(sizes[side] - both, 0) if both >= round(min(sizes) * overlap) or side else round(both / overlap) - both
        )
        kept[side] |= set(dice.sample(alone, min(wanted, len(alone))))
    return _job_of(job, kept)


def stars(name: str, size: int, overlap: float, dice: random.Random) -> Job:
    """Some entities of each graph, each with its neighbours, as when a few records are exported."""
    job = whole(name)
    centres, both = dice.sample(job.gold, 2 * size), round(size * overlap)
    kept = []
    for side, own in enumerate((centres[:size], centres[size - both : 2 * size - both])):
        graph = job.graphs[side]
        around = neighbours(graph)[[graph.index[pair[side]] for pair in own]].tolil().rows
        near = {graph.nodes[node] for row in around for node in dice.sample(row, min(len(row), _NEIGHBOURS))}
        kept.append(near & job.judged[side] | {pair[side] for pair in own})
    return _job_of(job, kept)


def lists(name: str, sizes: tuple[int, int], overlap: float, dice: random.Random) -> Job:
    """Two short lists of things of one class, by their names alone. Most often one source has named both."""
    job = whole(name)
    if dice.random() < 0.7:
        side = dice.randrange(2)
        graph, iris = job.graphs[side], sorted({pair[side] for pair in job.gold})
        other = replace(graph, nodes=[f"{iri}-listed" for iri in graph.nodes])
        job = Job((graph, other), [(iri, f"{iri}-listed") for iri in iris], (set(iris), set()))
    graph, kinds = job.graphs[0], kinds_of(job.graphs[0])
    kind = kinds[graph.index[dice.choice(job.gold)[0]]]
    alike = [pair for pair in job.gold if kinds[graph.index[pair[0]]] == kind]
    chosen, both = dice.sample(alike, min(sum(sizes), len(alike))), round(min(sizes) * overlap)
    own = chosen[: sizes[0]], chosen[sizes[0] - both :][: sizes[1]]
    return _job_of(names_only(job), [{pair[side] for pair in own[side]} for side in (0, 1)])


def _job_of(job: Job, kept: list[set[str]]) -> Job:
    left, right = (_part(graph, own, known) for graph, own, known in zip(job.graphs, kept, job.judged, strict=True))
    gold = [pair for pair in job.gold if pair[0] in kept[0] and pair[1] in kept[1]]
    return Job((left, right), gold, (kept[0], kept[1]))


def thinned(job: Job, dice: random.Random) -> Job:
    """With some attributes and values left out, as sparser sources have them."""

    def of(graph: Graph) -> Graph:
        chances = np.array([dice.choice([0, 0.6, 1, 1]) for _ in graph.predicates])
        draws = np.random.default_rng(dice.getrandbits(32)).random(len(graph.attributes))
        return replace(graph, attributes=graph.attributes[draws < chances[graph.attributes[:, 1]]])

    return job._replace(graphs=(of(job.graphs[0]), of(job.graphs[1])))


def names_only(job: Job) -> Job:
    """As two plain lists."""
    left, right = (
        replace(graph, attributes=graph.attributes[:0], edges=graph.edges[:0], images=graph.images[:0])
        for graph in job.graphs
    )
    return job._replace(graphs=(left, right))


def read_pairs(path) -> list[IriPair]:
    return [tuple(line.split("\t")[:2]) for line in path.read_text("utf-8").split("\n") if line]


def _groups(job: Job, dice: random.Random) -> list[tuple[set[str], set[str]]]:
    """The gold's connected sets of IRIs, the nearest to a random entity first."""
    partners = defaultdict(set), defaultdict(set)
    for left, right in job.gold:
        partners[0][left].add(right)
        partners[1][right].add(left)
    graph, lefts = job.graphs[0], dice.sample(sorted(partners[0]), len(partners[0]))
    reached = breadth_first_order(neighbours(graph), graph.index[lefts[0]], return_predecessors=False)
    groups, seen = [], set()
    for iri in [graph.nodes[node] for node in reached] + lefts:
        if iri in partners[0] and iri not in seen:
            own = {left for right in partners[0][iri] for left in partners[1][right]}
            groups.append((own, {right for left in own for right in partners[0][left]}))
            seen |= own
    return groups


def _part(graph: Graph, iris: set[str], judged: set[str]) -> Graph:
    """The entities `iris`, with their classes and the nodes that only describe them."""
    kept = np.isin(np.arange(len(graph)), [graph.index[iri] for iri in iris])
    subjects, _, objects = graph.edges.T
    is_part = (np.bincount(objects, minlength=len(graph)) <= 2) | ~graph.linkable
    is_part[[graph.index[iri] for iri in judged]] = False
    for _ in range(3):
        kept[objects[kept[subjects] & is_part[objects]]] = True
    kept[graph.types[kept[graph.types[:, 0]], 1]] = True
    return subgraph(graph, kept)
