"""The jobs that the shipped scorer learns from, by family of data."""

import math
import random
from typing import NamedTuple

from chance_cases import coincide
from cutting import Job, cut, lists, names_only, stars, thinned, whole
from hard_cases import invent
from worlds import WORLDS, two_sources, with_leftovers

NO_NAMES, NO_TEXT = ("name",), ("name", "value")
_OVERLAPS = (0, 0.05, 0.1, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


class Family(NamedTuple):
    """Its jobs take `tasks` in turn: each a task and what to do without. The last `tiny` have a dozen entities at most.

    Runs on large graphs adapt the scorer themselves, so those families `weigh` less than they would by their errors.
    """

    jobs: int
    tiny: int
    weight: float
    tasks: list[tuple[str, tuple[str, ...]]]


def plain(*tasks: str) -> list[tuple[str, tuple[str, ...]]]:
    return [(task, ()) for task in tasks]


FAMILIES = {
    "artists": Family(66, 30, 1.5, plain("artists")),
    "places": Family(63, 15, 1, plain("airports", "airports", "plants")),
    "products": Family(63, 15, 1, plain("abt-buy", "abt-buy", "amazon-google")),
    "papers": Family(42, 10, 1, plain("dblp-acm")),
    "people": Family(32, 0, 1, plain("febrl4-hard")),
    "music": Family(42, 10, 1, plain("musicbrainz-2-5")),
    "thesauri": Family(32, 0, 1, plain("dh-arch2", "dh-arch4", "dh-cult2", "dh-dhcs1")),
    "congress": Family(20, 0, 0.4, [*plain("congress", "congress"), ("congress", NO_TEXT)]),
    "countries": Family(280, 200, 9, [*plain(*["countries", "example"] * 3, "example"), ("countries", NO_TEXT)]),
    "emoji": Family(16, 0, 0.25, [("emoji", ()), ("emoji", NO_TEXT)]),
    "catalogues": Family(18, 0, 0.6, plain("restaurants", "doremus-ht", "doremus-4het")),
    "encyclopedias": Family(
        48,
        0,
        1.5,
        plain("dbp15k-zh-en", "dbp15k-fr-en", "low-overlap", "ga16k")
        + [(task, NO_NAMES) for task in ("dbp15k-zh-en", "srprs-en-fr", "openea-d-w-v1", "db15k-fb15k")],
    ),
    "countries in lists": Family(120, 120, 1.5, plain("countries", "example")),
    "artists in lists": Family(30, 30, 0.3, plain("artists")),
    "places in lists": Family(30, 30, 0.3, plain("airports")),
    "coincidences": Family(200, 0, 2, plain("coincidences")),
    "invented": Family(160, 0, 2.5, plain("invented")),
    "invented shops": Family(130, 60, 2, plain("shops")),
    "invented thesauri": Family(40, 8, 0.7, plain("thesauri")),
    "invented thesauri in meaning": Family(30, 0, 1, plain("thesauri")),
    "invented sites": Family(50, 10, 1, plain("sites")),
    "invented registers": Family(40, 14, 0.6, plain("registers")),
    "invented leftovers": Family(420, 420, 2.5, plain("shops", "shops", "shops", "thesauri", "sites", "registers")),
}
PICTURED = ("congress", "countries", "emoji")
ENCODED_ONCE = ("invented", "invented thesauri in meaning")
"""Their names stay the same in every generation. Other invented names are never encoded."""
WITH_MODEL = {
    **{family: 0 if family.startswith("invented ") else 0.4 for family in FAMILIES},
    **dict.fromkeys(("countries", "countries in lists", "emoji", "encyclopedias", "thesauri"), 0.7),
    "invented thesauri in meaning": 1,
}
"""The share of each family's jobs that use the sentence model: more where names are in several languages."""


def make(family: str, number: int, generation: int) -> tuple[Job, tuple[str, ...], random.Random]:
    """A job, what it does without, and the dice that made it."""
    dice = random.Random(f"{family} {number} {0 if family in ENCODED_ONCE else generation}")
    jobs, tiny, _, tasks = FAMILIES[family]
    lap, (task, without) = number // len(tasks), tasks[number % len(tasks)]
    if family.endswith(" in lists"):
        size = log_uniform(2, 12, dice)
        return lists(task, (size, size + dice.choice([0, 0, 1, 5])), dice.choice([0.3, 0.6, 0.7, 0.8]), dice), (), dice
    if family == "invented leftovers":
        return (
            with_leftovers(WORLDS[task](dice), log_uniform(3, 25, dice), dice.choice([0.5, 0.7, 0.9]), dice),
            (),
            dice,
        )
    if without or task == "ga16k":
        size = log_uniform(300, 1500, dice)
        return cut(task, (size, size), dice.choice([0.5, 0.8, 0.9, 1]), dice), without, dice
    return _with_text(task, lap, number >= jobs - tiny, dice), without, dice


def _with_text(task: str, lap: int, tiny: bool, dice: random.Random) -> Job:
    most = 150 if task in ("invented", "countries", "example") else 400 if task in WORLDS else 700
    size = log_uniform(3, most, dice)
    sizes, overlap = (size, min(size * dice.choice([1, 1, 1, 3, 10, 100]), 4 * most)), dice.choice(_OVERLAPS)
    if task == "invented":
        return invent(sizes, max(overlap, dice.choice([0, 0.7, 0.9])), dice)
    if task == "coincidences":
        size = log_uniform(6, 400, dice)
        return coincide((size, size * dice.choice([1, 1, 4])), dice.choice([0, 0.1, overlap]), dice)
    if task == "low-overlap" and lap < 3:
        return whole(task if lap == 1 else "no-overlap")
    if task.startswith("dh-") and lap < 3:
        return whole(task)

    if tiny:
        sizes, overlap = (dice.randint(3, 12), dice.randint(3, 12)), dice.choice([0, 0.3, 0.6, 0.6, 0.8])
    elif task == "artists" and lap % 4 == 0:
        sizes, overlap = (dice.choice([30, 200, 500]), 8000), dice.choice([0.02, 0.05, 0.3])
    if task in WORLDS:
        return two_sources(WORLDS[task](dice), (sizes[0], min(sizes[1], 2 * most)), overlap, dice)
    if task in ("countries", "example", "congress") and dice.random() < 0.5:
        return stars(task, min(*sizes, 25), overlap, dice)
    job = cut(task, sizes, overlap, dice)
    has_names = task != "febrl4-hard" and not task.startswith("doremus")
    if has_names and dice.random() < (0.7 if sizes[0] < 13 else 0.15):
        return names_only(job)
    return thinned(job, dice) if dice.random() < 0.25 else job


def log_uniform(least: int, most: int, dice: random.Random) -> int:
    return round(math.exp(dice.uniform(math.log(least), math.log(most))))
