"""Randomly damaged input is read or refused, and never crashes."""

import random
from collections import Counter

import pyoxigraph as ox
import pytest

from inputs.graphs import EX, picture, write
from inputs.samples import random_triples
from inputs.test_link_files import FILES
from kgalign.errors import InputError
from kgalign_adapters import load
from kgalign_adapters.iris import expand
from kgalign_adapters.read import vocabulary
from kgalign_adapters.read.choices import Choices
from kgalign_adapters.read.images.pixels import NoImage, small_copy
from kgalign_adapters.read.link_files import read_links
from kgalign_adapters.read.loading import from_triples

ROUNDS = 60


def damaged(content, rng):
    start = rng.randrange(len(content))
    insert = rng.choice([b"", b'"', b"<", b">", b"\n", b"\\", b"\xff", b"\0", b"[", b"&", b":", b" ", rng.randbytes(4)])
    return content[:start] + insert + content[start + rng.choice([0, 1, 9, len(content)]) :]


def outcomes(attempt, seed):
    rng, counts = random.Random(seed), Counter()
    for _ in range(ROUNDS):
        try:
            attempt(rng)
            counts["read"] += 1
        except (InputError, NoImage):
            counts["refused"] += 1
    return counts


@pytest.mark.parametrize("extension", ["nt", "nq", "ttl", "rdf", "jsonld"])
def test_graph_files(tmp_path, extension):
    content = ox.serialize(random_triples(0, 3), format=ox.RdfFormat.from_extension(extension))
    counts = outcomes(lambda rng: load(write(tmp_path / f"g.{extension}", damaged(content, rng))), extension)
    assert counts["read"] and counts["refused"]


@pytest.mark.parametrize("name", ["excel.csv", "links.sssom.tsv", "with-hash.rdf"])
def test_link_files(tmp_path, name):
    counts = outcomes(lambda rng: read_links(write(tmp_path / name, damaged(FILES[name].encode(), rng))), name)
    assert counts["read"] and counts["refused"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP"])
def test_pictures(kind):
    content = picture(kind=kind, size=(460, 2))
    assert outcomes(lambda rng: small_copy(damaged(content, rng)), kind)["refused"]


def test_known_terms_in_any_arrangement():
    known = [iri for terms in vars(vocabulary).values() if isinstance(terms, list) for iri in terms]
    known += map(expand, ["crm:P1_is_identified_by", "crm:P138_represents", "crm:P190_has_symbolic_content"] * 5)
    nodes = [ox.BlankNode("b"), ox.BlankNode("c"), *(ox.NamedNode(EX + name) for name in ("a", "b", "c.png"))]
    objects = nodes + [ox.Literal(text) for text in ("", "x", "d.png", f"{EX}a")]

    def attempt(rng):
        terms = [ox.NamedNode(iri) for iri in [*rng.sample(known, 8), expand("rdf:type")]]
        triples = [
            ox.Triple(rng.choice(nodes), rng.choice(terms), rng.choice(objects + terms[:2]))
            for _ in range(rng.randrange(25))
        ]
        graph = from_triples(triples, choices=Choices(identify_by=[terms[0].value] * rng.randrange(2)))
        assert all(graph.nodes[node] in graph.index for node in graph.linkable.nonzero()[0])
        for table in graph.edges[:, ::2], graph.types, graph.attributes[:, 0], graph.names[:, 0], graph.images[:, 0]:
            assert ((table >= 0) & (table < len(graph))).all()

    assert outcomes(attempt, 0)["read"]
