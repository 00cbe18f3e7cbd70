"""A whole graph from an endpoint, whatever its row cap.

Pages are checked against a count. Triples with blank nodes are asked for apart from the rest: labels need only hold
within one answer, so they are safe if they fit one, and are otherwise checked against a count of the blank nodes.
"""

from collections.abc import Iterator
from typing import Any

from kgalign.errors import InputError
from kgalign.graph import Literal
from kgalign.progress import Progress
from kgalign_adapters.iris import iri_term, is_valid
from kgalign_adapters.messages import excerpt
from kgalign_adapters.read.ledger import ledger_of
from kgalign_adapters.read.rdf.collector import TRIPLE_TERM, Document, PlainTriple
from kgalign_adapters.read.rdf.literals import XSD, typed_literal
from kgalign_adapters.read.rdf.statements import Term
from kgalign_adapters.read.sparql.client import Binding, Endpoint

PAGE_ROWS = 200_000
"""Large, as the store sorts the graph again for each page. A store may give fewer."""
_HAS_BLANK = "(isBlank(?s) || isBlank(?o))"
_DIGITS = '(IF(isNumeric(?o), STR(?o), "") AS ?digits)'  # Virtuoso rounds a double to six digits, but not its text


def read_endpoint(endpoint: Endpoint, graph: str | None, document: Document, progress: Progress) -> None:
    """Add the named `graph`, or else the default graph, to `document`."""
    if graph is not None and not is_valid(graph):
        raise InputError(f"The graph name {graph!r} is not a valid IRI.")
    pattern = f"GRAPH {iri_term(graph)} {{ ?s ?p ?o }}" if graph else "?s ?p ?o"
    plain, blank = f"{pattern} FILTER(!{_HAS_BLANK})", f"{pattern} FILTER({_HAS_BLANK})"
    plain_count, blank_count = (endpoint.count(_distinct(part)) for part in (plain, blank))
    if not plain_count + blank_count:
        raise InputError(_nothing_there(endpoint, graph))

    def triples() -> Iterator[PlainTriple]:
        yield from pages(endpoint, plain, plain_count)
        with_blanks = list(pages(endpoint, blank, blank_count))
        if with_blanks and not _labels_hold(endpoint, pattern, with_blanks):
            raise InputError(f"{endpoint.name} renames its blank nodes from page to page. Use a dump of the graph.")
        yield from with_blanks

    document.add(progress(triples(), f"Reading {endpoint.name}", plain_count + blank_count))
    if graph:  # what kgalign exported to it, so that this can be left out
        ledger = f"GRAPH {iri_term(ledger_of(graph))} {{ ?s ?p ?o }}"
        document.add(pages(endpoint, ledger, endpoint.count(ledger)))


def _distinct(pattern: str) -> str:
    return f"SELECT DISTINCT ?s ?p ?o WHERE {{ {pattern} }}"


def pages(endpoint: Endpoint, pattern: str, total: int) -> Iterator[PlainTriple]:
    """The `total` solutions of a pattern that binds ?s, ?p and ?o."""
    # Virtuoso refuses a large OFFSET next to ORDER BY, but pages through an ordered subselect.
    ordered = f"SELECT ?s ?p ?o {_DIGITS} WHERE {{ {{ {_distinct(pattern)} ORDER BY ?s ?p ?o }} }}"
    offset = 0
    earlier: set[int] = set()
    while offset < total and (rows := endpoint.select(f"{ordered} LIMIT {PAGE_ROWS} OFFSET {offset}")):
        page = {hash(repr(row)) for row in rows}
        if not earlier.isdisjoint(page):
            break
        earlier |= page
        offset += len(rows)
        yield from (_triple(endpoint, row) for row in rows)
    if offset != total:
        raise InputError(
            f"{endpoint.name} counted {total:,} triples but gave {offset:,} different ones. "
            "It limits paging, or the graph changed meanwhile. Try again, or use a dump of the graph."
        )


def _labels_hold(endpoint: Endpoint, pattern: str, triples: list[PlainTriple]) -> bool:
    """Whether there are as many blank subjects, and blank objects, as the store counts."""
    subjects, _, objects = zip(*triples, strict=True)
    return all(
        len({term for term in terms if isinstance(term, str) and term.startswith("_:")})
        == endpoint.count(f"SELECT DISTINCT {end} WHERE {{ {pattern} FILTER(isBlank({end})) }}")
        for end, terms in (("?s", subjects), ("?o", objects))
    )


def _triple(endpoint: Endpoint, row: Binding) -> PlainTriple:
    try:
        is_rounded = row["o"].get("datatype") in (XSD + "double", XSD + "float")
        digits = row.get("digits", {}).get("value") if is_rounded else None
        subject, predicate, value = (
            _term(row["s"]),
            _term(row["p"]),
            _term(row["o"] | {"value": digits} if digits else row["o"]),
        )
        if isinstance(subject, str) and isinstance(predicate, str) and not predicate.startswith("_:"):
            return PlainTriple(subject, predicate, value)
    except (LookupError, TypeError, AttributeError):
        pass
    raise InputError(f"{endpoint.name} gave a row that is not a triple: {excerpt(str(row))}")


def _term(binding: dict[str, Any]) -> Term:
    if binding["type"] == "triple":
        return TRIPLE_TERM
    text: str = binding["value"].encode(errors="replace").decode()  # JSON may hold lone surrogates
    if binding["type"] in ("uri", "bnode"):
        return text if binding["type"] == "uri" else f"_:{text}"
    if language := binding.get("xml:lang"):
        return Literal(text, language.lower())
    return typed_literal(text, binding.get("datatype", ""))


def _nothing_there(endpoint: Endpoint, graph: str | None) -> str:
    rows = endpoint.select("SELECT DISTINCT ?g WHERE { GRAPH ?g { ?s ?p ?o } } LIMIT 10")
    names = ", ".join(sorted(excerpt(str(row.get("g", {}).get("value"))) for row in rows))
    which = f"The graph {graph}" if graph else "The default graph"
    return f"{which} of {endpoint.name} is empty." + (f" Its named graphs include {names}." if names else "")
