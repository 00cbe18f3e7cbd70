"""Turns a world into a job: which things each source has, and its triples about them."""

import random
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import combinations, islice
from typing import Any, NamedTuple

from cutting import Job
from hard_cases import LABEL, TYPE
from pyoxigraph import Literal, NamedNode, Triple

from kgalign import Graph
from kgalign_adapters.read.loading import from_triples

Record = list[tuple[str, Any]]
"""Predicates, as IRIs or local names, each with a text, a term or another thing. Empty texts are left out."""


class World(NamedTuple):
    """`things` never end, and look-alikes come together. Each call of `source` gives another way of describing them."""

    things: Iterator[Hashable]
    source: Callable[[], Callable[[Any], Record]]


def two_sources(world: World, sizes: tuple[int, int], overlap: float, dice: random.Random) -> Job:
    both = round(min(sizes) * overlap)
    things = _some(world, sum(sizes) - both, dice)
    return _job(world, (things[: sizes[0]], things[sizes[0] - both :]), dice)


def with_leftovers(world: World, size: int, overlap: float, dice: random.Random) -> Job:
    """Short lists of unrelated things, but that each one without a partner may have a look-alike in the other list."""
    couples = [list(islice(world.things, 12))[-2:] for _ in range(size)]
    both = min(round(size * overlap), size - 1)
    left, right = [first for first, _ in couples], [couple[place >= both] for place, couple in enumerate(couples)]
    return _job(world, (left, right), dice)


def _job(world: World, sides: Sequence[Sequence[Hashable]], dice: random.Random) -> Job:
    iris = [{thing: _iri(host, dice) for thing in own} for host, own in zip("ab", sides, strict=True)]
    terms = "", dice.choice(["", "other/its"])
    left, right = (_graph(list(own.items()), world.source(), start) for own, start in zip(iris, terms, strict=True))
    gold = [(iris[0][thing], iris[1][thing]) for thing in sides[1] if thing in iris[0]]
    return Job((left, right), gold, (set(iris[0].values()), set(iris[1].values())))


def one_source(world: World, size: int, share: float, dice: random.Random) -> Job:
    """`share` of the things have several records."""
    most = dice.choice([2, 2, 5])
    clusters = {
        thing: sorted(_iri("a", dice) for _ in range(dice.randint(2, most) if dice.random() < share else 1))
        for thing in _some(world, size, dice)
    }
    records = [(thing, iri) for thing, iris in clusters.items() for iri in iris]
    graph, judged = _graph(records, world.source(), ""), {iri for _, iri in records}
    return Job((graph, graph), [pair for iris in clusters.values() for pair in combinations(iris, 2)], (judged, judged))


def _some(world: World, count: int, dice: random.Random) -> list[Hashable]:
    """The more they are picked from, the fewer look-alikes are among them."""
    return dice.sample(list(islice(world.things, count * dice.choice([1, 1, 3, 10]))), count)


def _iri(host: str, dice: random.Random) -> str:
    return f"http://{host}.example/{dice.getrandbits(64):016x}"


def _graph(records: Sequence[tuple[Hashable, str]], describe: Callable[[Any], Record], terms: str) -> Graph:
    nodes, triples = {thing: NamedNode(iri) for thing, iri in records}, []
    for thing, iri in records:
        for key, value in describe(thing):
            predicate = {"name": LABEL, "type": TYPE}.get(
                key, key if ":" in key else f"http://terms.example/{terms}{key}"
            )
            if isinstance(value, str):
                value = Literal(value) if value else None
            elif not isinstance(value, Literal | NamedNode):
                value = nodes.get(value)
            if value is not None:
                triples.append(Triple(NamedNode(iri), NamedNode(predicate), value))
    return from_triples(triples, downloads=None)
