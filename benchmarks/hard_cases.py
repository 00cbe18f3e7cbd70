"""Invented pairs of graphs, full of what real tasks hold too rarely to learn from: namesakes, siblings and variants."""

import random
from collections.abc import Callable
from typing import NamedTuple

from cutting import Job
from pyoxigraph import Literal, NamedNode, Triple

from kgalign_adapters.read.loading import from_triples

TYPE, LABEL, SAME_AS = (
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#type",
    "http://www.w3.org/2000/01/rdf-schema#label",
    "http://www.w3.org/2002/07/owl#sameAs",
)
_WORDS = random.Random(0)
_SYLLABLES = [
    start + vowel + end for start in "bdfghklmnprstv" for vowel in "aeiou" for end in ("", "n", "r", "l", "s")
]
GIVEN, FAMILY, TOWNS, BRANDS = (
    ["".join(_WORDS.choices(_SYLLABLES, k=length)).title() for _ in range(count)]
    for length, count in ((2, 60), (3, 300), (3, 25), (2, 12))
)
TOPICS = ["League", "Cup", "Festival", "Open", "Congress", "Prize", "Expo", "Marathon"]
GOODS = ["Camera", "Phone", "Speaker", "Kettle", "Monitor", "Router"]


class Thing(NamedTuple):
    kind: str
    name: str
    facts: dict[str, str]


def person(dice: random.Random) -> Thing:
    born = f"{dice.randint(1880, 2000)}-{dice.randint(1, 12):02}-{dice.randint(1, 28):02}"
    facts = {"born": born, "town": dice.choice(TOWNS), "sex": dice.choice("mf"), **_identifiers(dice)}
    return Thing("Person", f"{dice.choice(GIVEN)} {dice.choice(FAMILY)}", facts)


def book(dice: random.Random) -> Thing:
    facts = {"isbn": f"978{dice.randrange(10**10):010}", "pages": str(dice.randint(80, 900))}
    return Thing("Book", f"{dice.choice(FAMILY)} of {dice.choice(TOWNS)}", facts)


def place(dice: random.Random) -> Thing:
    facts = {"where": f"POINT({dice.uniform(-9, 25):.4f} {dice.uniform(38, 56):.4f})", "region": dice.choice(TOWNS)}
    return Thing(
        "Place", dice.choice(FAMILY), facts | {"people": str(int(10 ** dice.uniform(2, 6))), **_identifiers(dice)}
    )


def event(dice: random.Random) -> Thing:
    year = dice.randint(1990, 2020)
    return Thing("Event", f"{year} {dice.choice(TOWNS)} {dice.choice(TOPICS)}", {"year": str(year)})


def product(dice: random.Random) -> Thing:
    brand, model = dice.choice(BRANDS), f"{''.join(dice.choices('ABDKMRTX', k=2))}-{dice.randint(100, 999)}"
    facts = {"maker": brand, "weight": f"{dice.randint(1, 90) / 10} kg", "gtin": f"40{dice.randrange(10**11):011}"}
    return Thing("Product", f"{brand} {dice.choice(GOODS)} {model}", facts)


MAKERS: dict[str, Callable[[random.Random], Thing]] = {
    "Person": person, "Book": book, "Place": place, "Event": event, "Product": product,
}  # fmt: skip


def _identifiers(dice: random.Random) -> dict[str, str]:
    return {"registry": f"{dice.randrange(10**9):09}", "same": f"http://third.example/item/Q{dice.randrange(10**7)}"}


def twin(thing: Thing, kinds: list[str], shown: set[str], dice: random.Random) -> Thing | None:
    """Another thing that looks like this one, if what the graphs show could tell them apart."""
    other = MAKERS[dice.choice(kinds)](dice)
    if other.kind != thing.kind:
        return other._replace(name=thing.name)
    if thing.kind in ("Event", "Product"):
        digits = [place for place, letter in enumerate(thing.name) if letter.isdigit()]
        name = thing.name[: digits[-1]] + str((int(thing.name[digits[-1]]) + 1) % 10) + thing.name[digits[-1] + 1 :]
        own = {"year": name[:4]} if thing.kind == "Event" else {"gtin": other.facts["gtin"]}
        return Thing(thing.kind, name, thing.facts | own)
    if thing.kind == "Person" and dice.random() < 0.4:
        (given, family), (other_given, other_family) = thing.name.split(), other.name.split()
        name = dice.choice([f"{other_given} {family}", f"{given} {other_family}"])
        born = dice.choice([thing, other]).facts["born"][:4] + other.facts["born"][4:]
        return Thing("Person", name, other.facts | {"born": born, "town": dice.choice([thing, other]).facts["town"]})
    if not (telling := sorted(shown & {"born", "registry", "same", "where", "isbn"} & thing.facts.keys())):
        return None
    kept = {key: value for key, value in thing.facts.items() if key not in telling and dice.random() < 0.4}
    return Thing(thing.kind, thing.name, other.facts | kept)


