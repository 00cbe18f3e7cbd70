"""Exports to real stores, which are read back without kgalign's help."""

import random
from contextlib import ExitStack
from itertools import pairwise

import httpx
import pyoxigraph as ox
import pytest

from inputs.server import Reply, Server
from integrations.samples import EXACT_MATCH, SAME_AS, alignment_of, awkward_links, many_links, n_triples
from kgalign import InputError, Link
from kgalign_adapters import export, load
from kgalign_adapters.iris import valid_iri
from kgalign_adapters.read.ledger import WROTE, ledger_of
from kgalign_adapters.write.stores import export as exporting
from kgalign_adapters.write.stores.export import export_links
from stores import _running, free_port

KNOWS = "http://left.example/knows"


def triples(links, predicate=SAME_AS):
    return {(valid_iri(link.left), predicate, valid_iri(link.right)) for link in links}


def contents(query_url, graph):
    found = set()
    ordered = f"SELECT * {{ {{ SELECT * {{ GRAPH <{graph}> {{ ?s ?p ?o }} }} ORDER BY ?s ?p ?o }} }} LIMIT 9000"
    while True:
        form, accept = {"query": f"{ordered} OFFSET {len(found)}"}, {"Accept": "application/sparql-results+json"}
        rows = httpx.post(query_url, data=form, headers=accept, timeout=60).json()["results"]["bindings"]
        found |= {tuple(row[end]["value"] for end in "spo") for row in rows}
        if len(rows) < 9000:
            return found


def local_contents(store, graph):
    quads = store.quads_for_pattern(None, None, None, ox.NamedNode(graph))
    return {tuple(term.value for term in quad.triple) for quad in quads}


def stopping_after(count, stop):
    """A progress hook that calls `stop` once `count` requests are done."""

    def progress(steps, label, total=None):
        for done, step in enumerate(steps):
            if done == count:
                stop()
            yield step

    return progress


def test_15000_links_arrive_whole_and_a_second_export_sends_nothing(store, graph):
    links = many_links(15_000)
    assert len(export_links(links, store.update_url, graph=graph).added) == 15_000
    assert contents(store.query_url, graph) == triples(links)

    again = export_links(links, store.update_url, graph=graph, progress=stopping_after(0, pytest.fail))
    assert (again.added, again.retracted, again.unchanged, again.earlier) == ([], [], 15_000, 15_000)


def test_only_kgaligns_own_links_are_retracted(store, graph):
    links = many_links(40)
    theirs = triples([links[0], Link("http://left.example/x", "http://third.example/y", 1)])
    theirs.add((links[1].left, KNOWS, links[1].right))
    store.put(graph, n_triples(theirs).encode())
    export_links(links, store.update_url, graph=graph)
    export_links(links, store.update_url, graph=graph + "/other")

    today = [links[1]._replace(right="http://right.example/better"), *links[3:]]
    changes = export_links(today, store.update_url, graph=graph)

    assert set(changes.retracted) == triples(links[1:3])
    assert contents(store.query_url, graph) == triples(today) | theirs
    assert contents(store.query_url, graph + "/other") == triples(links)


def test_no_iri_changes_the_meaning_of_a_request(store, graph):
    store.put(graph + "/data", n_triples([(KNOWS, KNOWS, KNOWS)]).encode())
    links = awkward_links(300)
    changes = export_links(links, store.update_url, graph=graph)
    assert "percent-encoded" in changes.notes[0]
    assert contents(store.query_url, graph) == triples(links)
    export_links([], store.update_url, graph=graph, force=True)
    assert not contents(store.query_url, graph)
    assert contents(store.query_url, graph + "/data") == {(KNOWS, KNOWS, KNOWS)}


