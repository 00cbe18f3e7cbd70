"""Synthetic graphs: one invented world, told twice with different words and gaps."""

import random

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse

from kgalign import Settings
from kgalign_adapters.read.loading import from_triples

QUICK = {"without": ["name", "image"], "width": 32, "min_steps": 15, "epochs": 1}


def quick(**changes):
    return Settings.of(**QUICK | changes)


def invent(seed, size=150):
    """(entity, property, entity or text) facts."""
    chance = random.Random(seed)
    words = ["".join(chance.choices("bcdfgklmnprstv", k=6)) for _ in range(2 * size)]
    facts = []
    for entity in range(size):
        facts.append((entity, "motto", " ".join(chance.sample(words, 3))))
        facts.append(
            (entity, "born", f"{chance.randint(1900, 1999)}-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}")
        )
        facts += [(entity, relation, chance.randrange(size)) for relation in ("knows", "knows", "likes")]
    return facts


def iri(side, entity):
    return f"http://{side}.example/{random.Random(f'{side} {entity}').getrandbits(64):016x}"


def tell(facts, side, *, keep=0.85):
    chance = random.Random(side)
    return from_triples(
        (
            Triple(
                NamedNode(iri(side, entity)),
                NamedNode(f"http://{side}.example/terms#{side}{relation}"),
                Literal(value) if isinstance(value, str) else NamedNode(iri(side, value)),
            )
            for entity, relation, value in facts
            if chance.random() < keep
        ),
        source=side,
    )


def only(facts, entities):
    return [fact for fact in facts if fact[0] in entities and (isinstance(fact[2], str) or fact[2] in entities)]


def gold(entities):
    return {(iri("a", entity), iri("b", entity)) for entity in entities}


def found(alignment):
    return {(link.left, link.right) for link in alignment}


def turtle(text, side):
    prefixes = f"""@prefix : <http://{side}.example/> . @prefix s: <http://schema.org/> .
        @prefix owl: <http://www.w3.org/2002/07/owl#> ."""
    return from_triples(parse(prefixes + text, RdfFormat.TURTLE), source=side, downloads=None)