def invent(sizes: tuple[int, int], overlap: float, dice: random.Random) -> Job:
    kinds = dice.sample(sorted(MAKERS), dice.choice([1, 1, 2, 3]))
    keys = sorted({key for kind in kinds for key in MAKERS[kind](dice).facts})
    shown = {key for key in keys if dice.random() < (0.3 if key in ("registry", "same", "gtin") else 0.7)}
    unnamed = bool(shown & {"registry", "same"}) and set(kinds) <= {"Person", "Place"} and dice.random() < 0.3
    unshared = set(kinds[1:2]) if dice.random() < 0.3 else set()
    things = list(
        {thing.name: thing for thing in (MAKERS[dice.choice(kinds)](dice) for _ in range(sum(sizes)))}.values()
    )
    both = [thing for thing in things[: round(min(sizes) * overlap)] if thing.kind not in unshared]
    rest = [thing for thing in things if thing not in both]
    border = min(sizes[0] - len(both), len(rest) // 2 + 1)
    alone = [rest[:border], rest[border:][: sizes[1] - len(both)]]
    names, share = {thing.name for thing in things}, dice.choice([0.1, 0.3, 0.3, 1] if overlap > 0.6 else [0, 0.1, 0.3])
    for place, thing in enumerate(alone[0][: len(alone[1])]):
        if dice.random() < share and (found := twin(thing, kinds, shown, dice)):
            alone[1][place] = found if found.name == thing.name or found.name not in names else alone[1][place]

    one_vocabulary, typed, with_towns = (dice.random() < chance for chance in (0.5, 0.75, 0.3))
    noise, graphs, gold = dice.choice([0, 0, 0.03, 0.1]), [], []
    iris = [
        [f"http://{side}.example/{dice.getrandbits(64):016x}" for _ in both + own + TOWNS]
        for side, own in zip("ab", alone, strict=True)
    ]
    for side, own in enumerate(alone):
        terms = "http://terms.example/" if one_vocabulary or not side else "http://terms.example/other/the"
        towns = dict(zip(TOWNS, iris[side][::-1], strict=False)) if with_towns else {}
        triples = [(iri, LABEL, Literal(town)) for town, iri in towns.items()]
        triples += [(iri, TYPE, NamedNode(terms + "Town")) for iri in towns.values() if typed]
        for iri, thing in zip(iris[side], both + own, strict=False):
            if typed:
                triples.append((iri, TYPE, NamedNode(terms + thing.kind)))
            if not unnamed:
                triples.append(
                    (iri, LABEL, Literal(_respelled(thing, dice) if dice.random() < 2 * noise else thing.name))
                )
            for key, value in thing.facts.items():
                if key in shown and (unnamed or dice.random() > noise):
                    if dice.random() < noise / 4 and key in ("town", "region", "people", "pages", "weight"):
                        value = MAKERS[thing.kind](dice).facts[key]
                    target = NamedNode(towns.get(value, value)) if key == "same" or value in towns else Literal(value)
                    triples.append((iri, SAME_AS if key == "same" else terms + key, target))
            if unnamed:
                triples.append((iri, terms + f"state{side}", Literal("listed")))
        graphs.append(from_triples([Triple(NamedNode(s), NamedNode(p), o) for s, p, o in triples], downloads=None))
        gold.append(iris[side][: len(both)] + list(towns.values()))
    return Job((graphs[0], graphs[1]), list(zip(*gold, strict=True)), (set(iris[0]), set(iris[1])))


def _respelled(thing: Thing, dice: random.Random) -> str:
    first, _, rest = thing.name.partition(" ")
    if thing.kind == "Person":
        return dice.choice([f"{rest}, {first}", f"{first[0]}. {rest}", f"{first} {rest[:3]}{rest[4:]}"])
    return dice.choice([thing.name.upper(), thing.name.replace("-", ""), f"{rest} {first}".strip()])