def test_a_forged_ledger_entry_is_never_put_into_a_request(graph):
    store, ledger = ox.Store(), ox.NamedNode(ledger_of(graph))
    forged = ox.Quad(ledger, ox.NamedNode(WROTE), ox.Literal("a:b a:c%3E%7D%7D%3BDROP%20ALL a:d"), ledger)
    store.add(forged)
    assert len(export_links(many_links(3), store, graph=graph).added) == 3
    assert forged in store


@pytest.mark.parametrize("option", ["graph", "predicate"])
def test_a_bad_name_is_refused(option):
    with pytest.raises(InputError, match=f"The {option} .* is neither a valid"):
        export_links(many_links(3), ox.Store(), **{option: "http://x.example/> { } } ; DROP ALL #"})


def test_more_than_a_tenth_is_retracted_only_by_force(graph):
    store, links = ox.Store(), many_links(100)
    export_links(links, store, graph=graph)
    before = set(store)
    with pytest.raises(InputError, match="retract 11 of the 100 links"):
        export_links(links[11:], store, graph=graph)
    assert export_links(links[11:], store, graph=graph, dry_run=True).needs_force
    assert set(store) == before
    assert len(export_links(links[10:], store, graph=graph).retracted) == 10
    export_links(links[60:], store, graph=graph, force=True)
    assert local_contents(store, graph) == triples(links[60:])


def test_another_predicate_replaces_the_earlier_one(graph):
    store, links = ox.Store(), many_links(10)
    export_links(links, store, graph=graph)
    export(alignment_of(links), store, graph=graph, predicate="skos:exactMatch", threshold=0, force=True)
    assert local_contents(store, graph) == triples(links, EXACT_MATCH)


def test_exports_that_stop_anywhere_never_merge_entities_or_lose_track(graph, monkeypatch):
    class Stop(Exception):
        pass

    def stop():
        raise Stop

    monkeypatch.setattr(exporting, "BATCH", 3)
    chance, store, stops = random.Random(0), ox.Store(), 0
    for _ in range(200):
        pairs = zip(chance.sample(range(12), 8), chance.sample(range(12), 8), strict=True)
        links = [Link(f"urn:left:{left}", f"urn:right:{right}", 1) for left, right in pairs]
        kept = local_contents(store, graph) & triples(links)
        try:
            export_links(links, store, graph=graph, force=True, progress=stopping_after(chance.randrange(16), stop))
            assert local_contents(store, graph) == triples(links)
        except Stop:
            stops += 1
        now = local_contents(store, graph)
        assert kept <= now
        assert len({left for left, _, _ in now}) == len({right for _, _, right in now}) == len(now)
    assert 50 < stops < 180


def test_a_server_that_is_killed_midway_is_mended_by_the_next_export(tmp_path, graph):
    address, links = f"127.0.0.1:{free_port()}", many_links(2000)
    query_url, update_url = f"http://{address}/query", f"http://{address}/update"

    def server(command="serve"):
        return _running("oxigraph", [command, "--location", "data", "--bind", address], tmp_path, query_url)

    with ExitStack() as running:
        running.enter_context(server())
        export_links(links[:500], update_url, graph=graph)
        with pytest.raises(InputError, match=r"stopped partway\. No answer from .* Run it again"):
            export_links(links, update_url, graph=graph, progress=stopping_after(4, running.close))
    with server("serve-read-only"):
        with pytest.raises(InputError, match=r"no link was changed.*read-only"):
            export_links(links, update_url, graph=graph)
        assert contents(query_url, graph) == triples(links[:1000])
    with server():
        assert len(export_links(links, update_url, graph=graph).added) == 1000
        assert contents(query_url, graph) == triples(links)


