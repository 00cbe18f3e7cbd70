"""Writes a synthetic task: `python benchmarks/synthetic.py FOLDER ENTITIES`.

One world is told twice, under other IRIs and predicates. Degrees and words follow power laws. Each side has about seven
triples an entity: four edges, a class and two values. It leaves out a quarter of the world's edges and a third of its
values, and a twentieth of what it states is wrong. A fifth of a side's entities have no partner.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

SHARED, SEEDS = 0.8, 0.05
KEPT_EDGES, KEPT_VALUES, WRONG = 0.75, 2 / 3, 0.05
EDGES_PER_ENTITY = 4
CLASSES = 30
TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]


@dataclass(frozen=True)
class Shape:
    """`hub` further edges lead to one entity. The left graph is `smaller` times smaller than the right."""

    entities: int
    predicates: int = 200
    words: int = 2
    hub: int = 0
    smaller: int = 1


class World:
    def __init__(self, shape: Shape) -> None:
        self.shape, self.random = shape, np.random.default_rng(0)
        self.size = size = round(shape.entities * (2 - SHARED))
        self.vocabulary = np.array([word(number) for number in range(max(size // 2, 20 * shape.words))], object)
        self.classes = self.skewed(CLASSES, size, 0.7)
        count = round(EDGES_PER_ENTITY * (1 - WRONG) * shape.entities / KEPT_EDGES * (size / shape.entities) ** 2)
        self.edges = self.some_edges(count)
        self.values = self.some_values(size)
        # Entity 0 is the largest hub, and both sides have it.
        order = np.r_[0, 1 + self.random.permutation(size - 1)]
        shared, lefts, rights = np.split(order, [2 * shape.entities - size, shape.entities])
        self.sides = [np.r_[shared[:: shape.smaller], lefts[:: shape.smaller]], np.r_[shared, rights]]
        self.iris = [self.random.permutation(size) for _ in self.sides]

    def skewed(self, options: int, count: int, exponent: float) -> np.ndarray:
        """Option i is drawn in proportion to (i + 1) ** -exponent."""
        weights = np.arange(1, options + 1) ** -exponent
        return self.random.choice(options, count, p=weights / weights.sum())

    def some_edges(self, count: int) -> np.ndarray:
        """The degrees' tail falls with the power 2.3. Each class favours predicates of its own."""
        subjects, predicates = self.skewed(self.size, count, 0.3), self.shape.predicates
        kinds = (self.skewed(predicates, count, 1.0) + self.classes[subjects] * (predicates // CLASSES)) % predicates
        return np.c_[subjects, kinds, self.skewed(self.size, count, 0.75)]

    def some_values(self, count: int) -> dict[str, list[str]]:
        words = self.vocabulary[self.skewed(len(self.vocabulary), count * self.shape.words, 0.8)].reshape(count, -1)
        days = np.datetime64("1850-01-01") + self.random.integers(60_000, size=count)
        return {
            "motto": [" ".join(row) for row in words],
            "founded": days.astype(str).tolist(),
            "area": [f"{area:.6g}" for area in self.random.lognormal(4, 2, count)],
        }

    def iri(self, side: int, entity: int) -> str:
        return f"http://{'ab'[side]}.example/e{self.iris[side][entity]}"

    def lines(self, side: int) -> Iterator[str]:
        members, terms = self.sides[side], f"http://{'ab'[side]}.example/terms/"
        names = {entity: f"<{self.iri(side, entity)}>" for entity in members.tolist()}
        true = self.edges[self.random.random(len(self.edges)) < KEPT_EDGES]
        spokes = members[1 : self.shape.hub + 1]
        edges = np.r_[true, self.some_edges(round(len(true) * WRONG)), np.c_[spokes, spokes % 3, 0 * spokes]]
        predicates = self.random.permutation(self.shape.predicates)
        for subject, kind, target in edges[np.isin(edges[:, [0, 2]], members).all(1)].tolist():
            yield f"{names[subject]} <{terms}p{predicates[kind]}> {names[target]} .\n"
        for entity, name in names.items():
            yield f"{name} {TYPE} <{terms}C{self.classes[entity]}> .\n"
        for attribute, values in self.values.items():
            told = members[self.random.random(len(members)) < KEPT_VALUES]
            about = np.where(self.random.random(len(told)) < WRONG, self.random.permutation(told), told)
            for entity, owner in zip(told.tolist(), about.tolist(), strict=True):
                yield f'{names[entity]} <{terms}{attribute}> "{values[owner]}" .\n'


def word(number: int) -> str:
    return "".join(SYLLABLES[number // len(SYLLABLES) ** place % len(SYLLABLES)] for place in range(4))


def write_task(folder: Path, shape: Shape) -> None:
    """kg1.nt, kg2.nt, seeds.tsv, gold.tsv, and the mark that the gold is complete."""
    folder.mkdir(parents=True, exist_ok=True)
    world = World(shape)
    for side in (0, 1):
        with (folder / f"kg{side + 1}.nt").open("w") as file:
            file.writelines(world.lines(side))
    shared = world.random.permutation(np.intersect1d(*world.sides)).tolist()
    gold = [f"{world.iri(0, entity)}\t{world.iri(1, entity)}\n" for entity in shared]
    (folder / "gold.tsv").write_text("".join(gold))
    (folder / "seeds.tsv").write_text("".join(gold[: round(len(gold) * SEEDS)]))
    (folder / "COMPLETE").touch()


if __name__ == "__main__":
    write_task(Path(sys.argv[1]), Shape(int(sys.argv[2])))
