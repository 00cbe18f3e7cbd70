"""SPARQL endpoints: two real stores, and scripted ones for what those never do."""
# ruff: noqa: F811

import json
import re
from base64 import b64encode
from urllib.parse import parse_qs

import pyoxigraph as ox
import pytest

from inputs.graphs import EX, tables
from inputs.samples import random_triples
from inputs.server import Reply, redirect
from kgalign.errors import InputError
from kgalign_adapters import load
from kgalign_adapters.read.loading import from_triples
from kgalign_adapters.read.sparql.client import Endpoint
from stores import VIRTUOSO_ROW_CAP, free_port, oxigraph, store, virtuoso  # noqa: F401

TRIPLES = random_triples(5, 12)
SECRET = "s3cret-word"


def test_a_real_store_gives_the_same_graph_as_a_file(store):
    triples = random_triples(4, 2000)
    assert len(triples) > 1.4 * VIRTUOSO_ROW_CAP
    store.put(f"{EX}large", ox.serialize(triples, format=ox.RdfFormat.N_TRIPLES))
    assert tables(load(store.query_url, graph=f"{EX}large")) == tables(from_triples(triples))
    with pytest.raises(InputError, match=r"is empty\. Its named graphs include"):
        load(store.query_url, graph=f"{EX}none")


def test_digest_credentials(virtuoso, monkeypatch):
    virtuoso.put(f"{EX}private", ox.serialize(TRIPLES, format=ox.RdfFormat.N_TRIPLES))
    with pytest.raises(InputError, match="wants credentials"):
        load(virtuoso.update_url, graph=f"{EX}private")
    for name, value in virtuoso.environment().items():
        monkeypatch.setenv(name, value)
    assert tables(load(virtuoso.update_url, graph=f"{EX}private")) == tables(from_triples(TRIPLES))
    monkeypatch.setenv("KGALIGN_STORE_PASSWORD", "wrong")
    with pytest.raises(InputError, match="refused the credentials in KGALIGN_STORE_"):
        load(virtuoso.update_url)


def test_updates_reach_a_real_store(store):
    with Endpoint(store.update_url) as endpoint:
        endpoint.update(f'INSERT DATA {{ GRAPH <{EX}new> {{ <{EX}a> <{EX}p> "é" }} }}')
    with Endpoint(store.query_url) as endpoint:
        assert endpoint.select(f"SELECT ?o {{ GRAPH <{EX}new> {{ ?s ?p ?o }} }}")[0]["o"]["value"] == "é"


def answering(cap=1000, rewrite=lambda query: query, relabel=False):
    """An endpoint over TRIPLES that returns at most `cap` rows and says nothing of it."""
    data = ox.Store()
    data.extend(ox.Quad(*triple) for triple in TRIPLES)

    def answer(request):
        query = rewrite(parse_qs(request.body.decode())["query"][0])
        results = json.loads(data.query(query).serialize(format=ox.QueryResultsFormat.JSON))
        del results["results"]["bindings"][cap:]
        labels = {}
        for term in (term for row in results["results"]["bindings"] for term in row.values()):
            if relabel and term["type"] == "bnode":
                term["value"] = f"b{labels.setdefault(term['value'], len(labels))}"
        return Reply(json.dumps(results).encode())

    return answer


@pytest.mark.parametrize("quirk", [{"cap": 7}, {"cap": 40, "relabel": True}])
def test_a_silent_row_cap_never_shortens_a_graph(server, quirk):
    server.answer = answering(**quirk)
    assert tables(load(server.url)) == tables(from_triples(TRIPLES))


@pytest.mark.parametrize(
    ("quirk", "cause"),
    [
        ({"rewrite": lambda query: re.sub(r"OFFSET \d+", "", query)}, "but gave 7 different"),
        ({"rewrite": lambda query: query.replace("ORDER BY ?s ?p ?o", "LIMIT 20")}, "but gave 20 different"),
        ({"relabel": True}, "renames its blank nodes|but gave"),
    ],
)
def test_paging_that_cannot_be_trusted_is_refused(server, quirk, cause):
    server.answer = answering(cap=7, **quirk)
    with pytest.raises(InputError, match=cause):
        load(server.url)


def test_a_busy_store_is_tried_again(server):
    answer = answering()
    server.answer = lambda request: answer(request) if len(server.requests) > 1 else Reply(status=503)
    assert load(server.url).linkable.sum() == 12


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(b"<html>", headers={"Content-Type": "text/html"}), "text/html.*query endpoint"),
        (Reply(b"Bad \x1b[2J query", 400), r"HTTP 400: Bad \\x1b"),
        (Reply(b"{}", headers={"X-SQL-State": "S1TAT"}), "ran out of time"),
        (Reply(status=429, headers={"Retry-After": "86400"}), "HTTP 429"),
    ],
)
def test_a_failure_is_explained(server, reply, cause):
    server.answer = lambda request: reply
    with pytest.raises(InputError, match=cause):
        load(server.url)


def test_a_closed_port_is_explained():
    with pytest.raises(InputError, match="No answer from"):
        load(f"http://127.0.0.1:{free_port()}/sparql")


def test_a_graph_name_stays_a_name(server):
    with pytest.raises(InputError, match="not a valid IRI"):
        load(server.url, graph=f"{EX}g> {{ }} #")
    assert not server.requests


@pytest.mark.parametrize(
    ("variables", "header"),
    [
        ({"USER": "me", "PASSWORD": SECRET}, "Basic " + b64encode(f"me:{SECRET}".encode()).decode()),
        ({"TOKEN": SECRET}, f"Bearer {SECRET}"),
    ],
)
def test_credentials_go_to_their_own_endpoint_only(server, other_server, monkeypatch, variables, header):
    for name, value in {"URL": f"{server.url}/mine", **variables}.items():
        monkeypatch.setenv(f"KGALIGN_WORK_{name}", value)
    answer, challenge = answering(), Reply(status=401, headers={"WWW-Authenticate": 'Basic realm="x"'})
    server.answer = other_server.answer = lambda r: answer(r) if r.headers["Authorization"] == header else challenge

    graph = load(f"{server.url}/mine/sparql?key={SECRET}")
    assert graph.source == f"{server.url}/mine/sparql"
    assert server.paths[-1] == f"/mine/sparql?key={SECRET}"
    for url in f"{server.url}/mine-too", f"{other_server.url}/mine":
        with pytest.raises(InputError, match="wants credentials"):
            load(url)

    other_server.requests.clear()
    for reply in redirect(f"{other_server.url}/mine", 307), Reply(f"you sent {header}".encode(), 500):
        server.answer = lambda request, reply=reply: reply
        with pytest.raises(InputError, match=r"redirects to|you sent \w+ \*\*\*"):
            load(f"{server.url}/mine")
    assert not other_server.requests


def test_credentials_in_the_url_are_refused_unseen(server):
    with pytest.raises(InputError, match="holds credentials") as refusal:
        load(f"http://me:{SECRET}@{server.host}/sparql")
    assert SECRET not in str(refusal.value) and not server.requests
