"""Gazetteers of sites, such as schools or works. A site is called after its town, its owner or neither."""

import random
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from worlds.telling import Record, World
from worlds.words import mistyped, vocabulary, word

_KILOMETRES_PER_DEGREE = 111
Point = tuple[float, float]


class Site(NamedTuple):
    name: str
    kind: str
    owner: str
    town: str
    region: str
    point: Point


def world(dice: random.Random) -> World:
    kind, owner = vocabulary(dice.choice([2, 30]), dice), vocabulary(dice.choice([100, 2000]), dice)
    crowds, radius = dice.choice([[1, 1, 1, 2], [1, 1, 2, 6], [3, 30]]), dice.choice([2, 5, 10])
    extent = dice.choice([200, 1000, 3000])

    def near(point: Point, kilometres: float) -> Point:
        north, east = (degrees + dice.gauss(0, kilometres) / _KILOMETRES_PER_DEGREE for degrees in point)
        return max(min(north, 85), -85), max(min(east, 179), -179)

    def sites() -> Iterator[Site]:
        while True:
            town, centre = word(dice), near((45, 10), extent / 3)
            region = f"R{centre[0] // 2:.0f}{'ABCDEFGH'[int(centre[1] // 2) % 8]}"
            for place in range(dice.choice(crowds)):
                name = dice.choice([f"{town} {word(dice)}" if place else town, word(dice)])
                yield Site(name, kind(), owner(), town, region, near(centre, radius))

    def gazetteer() -> Callable[[Site], Record]:
        error, by_owner, noise = dice.choice([0.01, 0.05, 0.2, 0.5]), dice.choice([0, 0, 0.3]), dice.choice([0, 0.05])
        with_kind, with_owner, padded = (dice.choice([0, 0.3, 0.8]) for _ in range(3))
        fields = {field: dice.choice([0, 0.95]) for field in ("town", "region", "owner", "street")}
        own_words, called = vocabulary(40, dice), cache(lambda kind: dice.choice([kind, word(dice)]))

        def describe(site: Site) -> Record:
            name = site.owner if dice.random() < by_owner else site.name
            name = mistyped(name, dice) if dice.random() < noise else name
            chances = {site.owner: with_owner, called(site.kind): with_kind, name: 1, own_words(): padded}
            north, east = near(site.point, error * dice.lognormvariate(0, 1) * (30 if dice.random() < 0.02 else 1))
            values = site._asdict() | {"street": f"{word(dice)} {dice.randint(1, 99)}"}
            return [
                ("name", " ".join(part for part, chance in chances.items() if dice.random() < chance).title()),
                ("where", f"POINT({east:.5f} {north:.5f})" * (dice.random() < 0.97)),
                *((field, values[field].title()) for field, chance in fields.items() if dice.random() < chance),
            ]

        return describe

    return World(sites(), gazetteer)
