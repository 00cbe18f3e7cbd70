"""Files as they come: in other encodings, packed, piped, in folders, or under another format's name."""

import gzip
import json
import subprocess
import sys
import zipfile

import pytest

from inputs.graphs import CASES, EX, HEADER, edges, entities, names, turtle, values, write
from kgalign.errors import InputError
from kgalign_adapters import load, read_links
from kgalign_adapters.read.limits import MAX_TERM_LENGTH
from kgalign_adapters.read.loading import read

RDF = f'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="{EX}">'
LINES = [f'<{EX}e{number}> <{EX}p> "v{number}" .\n' for number in range(6)]


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("name", ["ascii.rdf", "latin1.rdf", "u16.rdf", "utf8.rdf"])
def test_xml_is_read_in_the_encoding_that_it_declares(name):
    assert names(load(CASES / name)) == {"http://a.example/id/p1": ["Café"]}


def test_xml_in_an_encoding_of_several_bytes(tmp_path):
    text = f'<?xml version="1.0" encoding="Shift_JIS"?>{RDF}<City rdf:about="{EX}t" name="東京"/></rdf:RDF>'
    text = text.replace(" name=", f' xmlns:e="{EX}" e:name=')
    assert names(load(write(tmp_path / "g.rdf", text.encode("shift_jis"))))["t"] == ["東京"]


@pytest.mark.parametrize(("name", "count"), [("folder", 9), ("turtle.owl", 5), ("lines.json", 3)])
def test_nothing_is_left_out(name, count):
    graph = load(CASES / name)
    assert (len(entities(graph)), graph.notes) == (count, [])


def test_a_folder_names_what_is_not_read_and_follows_links(tmp_path):
    for name, content in {"g/a.nt": LINES[0], "far/b.nt": LINES[1], "g/c.nt.lz4": "", "g/d.json": "{}"}.items():
        write(tmp_path / name, content)
    for name in ("g/.git/e.nt", "g/.DS_Store", "g/f.png"):
        write(tmp_path / name, LINES[2])
    zipped(tmp_path / "g/h.zip", {"h.nt": LINES[3]})
    (tmp_path / "g/near").symlink_to(tmp_path / "far")
    (tmp_path / "g/loop").symlink_to(tmp_path / "g")
    graph = load(tmp_path / "g")
    assert entities(graph) == {"e0", "e1", "e3"}
    assert graph.notes == [f"2 files in {tmp_path / 'g'} not read: c.nt.lz4, d.json. --add reads one by its name."]


def test_a_zip_archive_is_read_as_a_folder(tmp_path):
    files = {"a.nt": LINES[0], "d/b.ttl.gz": gzip.compress(LINES[1].encode()), "__MACOSX/._a.nt": "x", "README": ""}
    graph = load(archive := zipped(tmp_path / "g.zip", files))
    assert entities(graph) == {"e0", "e1"}
    assert "README" in graph.notes[0]
    assert list(graph.files) == [str(archive)]
    assert read_links(zipped(tmp_path / "s.zip", {"s.csv": "urn:a,urn:b"})) == [("urn:a", "urn:b")]
    assert names(load(zipped(tmp_path / "t.zip", {"t.csv": "id,name\n1,Bonn"}), base=EX)) == {"1": ["Bonn"]}


@pytest.mark.parametrize(
    "content",
    [
        "".join(LINES[:2]),
        "".join(LINES[:2]).replace(" .", " <urn:g> ."),
        HEADER + ":e0 :p 1 . :e1 :p 2 .",
        f'{RDF}<City rdf:about="{EX}e0"/><City rdf:about="{EX}e1"/></rdf:RDF>',
        "id;name\n1;Bonn\n2;Ulm\n",
    ],
    ids=["nt", "nq", "ttl", "rdf", "csv"],
)
def test_standard_input(content):
    command = [sys.executable, "-m", "kgalign_cli", "inspect", "-", "--json"]
    done = subprocess.run(command, input=content, capture_output=True, text=True)
    assert json.loads(done.stdout or "{}").get("entities") == 2, done.stderr


