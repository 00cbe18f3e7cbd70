"""Damaged and hostile files."""

import bz2
import gzip
import json
import lzma
import random

import pyoxigraph as ox
import pytest

from inputs.graphs import EX, HEADER, entities, names, tables, values, write
from inputs.samples import random_triples
from kgalign.errors import InputError
from kgalign_adapters import load
from kgalign_adapters.iris import iri_term
from kgalign_adapters.read import streams
from kgalign_adapters.read.limits import MAX_NESTING, MAX_TERM_LENGTH
from kgalign_adapters.read.loading import read

RDF = f'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="{EX}">\n'
BAD_LINES = {
    "unclosed quote": b'<a:s> <a:p> "open .',
    "two unclosed quotes": b'<a:s> <a:p> "open\nand shut" .',
    "unclosed IRI": b"<a:s> <a:p> <a:o .",
    "escaped quote in an IRI": b'<a:s\\"x> <a:p> <a:o> .',
    "image IRI over two lines": b"<a:s> <http://xmlns.com/foaf/0.1/depiction> <http://example.org/a\nb.jpg> .",
    "no dot": b"<a:s> <a:p> <a:o>",
    "not UTF-8": b'<a:s> <a:p> "K\xf6ln" .',
    "lone surrogate": b'<a:s> <a:p> "\\uD83D" .',
    "terminal codes": b"\x1b[2J\x00",
}


def good(count):
    return [f'<{EX}e{number}> <{EX}p> "v{number}" .'.encode() for number in range(count)]


@pytest.mark.parametrize("extension", ["nt", "nq"])
@pytest.mark.parametrize("fault", BAD_LINES)
def test_a_bad_line_is_named_and_its_neighbours_are_intact(tmp_path, fault, extension):
    lines = good(6)
    path = write(tmp_path / f"g.{extension}", b"\n".join([*lines[:3], BAD_LINES[fault], *lines[3:], b""]))
    reading = read(path)
    assert values(reading.graph) == {(f"e{number}", f"v{number}") for number in range(6)}
    assert reading.triples == 6
    assert [line.number for line in reading.bad_lines] == [4, 5][: BAD_LINES[fault].count(b"\n") + 1]
    assert "line 4" in reading.graph.notes[0] and reading.graph.notes[0].isprintable()
    with pytest.raises(InputError, match=rf"g\.{extension}, line 4: "):
        load(path, strict=True)


def test_an_iri_broken_before_its_fragment_is_not_joined_up(tmp_path):
    reading = read(write(tmp_path / "g.nt", b"\n".join([b"<a:s> <a:p\n#type> <a:o> .", *good(2)])))
    assert (reading.triples, [line.number for line in reading.bad_lines]) == (2, [1])


def test_a_quad_that_lost_a_bracket_is_not_taken_for_a_triple(tmp_path):
    reading = read(write(tmp_path / "g.nq", b"\n".join([b"<a:s> <a:p <a:o> <a:g> .", *good(2)])))
    assert (reading.triples, [line.number for line in reading.bad_lines]) == (2, [1])


@pytest.mark.parametrize("seed", range(20))
def test_random_damage_costs_only_the_damaged_lines(tmp_path, seed, monkeypatch):
    monkeypatch.setattr(streams, "_BLOCK_BYTES", 700)
    rng = random.Random(seed)
    lines = [*ox.serialize(random_triples(seed, 20), format=ox.RdfFormat.N_TRIPLES).splitlines(), b"", b"# note"]
    damaged = sorted(rng.sample(range(len(lines) - 2), 8))
    ending = rng.choice([b"\n", b"\r\n"])
    kept = write(tmp_path / "kept.nt", b"\n".join(line for n, line in enumerate(lines) if n not in damaged))
    for number in damaged:
        lines[number] = lines[number][: rng.randrange(1, lines[number].index(b"> ") + 6)]
    reading = read(write(tmp_path / "g.nt", ending.join(lines)))
    assert [line.number - 1 for line in reading.bad_lines] == damaged
    assert tables(reading.graph) == tables(load(kept))


def test_invalid_iris_are_loaded_and_the_user_is_told(tmp_path):
    odd = ["a#b#c", "a|b", "a b", "\\uD83D\\uDE00"]
    graph = load(write(tmp_path / "g.nt", "".join(f'<{EX}{name}> <{EX}p> "x"@hunengfreeng .\n' for name in odd)))
    assert entities(graph) == {"a#b#c", "a|b", "a b", "😀"}
    assert "3 entities have an invalid IRI" in graph.notes[0]
    written = "".join(f"{iri_term(iri)} <a:p> <a:o> .\n" for iri in graph.nodes)
    assert len(set(ox.parse(written, ox.RdfFormat.N_TRIPLES))) == 4


