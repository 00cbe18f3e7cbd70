"""Registers of people, as typed in at a desk. Relatives share a family name and an address, and people move."""

import random
from collections.abc import Callable, Iterator
from typing import NamedTuple

from worlds.telling import Record, World
from worlds.words import digits, mistyped, vocabulary, word


class Person(NamedTuple):
    given: str
    family: str
    born: str
    member: str
    phone: str
    house: str
    street: str
    town: str
    postcode: str


def world(dice: random.Random) -> World:
    given, family, street = (vocabulary(size, dice) for size in (400, 3000, 2000))
    towns = [(word(dice), digits(4, dice)) for _ in range(dice.choice([5, 60, 900]))]
    households, noise = dice.choice([[1], [1, 1, 1, 2], [1, 2, 4]]), dice.choice([0.03, 0.1, 0.2, 0.3])
    others = [field for field in Person._fields[3:] if dice.random() < 0.65]
    fields = others + ["born"] * (len(others) < 3 or dice.random() < 0.8)

    def home() -> tuple[str, ...]:
        return (
            digits(9, dice),
            str(dice.randint(1, 150)),
            f"{street()} {dice.choice(['road', 'lane'])}",
            *dice.choice(towns),
        )

    def people() -> Iterator[Person]:
        while True:
            name, address = family(), home()
            for first in dict.fromkeys(given() for _ in range(dice.choice(households))):
                born = f"{dice.randint(1925, 2010)}-{dice.randint(1, 12):02}-{dice.randint(1, 28):02}"
                yield Person(first, name, born, digits(7, dice), *address)

    def register() -> Callable[[Person], Record]:
        in_parts, gaps, strangers = dice.random() < 0.6, dice.choice([0, 0.05, 0.2]), people()
        initials = dice.choice([0, 0, 0.2])

        def describe(person: Person) -> Record:
            values, stranger = person._asdict(), next(strangers)._asdict()
            if dice.random() < noise / 6:
                values |= {field: stranger[field] for field in ("house", "street", "town", "postcode")}
            for field, value in values.items():
                if dice.random() < noise / 8:
                    values[field] = stranger[field]
                elif dice.random() < noise * (1 if value[0].isalpha() else 0.4):
                    values[field] = mistyped(value, dice)
            names = [values["given"][0] + "." if dice.random() < initials else values["given"], values["family"]]
            names = [name.title() for name in (names[::-1] if dice.random() < noise / 4 else names)]
            record = (
                list(zip(("givenName", "familyName"), names, strict=True)) if in_parts else [("name", " ".join(names))]
            )
            return record + [(field, values[field]) for field in fields if dice.random() >= gaps]

        return describe

    return World(people(), register)