def test_a_bad_line_of_line_based_turtle_costs_no_other(tmp_path):
    reading = read([write(tmp_path / "first.ttl", HEADER + ":a :p [ :q 1 ] ."), CASES / "dbpedia.ttl.bz2"])
    assert (reading.triples, [line.number for line in reading.bad_lines]) == (8, [6])
    with pytest.raises(InputError, match="line 6"):
        load(CASES / "dbpedia.ttl.bz2", strict=True)


@pytest.mark.parametrize("rest", ["<a:s> <a:p> 1 .", "<a:s> <a:p> <a:o> ;\n <a:q> <a:o> .", "<a:s>\n<a:p> <a:o> ."])
def test_other_turtle_is_never_skipped_as_bad_lines(tmp_path, rest):
    with pytest.raises(InputError, match="not valid Turtle"):
        load(write(tmp_path / "g.ttl", "".join([*LINES, rest, '\n<a:s> <a:p> "open .\n', *LINES])))


@pytest.mark.parametrize(
    ("name", "content", "real"),
    [
        ("owlxml.owl", None, "OWL/XML"),
        ("wd.json", None, "Wikidata's own JSON"),
        ("gzipped.nt", None, "gzip"),
        ("g.owl", "Prefix(:=<http://a.example/>)\nOntology()", "functional syntax"),
        ("g.ttl", f"{RDF}</rdf:RDF>", "it is RDF/XML, not Turtle"),
        ("g.nt", "<a:s> <a:p> <a:o> <a:g> .", "it is N-Quads"),
        ("g.xml", HEADER, "it is Turtle"),
        ("g.ttl", HEADER.encode("utf-16"), "UTF-16"),
        ("g.rdf", "<!DOCTYPE html>\n<html>", "HTML"),
        ("g.hdt", "$HDT", "HDT"),
        ("g.csv", b"PK\x03\x04", "workbook"),
        ("g.csv", '[{"id": 1}]', "JSON"),
    ],
)
def test_a_refusal_names_the_real_format(tmp_path, name, content, real):
    with pytest.raises(InputError, match=real):
        load(CASES / name if content is None else write(tmp_path / name, content))


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("g.rdf", RDF + '<City rdf:about="a:b"><p>TEXT</p></City></rdf:RDF>'),
        ("attribute.rdf", RDF + '<City rdf:about="a:TEXT"/></rdf:RDF>'),
        ("g.jsonld", '{"@id": "a:b", "a:p": "TEXT"}'),
    ],
)
def test_an_endless_literal_is_refused_before_the_parser_sees_it(tmp_path, monkeypatch, name, form):
    monkeypatch.delattr("pyoxigraph.parse")
    with pytest.raises(InputError, match="longer than"):
        load(write(tmp_path / name, form.replace("TEXT", "x" * (MAX_TERM_LENGTH + 1))))


def test_schema_org_references_are_edges_and_its_addresses_values(tmp_path):
    book = {"id": f"{EX}b", "isPartOf": [f"{EX}s", "The Series"], "isBasedOn": f"{EX}o", "downloadUrl": f"{EX}b.pdf"}
    graph = load(write(tmp_path / "g.jsonld", json.dumps({"@context": "https://schema.org", **book})))
    assert edges(graph) == {("b", "s"), ("b", "o")}
    assert values(graph) == {("b", "The Series"), ("b", f"{EX}b.pdf")}


def test_only_wikidatas_items_are_entities():
    targets = {
        "<http://www.wikidata.org/prop/direct-normalized/P214>": "http://viaf.org/viaf/1",
        "wdt:P51": "http://commons.wikimedia.org/wiki/Special:FilePath/Anthem.ogg",
        "wdt:P3896": "http://commons.wikimedia.org/data/main/Data:Bonn.map",
        "wdt:P973": "https://example.com/about",
    }
    graph = turtle("wd:Q1 wdt:P17 wd:Q2 ;" + ";".join(f"{verb} <{iri}>" for verb, iri in targets.items()) + ".")
    assert entities(graph) == {f"http://www.wikidata.org/entity/Q{number}" for number in (1, 2)}
    assert {text for _, text in values(graph)} == set(targets.values())
