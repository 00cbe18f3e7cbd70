"""Thesauri. They share little but labels, in some of their languages, and each has its own hierarchy and notes."""

import random
from collections.abc import Callable, Iterator
from functools import cache
from itertools import count
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode

from worlds.telling import Record, World
from worlds.words import mistyped, vocabulary, word

SKOS = "http://www.w3.org/2004/02/skos/core#"


class Concept(NamedTuple):
    number: int
    words: tuple[str, ...]
    broader: "Concept | None"


def world(dice: random.Random) -> World:
    qualifier, common = vocabulary(dice.choice([6, 300]), dice), vocabulary(2000, dice)
    compounds, made = dice.choice([[0, 0, 1], [0, 1, 3], [2, 3, 5]]), []

    def concepts() -> Iterator[Concept]:
        numbers = count()
        while True:
            homonym = made and dice.random() < 0.01
            made.append(head := Concept(next(numbers), dice.choice(made).words if homonym else (word(dice),), None))
            yield head
            for first in dict.fromkeys(qualifier() for _ in range(dice.choice(compounds))):
                yield Concept(next(numbers), (first, *head.words), head)

    @cache
    def translated(text: str, language: str) -> str:
        return text if language == "en" else dice.choice([word(dice), word(dice), text, mistyped(text, dice) + "e"])

    def thesaurus() -> Callable[[Concept], Record]:
        languages = dice.choice([["en"], ["en"], ["en", "de"], ["de", "en"], ["fr", "en", "de", "es"], ["en", "it"]])
        plural, reworded, aliased = dice.choice([0, 0, 0.5]), dice.choice([0, 0.05, 0.1]), dice.choice([0, 0.1, 0.5])
        nested, defined, told = dice.choice([0, 0.5, 1]), dice.choice([0, 0.2, 0.9]), []
        scheme, own_words = NamedNode(f"http://schemes.example/{word(dice)}"), vocabulary(500, dice)

        def describe(concept: Concept) -> Record:
            labels = [" ".join(translated(each, language) for each in concept.words) for language in languages]
            labels = [label + "s" * (dice.random() < plural) for label in labels]
            record: Record = [("type", NamedNode(SKOS + "Concept")), (SKOS + "inScheme", scheme)]
            if dice.random() < reworded:
                usual, labels[0] = labels[0], dice.choice([word(dice), mistyped(labels[0], dice)])
                record += [(SKOS + "altLabel", Literal(usual, language=languages[0]))] * dice.randrange(2)
            for label, language in zip(labels, languages, strict=True):
                if language == languages[0] or dice.random() < 0.9:
                    record.append((SKOS + "prefLabel", Literal(label, language=language)))
                if dice.random() < aliased:
                    alias = dice.choice([word(dice), f"{own_words()} {label}"])
                    record.append((SKOS + "altLabel", Literal(alias, language=language)))
            if dice.random() < defined:
                note = [dice.choice([common, common, own_words])() for _ in range(dice.randint(4, 25))]
                record.append((SKOS + "definition", " ".join(note + [labels[0]] * dice.randrange(2))))
            if concept.broader and dice.random() < nested:
                record.append((SKOS + "broader", concept.broader))
            elif told:
                record.append((SKOS + "broader", dice.choice(told[: len(told) // 6 + 1])))
            told.append(concept)
            return record

        return describe

    return World(concepts(), thesaurus)
