"""Stores that the tests cannot run, played by a real one behind a server that keeps their rules."""

from urllib.parse import parse_qsl, urlsplit

import pyoxigraph as ox
import pytest

from inputs.server import Reply, Server
from integrations.samples import many_links
from kgalign import InputError
from kgalign_adapters import load
from kgalign_adapters.write.stores.export import export_links

LINKS = many_links(5)


def serving(objection):
    """A server that answers from an empty store, unless `objection(url, parameters)` gives a reply."""
    server, store = Server(), ox.Store()
    store.update('INSERT DATA { <urn:a> <urn:name> "A" }')

    def answer(request):
        url = urlsplit(request.path)
        parameters = dict(parse_qsl(url.query) + parse_qsl(request.body.decode()))
        if reply := objection(url, parameters):
            return reply
        if "update" in parameters:
            store.update(parameters["update"])
            return Reply(status=204)
        return Reply(store.query(parameters["query"]).serialize(format=ox.QueryResultsFormat.JSON))

    server.answer = answer
    return server


def test_rdf4j_takes_queries_beside_its_statements_and_is_told_not_to_infer():
    def objection(url, parameters):
        is_query = url.path == "/repositories/r" and "query" in parameters and parameters.get("infer") == "false"
        is_update = url.path == "/repositories/r/statements" and "update" in parameters
        return None if is_query or is_update else Reply(status=400)

    with serving(objection) as server:
        assert len(export_links(LINKS, f"{server.url}/repositories/r/statements").added) == 5
        assert load(f"{server.url}/repositories/r").nodes == ["urn:a"]


def test_qlever_gets_the_parameters_of_its_url_in_the_form():
    def objection(url, parameters):
        if url.query:
            return Reply(b"URL-encoded POST requests must not contain query parameters in the URL.", 400)
        return None if parameters.get("access-token") == "t" else Reply(status=403)

    with serving(objection) as server:
        assert len(export_links(LINKS, f"{server.url}/?access-token=t").added) == 5


def test_blazegraph_in_triples_mode_is_named():
    trace = "SPARQL-QUERY: " + "x" * 500 + "\nQuadsOperationInTriplesModeException: not supported in triples mode."

    def objection(url, parameters):
        return Reply(trace.encode(), 500) if "GRAPH" in parameters["query"] else None

    with serving(objection) as server:
        assert load(f"{server.url}/blazegraph/sparql").nodes == ["urn:a"]
        assert server.paths[0].endswith("?includeInferred=false")
        with pytest.raises(InputError, match="triples mode, which has no named graphs"):
            export_links(LINKS, f"{server.url}/blazegraph/sparql")


@pytest.mark.parametrize("left", [["LOCK", "LOG", "000000.dbtmp"], ["LOCK", "LOG", "MANIFEST-000001", "000001.dbtmp"]])
def test_a_store_whose_creation_was_killed_is_made_anew(tmp_path, left):
    for name in left:
        (tmp_path / name).touch()
    assert len(export_links(LINKS, tmp_path, dry_run=True).added) == 5
    assert len(export_links(LINKS, tmp_path).added) == 5
    assert export_links(LINKS, tmp_path, dry_run=True).unchanged == 5
