"""One graph, however it is written down."""

import bz2
import gzip
import lzma
import random
import tarfile

import pyoxigraph as ox
import pytest
import rdflib

from inputs.graphs import EX, HEADER, edges, entities, names, tables, turtle, values, write
from inputs.samples import random_triples
from kgalign.errors import InputError
from kgalign.graph import Literal
from kgalign_adapters import load
from kgalign_adapters.iris import iri_term
from kgalign_adapters.read.link_files import read_links
from kgalign_adapters.read.loading import from_triples, read
from kgalign_adapters.read.rdf import collector

COMPRESSIONS = {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}


@pytest.mark.parametrize("compression", COMPRESSIONS)
@pytest.mark.parametrize("extension", ["nt", "nq", "ttl", "trig", "rdf", "owl", "jsonld"])
def test_every_syntax_and_compression_gives_the_same_graph(tmp_path, extension, compression):
    syntax = ox.RdfFormat.from_extension(extension) or ox.RdfFormat.RDF_XML
    triples = random_triples(1, 60)  # new blank node labels each time
    random.Random(extension + compression).shuffle(triples)
    if syntax.supports_datasets:
        triples = [ox.Quad(*triple, ox.NamedNode(f"{EX}g{number % 3}")) for number, triple in enumerate(triples)]
    path = write(
        tmp_path / f"g.{extension}{compression}", COMPRESSIONS[compression](ox.serialize(triples, format=syntax))
    )
    assert tables(load(path, strict=True)) == tables(from_triples(random_triples(1, 60)))


@pytest.mark.parametrize(("extension", "syntax"), [("ttl", "turtle"), ("rdf", "xml"), ("jsonld", "json-ld")])
def test_files_that_rdflib_wrote_give_the_same_graph(tmp_path, extension, syntax):
    triples = [t for t in random_triples(2, 40) if "double" not in t.predicate.value]  # rdflib rounds them in Turtle
    graph = rdflib.Graph().parse(data=ox.serialize(triples, format=ox.RdfFormat.TURTLE), format="turtle")
    path = write(tmp_path / f"g.{extension}", graph.serialize(format=syntax))
    assert tables(load(path)) == tables(from_triples(triples))


@pytest.mark.parametrize("seed", range(25))
def test_order_repeats_and_blank_labels_do_not_matter(seed, monkeypatch):
    expected = tables(from_triples(random_triples(seed, 30)))
    monkeypatch.setattr(collector, "_BATCH", 30)
    monkeypatch.setattr(collector, "_COMPACT_FROM", 90)
    triples = random_triples(seed, 30) * 2
    random.Random(seed).shuffle(triples)
    assert tables(from_triples(triples)) == expected


@pytest.mark.parametrize("seed", range(5))
def test_tables_are_sorted_and_distinct(seed):
    found = tables(from_triples(random_triples(seed, 40)))
    for name in "edges", "types", "attributes":
        assert found[name] == sorted(map(list, set(map(tuple, found[name]))))
    for name in "predicates", "literals", "image_links", "same_as":
        assert found[name] == sorted(set(found[name]))
    for name in "names", "images":
        assert [row[0] for row in found[name]] == sorted(row[0] for row in found[name])


@pytest.mark.parametrize("seed", range(10))
def test_whatever_is_written_parses_strictly(seed):
    rng = random.Random(seed)
    pieces = [*'<>"{}|^`\\ \n\t#%[]:/?@é\ud83d😀\x00\x7f\ufffe\ue000a', "%2", "%41", "//", "> } ; DROP ALL #"]
    for _ in range(300):
        iri = rng.choice([EX, "http://", "urn:", ""]) + "".join(rng.choices(pieces, k=rng.randint(0, 6)))
        term = iri_term(iri)
        (triple,) = ox.parse(f"{term} {term} {term} .", ox.RdfFormat.N_TRIPLES)
        assert iri_term(triple.subject.value) == term
        assert next(ox.Store().query(f"SELECT ?x {{ VALUES ?x {{ {term} }} }}"))["x"] == triple.subject


def test_only_offending_characters_change():
    assert iri_term(f"{EX}Köln_(Stadt)%20#a") == f"<{EX}Köln_(Stadt)%20#a>"
    assert iri_term(f"{EX}Köln a|b#c#d 100%") == f"<{EX}Köln%20a%7Cb#c%23d%20100%25>"


def test_numbers_have_one_spelling():
    graph = turtle(':a :p "+007"^^xsd:int, 7, 1.50, "1.5"^^xsd:decimal, 1e3, "1"^^xsd:boolean, "many"^^xsd:int .')
    assert [value.text for value in graph.literals if value.datatype] == ["1.5", "1000.0", "7", "many", "true"]