def test_a_wrong_password_or_a_read_only_endpoint_changes_nothing(virtuoso, graph, monkeypatch):
    for name, value in virtuoso.environment().items():
        monkeypatch.setenv(name, value)
    links = many_links(50)
    export_links(links[:40], virtuoso.update_url, graph=graph)
    with pytest.raises(InputError, match=r"no link was changed.*read-only"):
        export_links(links[1:], virtuoso.query_url, graph=graph)
    monkeypatch.setenv("KGALIGN_STORE_PASSWORD", "not-the-password")
    for query_url in (None, virtuoso.query_url):
        with pytest.raises(InputError, match="refused the credentials in KGALIGN_STORE_") as caught:
            export_links(links[1:], virtuoso.update_url, graph=graph, query_url=query_url)
        assert "not-the-password" not in str(caught.value)
    assert contents(virtuoso.query_url, graph) == triples(links[:40])


@pytest.mark.parametrize(
    ("faults", "status", "message"),
    [({3}, 503, None), ({3}, 200, "20 links do not read back"), ({1}, 200, "update that cannot be read back")],
    ids=["busy once", "drops a batch", "ignores updates"],
)
def test_a_gateway_that_fails_some_updates(oxigraph, graph, faults, status, message):
    links = many_links(20)
    with Server() as gateway:

        def answer(request):
            if len(gateway.requests) in faults:
                return Reply(status=status)
            headers = {"Content-Type": request.headers["Content-Type"]}
            httpx.post(oxigraph.update_url, content=request.body, headers=headers).raise_for_status()
            return Reply()

        gateway.answer = answer
        if message:
            with pytest.raises(InputError, match=message):
                export_links(links, gateway.url, query_url=oxigraph.query_url, graph=graph)
        export_links(links, gateway.url, query_url=oxigraph.query_url, graph=graph)
    assert contents(oxigraph.query_url, graph) == triples(links)


def test_an_on_disk_store(tmp_path, graph):
    folder, links = tmp_path / "store", many_links(30)
    assert len(export_links(links, folder, graph=graph, dry_run=True).added) == 30
    assert not folder.exists()
    export_links(links, folder, graph=graph)
    assert len(export_links(links[1:], folder, graph=graph, dry_run=True).retracted) == 1
    opened = ox.Store(folder)
    assert local_contents(opened, graph) == triples(links)
    with pytest.raises(InputError, match="Another program has it open"):
        export_links(links, folder, graph=graph)
    with pytest.raises(InputError, match="neither an Oxigraph store nor an empty folder"):
        export_links(links, tmp_path, graph=graph)


def facts_and_links():
    links = many_links(20)
    facts = [(one.left, KNOWS, other.left) for one, other in pairwise(links)]
    return n_triples([*facts, *triples(links[:1])]), links


def assert_same_graph(after, before):
    assert (after.nodes, after.predicates, after.literals) == (before.nodes, before.predicates, before.literals)
    assert after.edges.tolist() == before.edges.tolist()
    assert after.same_as == before.same_as
    assert len(after.same_as) == 1
    assert any("19 links that kgalign exported" in note for note in after.notes)


@pytest.mark.parametrize("predicate", ["owl:sameAs", "skos:closeMatch"])
def test_exports_do_not_come_back_from_a_server(store, graph, predicate):
    facts, links = facts_and_links()
    store.put(graph, facts.encode())
    before = load(store.query_url, graph=graph)
    export_links(links[1:], store.update_url, graph=graph, predicate=predicate)
    assert_same_graph(load(store.query_url, graph=graph), before)


def test_exports_do_not_come_back_from_a_whole_store_or_its_dump(tmp_path, graph):
    import rdflib

    facts, links = facts_and_links()
    store = ox.Store()
    store.load(facts, ox.RdfFormat.N_TRIPLES, to_graph=ox.NamedNode(graph))
    before = load(store)
    export_links(links, store, graph=graph)
    store.dump(tmp_path / "dump.nq", ox.RdfFormat.N_QUADS)
    dataset = rdflib.Dataset()
    dataset.parse(tmp_path / "dump.nq")
    for source in (store, dataset):
        assert_same_graph(load(source), before)
        assert_same_graph(load(source, graph=graph), before)
    assert_same_graph(load(tmp_path / "dump.nq"), before)
