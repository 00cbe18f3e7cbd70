"""What kgalign knows of particular stores, which it tells by their addresses and their messages."""

import re

import httpx

_RDF4J = re.compile(r"/repositories/[^/]+/?$")
_BLAZEGRAPH = re.compile(r"/(blazegraph|bigdata)/")


def query_url_for(url: str) -> str:
    """Where queries go unless the user says: `/query` beside `/update`, and RDF4J's repository for its statements."""
    url = re.sub(r"^(\w+://[^?#]*/repositories/[^/?#]+)/statements/?(?=$|\?)", r"\1", url)
    return re.sub(r"^(\w+://[^?#]*)/update(?=$|\?)", r"\1/query", url)


def without_inference(url: httpx.URL) -> httpx.URL:
    """A query URL that gives only the stated triples, unless the user's own says otherwise.

    Inferred ones would copy each linked entity's facts to its partner, and pass for links that the store holds.
    """
    switch = "infer" if _RDF4J.search(url.path) else "includeInferred" if _BLAZEGRAPH.search(url.path) else ""
    return url.copy_add_param(switch, "false") if switch and switch not in url.params else url


def wants_parameters_in_form(answer: str) -> bool:
    """QLever takes none in the URL beside a form. Others need them there, and Virtuoso hangs on a POST of no form."""
    return "must not contain query parameters" in answer


def explained(answer: str) -> str:
    """What a store's own account of a failure means for the user, if that is known."""
    if "QuadsOperationInTriplesMode" in answer or "in triples mode" in answer:
        return (
            "is a Blazegraph namespace in triples mode, which has no named graphs. Read it without --graph. "
            "To export, use a namespace in quads mode, or load a file of the links."
        )
    return ""
