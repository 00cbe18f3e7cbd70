"""The record, kept in the store, of the links that kgalign wrote there.

Each graph's ledger is a graph of its own, with an entry for each link. An entry is text, so it adds nothing to the
user's entities, and a store that reasons with owl:sameAs cannot infer entries that were never written.
"""

from typing import NamedTuple
from urllib.parse import quote, unquote

import numpy as np

from kgalign_adapters.iris import is_valid, valid_iri
from kgalign_adapters.read.rdf.statements import Statements, Term, canonical

WROTE = "urn:kgalign:wrote"
RECORDS = "urn:kgalign:records"
"""A ledger's one other triple, which names the graph that it is for."""


class Triple(NamedTuple):
    """Three IRIs."""

    left: str
    predicate: str
    right: str

    def __str__(self) -> str:
        return f"<{self.left}> <{self.predicate}> <{self.right}> ."


def ledger_of(graph: str) -> str:
    return "urn:kgalign:ledger:" + quote(graph, safe=":/")


def entry_for(link: Triple) -> str:
    """ASCII without quotes or backslashes, which needs no escaping in a request."""
    return " ".join(quote(iri, safe=":/#") for iri in link)


def link_in(entry: str) -> Triple | None:
    """The link of an entry, or None if kgalign cannot have written it: anyone may write to a store."""
    iris = [unquote(part) for part in entry.split(" ")]
    if len(iris) != 3 or not all(map(is_valid, iris)):
        return None
    link = Triple(*iris)
    return link if entry_for(link) == entry else None


def without_exports(statements: Statements) -> tuple[Statements, int]:
    """`statements` less any ledgers and, either way round, the links in them; and how many such links there were."""
    own = statements.find([WROTE, RECORDS])
    if not own:
        return statements, 0
    triples, iris = statements.triples, statements.iris
    exported = {link_in(statements.text(entry)) for entry in statements.having([WROTE])[:, 2].tolist()}
    is_link = statements.mask(statements.find({link.predicate for link in exported if link}))[triples[:, 1]]
    is_link &= (triples < len(iris)).all(1)
    links = (tuple(valid_iri(iris[term]) for term in row) for row in triples[is_link].tolist())
    is_link[is_link.copy()] = [link in exported or link[::-1] in exported for link in links]
    kept = triples[~is_link & ~statements.mask(own)[triples[:, 1]]]
    terms: list[Term] = [*iris, *(f"_:{number}" for number in range(statements.blank_count)), *statements.literals]
    used, renumbered = np.unique(kept, return_inverse=True)
    return canonical([terms[term] for term in used.tolist()], renumbered.reshape(-1, 3)), int(is_link.sum())