def cut(compress):
    return compress(b"\n".join(good(3000)))[:-40]


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
DEEP = MAX_NESTING + 1
REFUSALS = {
    "empty.nt": ("# nothing\n", "is empty"),
    "g.txt": (HEADER, "Cannot tell the format.*looks like Turtle"),
    "plain.nt.gz": (good(1)[0], "Not a gzipped file"),
    "cut.nt.gz": (cut(gzip.compress), "cut short"),
    "cut.ttl.gz": (cut(gzip.compress), "cut short"),
    "cut.nt.bz2": (cut(bz2.compress), "cut short"),
    "cut.trig.xz": (cut(lzma.compress), "cut short"),
    "cut.nt": (b"\n".join(good(50))[:-5], "line 50: .*cut short"),
    "cut.ttl": ("<a:s> <a:p> <a:o> .\n<a:s> <a:p> <a:o> ;", "line 2: .*Unexpected end"),
    "cut.rdf": (RDF + '<City rdf:about="a:b"/>\n', "line 3: .*cut short"),
    "cut.jsonld": ('{"@id": "a:b",\n "a:p": [1,', "line 2: .*cut short"),
    "page.nt": ("<html>\n<body>Not found</body>\n</html>\n", "an HTML page"),
    "fifth.nt": (b"\n".join(good(800) + [b"junk ."] * 200), "line 801: .*200 of the 1,000 lines"),
    "turtle.nt": (HEADER + ":a :p :b .", "line 1: this is Turtle"),
    "prefix.ttl": ("<a:s> <a:p> <a:o> .\n\nex:s <a:p> 1 .", "line 3: .*ex:"),
    "merged.ttl": ("<a:s> <a:p> 1 .\n<a:s> <a:p> <a:o ;\n <a:q>, <a:r> .", "line 2: .*not closed"),
    "grammar.rdf": (RDF + '<City rdf:about="a:b"/>\n<rdf:li/>\n</rdf:RDF>', "line 3: .*not valid RDF/XML"),
    "tags.rdf": (RDF + "<City>\n</Town></rdf:RDF>", "line 3: .*mismatched tag"),
    "junk.nt": ("one\ntwo\n", "line 1: .*largely unreadable"),
    "undeclared.rdf": (f"{RDF}<Köln/></rdf:RDF>".encode("latin-1"), "not UTF-8 text"),
    "unknown.rdf": ('<?xml version="1.0" encoding="klingon"?>' + RDF + "</rdf:RDF>", "klingon"),
    "laughs.rdf": (f'<!DOCTYPE r [<!ENTITY e0 "ha">{LAUGHS}]>{RDF}</rdf:RDF>', "entity may expand"),
    "hidden.rdf": (f'<!DOCTYPE r [<!ENTITY e0 "ha"><!-- {LAUGHS} -->]>{RDF}</rdf:RDF>', "entity may expand"),
    "external.rdf": (f'<!DOCTYPE r [<!ENTITY e SYSTEM "secret.txt">]>{RDF}</rdf:RDF>', "external"),
    "deep.rdf": (RDF + "<City><p>" * DEEP + "</p></City>" * DEEP + "</rdf:RDF>", "levels deep"),
    "deep.jsonld": ('{"a:p":' * DEEP + "1" + "}" * DEEP, "levels deep"),
    "deeper.jsonld": ("[" * 200_000, "levels deep"),
    "deep.nt": ("<a:s> <a:p> " + "<<( <a:s> <a:p> " * DEEP + "<a:o>" + " )>>" * DEEP + " .", "levels deep"),
    "deep.ttl": (
        "<a:s> <a:p> " + "<<( <a:s> <a:p> " * DEEP + "1" + f" )>> #{'.' * 9000}\n" * DEEP + ".",
        "levels deep",
    ),
    "ontology.ttl": (HEADER + ":City a owl:Class .", "no entity to link.*owl:Class"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_a_broken_file_is_refused_with_its_name_line_and_cause(tmp_path, name):
    content, cause = REFUSALS[name]
    with pytest.raises(InputError, match=cause) as refusal:
        load(write(tmp_path / name, content))
    assert name in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "length"), [("g.nt", 2 * MAX_TERM_LENGTH), ("g.ttl", MAX_TERM_LENGTH + 1), ("g.ttl", 2 * MAX_TERM_LENGTH)]
)
def test_an_endless_literal_is_refused(tmp_path, name, length):
    with pytest.raises(InputError, match="longer than 10,000,000"):
        load(write(tmp_path / name, f'<a:s> <a:p> "{"x" * length}" .\n'))


def test_what_is_within_the_limits_is_read(tmp_path):
    assert len(load(write(tmp_path / "g.nt", f'<a:s> <a:p> "{"x" * 3_000_000}" .\n')).attributes) == 1
    nested = '{"@id": "a:s", ' + '"a:p": {' * (MAX_NESTING - 1) + '"a:p": 1' + "}" * MAX_NESTING
    assert len(load(write(tmp_path / "g.jsonld", nested)).edges) == MAX_NESTING - 1
    doctype = f'<!DOCTYPE rdf:RDF [<!ENTITY ex "{EX}"><!ENTITY city "&ex;city/">]>'
    assert entities(load(write(tmp_path / "g.owl", f'{doctype}{RDF}<City rdf:about="&city;Bonn"/></rdf:RDF>'))) == {
        "city/Bonn"
    }


def test_missing_inputs_are_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.nt does not exist"):
        load(tmp_path / "gone.nt")
    with pytest.raises(InputError, match=r"holds no \.nt"):
        load(tmp_path)
    with pytest.raises(InputError, match="image folder"):
        load(write(tmp_path / "g.nt", good(1)[0]), images=tmp_path / "gone")


@pytest.mark.parametrize(
    "context",
    ["http://schema.org", "https://schema.org/", ["https://schema.org", {"x": EX}], {"@import": "https://schema.org"}],
)
def test_schema_org_needs_no_request(tmp_path, context):
    document = {"@context": context, "id": f"{EX}b1", "type": "Book", "name": "Emma", "image": "covers/1.jpg"}
    graph = load(write(tmp_path / "g.jsonld", json.dumps(document)))
    assert names(graph)["b1"] == ["Emma"]
    assert graph.image_links == ["covers/1.jpg"]


def test_another_remote_context_is_named_and_not_fetched(tmp_path, server):
    document = {"@id": f"{EX}a", f"{EX}p": {"@context": f"{server.url}/context", "q": 1}}
    with pytest.raises(InputError, match=f"context {server.url}/context"):
        load(write(tmp_path / "g.jsonld", json.dumps(document)))
    assert not server.requests
