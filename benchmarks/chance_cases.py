"""Invented records without names, whose fields and edges often agree by chance. They teach what a coincidence is."""

import random
from collections.abc import Callable

from cutting import Job
from pyoxigraph import Literal, NamedNode, Triple

from kgalign_adapters.read.loading import from_triples


def _field(size: int, dice: random.Random) -> Callable[[], str]:
    """Makes the values of one field, of a random kind and variety."""
    letters = dice.choice(["abcdefghijklmnopqrstuvwxyz", "aeiouklmnprst", "bcdfghklmnprstvz"])
    words = [
        "".join(dice.choices(letters, k=dice.randint(4, 9))) for _ in range(dice.choice([8, size, 3 * size, 20 * size]))
    ]
    length, years, most = dice.choice([1, 2, 3, 4, 8]), dice.choice([10, 100]), 10 ** dice.randint(1, 5)
    return dice.choice(
        [
            lambda: " ".join(dice.choices(words, k=length)),
            lambda: " ".join(dice.choices(words, k=length)),
            lambda: f"{2020 - dice.randrange(years)}-{dice.randint(1, 12):02}-{dice.randint(1, 28):02}",
            lambda: f"{2020 - dice.randrange(years)}-{dice.randint(1, 12):02}-{dice.randint(1, 28):02}",
            lambda: str(2020 - dice.randrange(years)),
            lambda: f"{dice.uniform(1, most):.2f}",
            lambda: f"{dice.choice(letters)}{dice.randrange(most * 1000)}",
            lambda: str(dice.randrange(10**11, 10**12)),
        ]
    )


def coincide(sizes: tuple[int, int], overlap: float, dice: random.Random) -> Job:
    both = round(min(sizes) * overlap)
    members = range(sizes[0]), range(sizes[0] - both, sum(sizes) - both)
    count = members[1].stop
    fields = [_field(count, dice) for _ in range(dice.choice([1, 2, 2, 2, 3, 3, 5]))]
    records = [[make() for make in fields] for _ in range(count)]
    edges = [
        (node, dice.randrange(3), dice.randrange(count))
        for node in range(count)
        for _ in range(dice.choice([0, 0, 2, 4]))
    ]
    edges = edges if dice.random() < 0.5 else []
    kept, noise, one_vocabulary = dice.choice([0.8, 0.9, 1]), dice.choice([0, 0, 0.1, 0.3]), dice.random() < 0.3
    iris = [[f"http://{side}.example/{dice.getrandbits(64):016x}" for _ in records] for side in "ab"]

    def told(side: int) -> list[Triple]:
        terms = "http://terms.example/" if one_vocabulary else f"http://terms.example/{'ab'[side]}"
        facts = [
            (node, f"field{place}", Literal(_mistyped(value, dice) if dice.random() < noise / 2 else value))
            for node in members[side]
            for place, value in enumerate(records[node])
        ]
        facts += [
            (s, f"edge{p}", NamedNode(iris[side][o])) for s, p, o in edges if s in members[side] and o in members[side]
        ]
        facts = [facts[0], *(fact for fact in facts[1:] if dice.random() < kept)]
        return [Triple(NamedNode(iris[side][node]), NamedNode(terms + name), value) for node, name, value in facts]

    left, right = (from_triples(told(side), downloads=None) for side in (0, 1))
    gold = [pair for pair in zip(*iris, strict=True) if pair[0] in left.index and pair[1] in right.index]
    return Job((left, right), gold, (set(iris[0]), set(iris[1])))


def _mistyped(text: str, dice: random.Random) -> str:
    place = dice.randrange(len(text))
    return text[:place] + dice.choice("0123" if text[place].isdigit() else "aeknst") + text[place + 1 :]
