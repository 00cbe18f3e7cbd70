"""The public functions, and that every way in gives the same links."""

import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pyoxigraph as ox
import pytest
import rdflib
from pykeen.triples import TriplesFactory

import kgalign_adapters
from integrations.samples import QUICK, SAME_AS, alignment_of, many_links, n_triples, twins
from kgalign import InputError, Link, align
from kgalign_adapters import load, open_run, read_links, save, save_run, to_dataframe, to_rdflib

TABLES = ("linkable", "edges", "types", "attributes", "names")


def facts(graph):
    return graph.nodes, graph.predicates, graph.literals, *(getattr(graph, name).tolist() for name in TABLES)


def ways_in(path, graph, oxigraph, virtuoso):
    """One N-Triples file's graph by each way that keeps literals."""
    store, dataset = ox.Store(), rdflib.Dataset()
    store.load(path=path, to_graph=ox.NamedNode(graph))
    dataset.graph(rdflib.URIRef(graph)).parse(path)
    yield "rdflib.Graph", load(rdflib.Graph().parse(path))
    yield "rdflib.Dataset", load(dataset)
    yield "pyoxigraph.Store", load(store)
    for name, server in (("Oxigraph", oxigraph), ("Virtuoso", virtuoso)):
        server.put(graph, path.read_bytes())
        yield name, load(server.query_url, graph=graph)


def test_every_way_in_gives_the_examples_graphs(example, tmp_path, graph, oxigraph, virtuoso):
    for side in ("kg1", "kg2"):
        triples = ox.parse(path=example / f"{side}.ttl", base_iri="http://images.example/")
        ox.serialize(triples, path := tmp_path / f"{side}.nt")
        expected = load(path)
        for name, loaded in ways_in(path, f"{graph}/{side}", oxigraph, virtuoso):
            assert facts(loaded) == facts(expected), name
            assert loaded.image_links == expected.image_links, name


def test_every_way_in_gives_the_same_links(tmp_path, graph, oxigraph, virtuoso):
    *sides, gold = twins()
    graphs = {}
    for number, triples in enumerate(sides):
        (path := tmp_path / f"{number}.nt").write_text(n_triples(triples))
        own = {"file": load(path), "TriplesFactory": load(TriplesFactory.from_path(path))}
        for name, loaded in [*own.items(), *ways_in(path, f"{graph}/{number}", oxigraph, virtuoso)]:
            graphs.setdefault(name, []).append(loaded)
    links = {name: align(*pair, seeds=gold[:20], settings=QUICK).links() for name, pair in graphs.items()}
    assert len({link[:2] for link in links["file"]} & set(gold)) > 40
    assert len(links) == 7
    assert links == dict.fromkeys(links, links["file"])


def test_rdflib_keeps_blank_nodes_and_literals(tmp_path):
    (path := tmp_path / "kg.ttl").write_text(
        '<urn:a> <urn:p> [ <urn:q> 1.50, "x"@EN-gb, "007"^^<http://www.w3.org/2001/XMLSchema#int>, true, "_:y", 1e3 ] .'
    )
    assert facts(load(rdflib.Graph().parse(path))) == facts(load(path))


def test_one_named_graph_is_chosen():
    quads = "<urn:a> <urn:p> <urn:b> <urn:one> .\n<urn:c> <urn:p> <urn:d> <urn:two> .\n<urn:e> <urn:p> <urn:f> .\n"
    store, dataset = ox.Store(), rdflib.Dataset()
    store.load(quads, ox.RdfFormat.N_QUADS)
    dataset.parse(data=quads, format="nquads")
    for source in (store, dataset):
        assert load(source, graph="urn:two").nodes == ["urn:c", "urn:d"]
        assert len(load(source)) == 6
        with pytest.raises(InputError, match=r"\(urn:three\) is empty"):
            load(source, graph="urn:three")


def test_what_cannot_be_loaded_is_named():
    with pytest.raises(InputError, match="Cannot load a dict"):
        load({})
    with pytest.raises(InputError, match="no named graphs"):
        load(rdflib.Graph(), graph="urn:g")