@pytest.mark.parametrize("extension", ["nt", "ttl", "rdf", "jsonld"])
def test_a_byte_order_mark_is_skipped(tmp_path, extension):
    triples = random_triples(3, 5)
    content = b"\xef\xbb\xbf" + ox.serialize(triples, format=ox.RdfFormat.from_extension(extension))
    assert tables(load(write(tmp_path / f"g.{extension}", content), strict=True)) == tables(from_triples(triples))


@pytest.mark.parametrize("ending", [b"\r\n", b"\r"])
@pytest.mark.parametrize("extension", ["nt", "ttl", "rdf"])
def test_line_endings_do_not_matter(tmp_path, extension, ending):
    triples = random_triples(3, 20)
    content = ox.serialize(triples, format=ox.RdfFormat.from_extension(extension)).replace(b"\n", ending)
    assert tables(load(write(tmp_path / f"g.{extension}", content), strict=True)) == tables(from_triples(triples))


@pytest.mark.parametrize("compression", [".gz", ".bz2", ".xz"])
def test_concatenated_streams_are_all_read(tmp_path, compression):
    content = b"".join(COMPRESSIONS[compression](f'\ufeff<{EX}{name}> <{EX}p> "x" .\n'.encode()) for name in "ab")
    assert entities(load(write(tmp_path / f"g.nt{compression}", content), strict=True)) == {"a", "b"}


def test_a_side_may_be_several_files_or_a_folder(tmp_path):
    one = write(tmp_path / "one.ttl", HEADER + ':a :p _:b . _:b :q "first" .')
    two = write(tmp_path / "deep/two.nt", f'<{EX}c> <{EX}p> _:b .\n_:b <{EX}q> "second" .\n')
    write(tmp_path / "package.json", "{")
    write(tmp_path / "._one.ttl", b"\x00")
    graph = load(tmp_path)
    assert len({node for node, _ in values(graph)}) == 2, "a label names another node in each file"
    assert tables(graph) == tables(load([two, one, one]))
    assert graph.checksum == load([two, one]).checksum != load(one).checksum


@pytest.mark.parametrize("extension", ["ttl", "nt"])
def test_relative_iris_are_never_shared_and_tell_no_path(tmp_path, extension):
    left = load(write(tmp_path / f"a/g.{extension}", f'<#me> <{EX}p> <other> .\n<other> <{EX}p> "1" .\n'))
    right = load(write(tmp_path / f"b/g.{extension}", f'<#me> <{EX}p> <other> .\n<other> <{EX}p> "2" .\n'))
    assert len(entities(left)) == 2 and not entities(left) & entities(right)
    assert tmp_path.name not in repr(tables(left))
    assert "--base" in left.notes[0]
    assert entities(load(tmp_path / f"a/g.{extension}", base=f"{EX}doc")) == {"doc#me", "other"}


def test_a_base_must_be_absolute(tmp_path):
    with pytest.raises(InputError, match="not a valid absolute IRI"):
        load(write(tmp_path / "g.ttl", ""), base="data/")


def test_triple_terms_say_nothing_about_entities():
    graph = turtle(':a :knows :b ~ :claim {| :certainty 0.4 |} . :a rdfs:label "A"@EN--ltr .')
    assert entities(graph) == {"a", "b"}
    assert edges(graph) == {("a", "b")}
    assert Literal("A", "en") in graph.literals


def test_positive_w3c_tests_parse(shared, tmp_path):
    with tarfile.open(shared / "w3c-rdf-tests.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    query = """SELECT ?file { ?test a ?kind ; <http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#action> ?file
               FILTER(!CONTAINS(STR(?kind), "Negative")) }"""
    files = set()
    for manifest in tmp_path.rglob("manifest.ttl"):
        store = ox.Store()
        store.load(path=manifest, base_iri="test:/")
        files |= {manifest.parent / row["file"].value.removeprefix("test:/") for row in store.query(query)}
    assert len(files) > 350
    for file in files:
        expected = collector.Collector()
        expected.document(EX).add(ox.parse(path=file, base_iri=EX))
        assert read(file, strict=True, base=EX).triples == len(expected.statements().triples), file.name


@pytest.mark.parametrize("task", ["countries", "doremus-4het", "doremus-ht", "restaurants", "spimbench"])
def test_every_gold_entity_of_a_real_graph_is_linkable(shared, task):
    folder = shared / "tasks" / task
    for side, iris in enumerate(zip(*read_links(folder / "gold.tsv"), strict=True), 1):
        graph = load(list(folder.glob(f"kg{side}.*")), downloads=None)
        assert all(graph.linkable[graph.index[iri]] for iri in iris)
        assert names(graph)
