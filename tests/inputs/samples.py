"""Seeded random graphs with every kind of term."""

import random

import pyoxigraph as ox

from inputs.graphs import EX
from kgalign_adapters.iris import expand

_TEXTS = ["Köln", "東京", 'say "hi"', "back\\slash", "two\nlines", "a\u2028b", "tab\there", "<b> & </b>", "😀", "#1 ."]
_TYPED = [
    ("7", "int"),
    ("-012", "integer"),
    ("1.50", "decimal"),
    ("true", "boolean"),
    ("2020-02-29", "date"),
    ("5.1507351234E1", "double"),
    ("1.2345678", "float"),
    ("2020-10-10T10:00:00.250Z", "dateTime"),
    ("x", "string"),
]


def random_triples(seed: int, entities: int) -> list[ox.Triple]:
    """About eight triples an entity. Its blank nodes include twins, chains and cycles."""
    rng = random.Random(seed)

    def iri(name: str) -> ox.NamedNode:
        return ox.NamedNode(expand(name) if ":" in name else EX + name)

    nodes = [iri(f"{rng.choice(['Köln', 'city', '東京'])}_{number}_x") for number in range(entities)]
    triples = []
    for number, node in enumerate(nodes):
        text, datatype = rng.choice(_TYPED)
        triples += [
            (node, "rdf:type", iri(rng.choice(["City", "River"]))),
            (node, "rdfs:label", ox.Literal(f"{rng.choice(_TEXTS)} {number}", language=rng.choice(["en", "de-at"]))),
            (node, "note", ox.Literal(rng.choice(_TEXTS))),
            (node, f"{datatype}Value", ox.Literal(text, datatype=iri(f"xsd:{datatype}"))),
            (node, rng.choice(["near", "partOf"]), rng.choice(nodes)),
            (node, "foaf:depiction", iri(f"img/{number}.png")),
        ]
        if number % 9 == 0:
            triples.append((node, "owl:sameAs", iri(f"other/{number}")))
        for _ in range(rng.choice([0, 0, 0, 1, 2])):
            chain = [ox.BlankNode() for _ in range(rng.randint(1, 3))]
            triples += [(one, "part", other) for one, other in zip([node, *chain], chain, strict=False)]
            triples.append((chain[-1], "part", chain[0] if rng.random() < 0.3 else ox.Literal("end")))
    rng.shuffle(triples)
    return [ox.Triple(subject, iri(predicate), value) for subject, predicate, value in triples]