@pytest.fixture(scope="module")
def by_vectors():
    """An alignment in which vectors are the only evidence beside the seeds."""
    *sides, gold = twins()
    pictures = np.random.default_rng(0).normal(size=(len(gold), 12))
    graphs = [
        load(
            rdflib.Graph().parse(data=n_triples(triples), format="nt"),
            vectors={"image": {link[end]: picture for link, picture in zip(gold, pictures, strict=True)}},
        )
        for end, triples in enumerate(sides)
    ]
    settings = replace(QUICK, without=("name", "graph", "relation"))
    return align(*graphs, seeds=gold[:20], settings=settings), gold


def test_precomputed_vectors_align(by_vectors):
    alignment, gold = by_vectors
    assert {link[:2] for link in alignment} == set(gold)
    left, right = gold[-1]
    assert alignment.modality_weights_of(left) == {"image": 1.0}
    assert np.allclose(alignment.embedding_of(left), alignment.embedding_of(right), atol=1e-5)
    assert not np.allclose(alignment.embedding_of(left), alignment.embedding_of(gold[0][1]), atol=1e-2)
    with pytest.raises(InputError, match="is in neither"):
        alignment.embedding_of("urn:nobody")


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        ({"sound": {"urn:a": [1]}}, "not one of graph, relation"),
        ({"image": {"urn:z": [1]}}, "No key of the image vectors"),
        ({"image": {"urn:a": [1], "urn:b": [1, 2]}}, "of one shape"),
        ({"image": {"urn:a": [[1, 2]]}}, "a row of numbers"),
        ({"name": {"urn:a": [1], "urn:b": [np.nan]}}, "of 'urn:b' holds NaN"),
    ],
)
def test_bad_vectors_are_refused(vectors, message):
    with pytest.raises(InputError, match=message):
        load(rdflib.Graph().parse(data="<urn:a> <urn:p> <urn:b> .", format="nt"), vectors=vectors)


def test_an_alignment_is_saved_and_reopened(by_vectors, tmp_path):
    alignment, gold = by_vectors
    save_run(alignment, tmp_path / "run")
    reopened = open_run(tmp_path / "run")
    assert list(reopened) == list(alignment)
    save(reopened, tmp_path / "links.ttl")
    assert set(read_links(tmp_path / "links.ttl")) == set(gold)


def test_links_as_a_graph_and_as_a_frame():
    alignment = alignment_of(many_links(100))
    sure = [link for link in many_links(100) if link.confidence >= 0.9]
    triples = {tuple(map(str, triple)) for triple in to_rdflib(alignment, threshold=0.9)}
    assert triples == {(left, SAME_AS, right) for left, right, _ in sure}
    assert to_dataframe(alignment, threshold=0.9).to_dict("records") == [link._asdict() for link in sure]
    assert list(to_dataframe(alignment_of([]))) == ["left", "right", "confidence"]


def test_the_notebook_table_shows_text_as_text():
    alignment = alignment_of([Link("a:<script>alert(1)</script>&", "urn:b", 0.75), *many_links(100)])
    table = ElementTree.fromstring(replace(alignment, left=replace(alignment.left, source="<b>"))._repr_html_())
    assert table.findtext("caption") == "20 of 52 links between <b> and graph"
    assert [cell.text for cell in table.find("tbody/tr")] == ["a:<script>alert(1)</script>&", "urn:b", "0.750"]


def test_the_library_logs_and_prints_nothing(tmp_path, capfd, caplog):
    caplog.set_level("INFO", "kgalign_adapters")
    *sides, gold = twins()
    graphs = [load(rdflib.Graph().parse(data=n_triples(triples), format="nt")) for triples in sides]
    alignment = align(*graphs, seeds=gold[:20], settings=QUICK)
    save(alignment, tmp_path / "links.nt")
    kgalign_adapters.export(alignment, tmp_path / "store")
    assert capfd.readouterr() == ("", "")
    assert f"Read the Graph: {len(set(sides[0]))} triples" in caplog.text
    assert f"Wrote {len(alignment)} links to" in caplog.text and f"{len(alignment)} links added" in caplog.text


def test_importing_is_light():
    script = (
        "import sys, kgalign_adapters.pykeen.importers\n"
        "assert not {'pyoxigraph', 'httpx', 'pykeen'} & set(sys.modules)\n"
        "from kgalign_adapters import *\n"
        "assert not {'torch', 'pandas', 'rdflib', 'pykeen'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
