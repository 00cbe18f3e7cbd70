"""Finding entities by name or IRI."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from urllib.parse import unquote

import numpy as np
from rapidfuzz import fuzz, process

from kgalign.compare.text import words
from kgalign.errors import InputError
from kgalign.explain.facts import Describer
from kgalign.graph import Graph

_LISTED = 5
"""The entities that a message names."""
_MOST_FITS = 1000
"""A name that fits more than these is not of one cluster."""
_LEAST_LIKENESS = 60
"""Of 100. Names that are less alike share only common letters."""


class Search:
    """Searches one graph's entities. Case, accents, punctuation and the order of words do not matter."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def prepare(self) -> None:
        """Build the index now, which the first search would otherwise wait for."""
        _ = self._names, self._iris

    def find(self, query: str, count: int) -> list[int]:
        """Those that have this IRI or name; then those whose name, and then those whose IRI, holds it."""
        found = chain(
            self.with_iri(query), self.with_name(query), self._names_holding(query), self._iris_holding(query)
        )
        return list(islice(_distinct(found), count))

    def with_iri(self, query: str) -> list[int]:
        index = self.graph.index
        return [index[spelling] for spelling in (query, _bare(query)) if spelling in index][:1]

    def with_encoded_iri(self, query: str) -> list[int]:
        """The links spell an invalid IRI with percent signs."""
        wanted = unquote(_bare(query))
        return [node for node in self._iris_holding(query) if unquote(self.graph.nodes[node]) == wanted]

    def with_name(self, query: str) -> list[int]:
        wanted = _plain(query)
        return list(_distinct(node for node, name in zip(*self._names, strict=True) if name == wanted))

    def with_similar_name(self, name: str, count: int) -> dict[int, float]:
        """Entities by how like `name` their closest name is, from 0 to 1, the likest first."""
        nodes, names = self._names
        found = process.extract(_plain(name), names, scorer=fuzz.ratio, limit=count, score_cutoff=_LEAST_LIKENESS)
        likeness: dict[int, float] = {}
        for _, score, position in found:
            likeness.setdefault(nodes[position], score / 100)
        return likeness

    def with_ending(self, query: str) -> Iterator[int]:
        """Entities whose IRI ends as `query` does, after the last slash or hash."""
        ending = unquote(_bare(query)).casefold().replace("#", "/").rstrip("/").rpartition("/")[2]
        return (node for node, iri in self._iris.items() if iri.endswith((f"/{ending}", f"#{ending}")))

    def _names_holding(self, query: str) -> Iterator[int]:
        """Shorter names come first, as more of them is what was asked for."""
        parts = sorted(words(query), key=len, reverse=True)
        if not parts:
            return
        longest = parts[0]
        for node, name in zip(*self._names, strict=True):
            if longest in name and all(part in name for part in parts):
                yield node

    def _iris_holding(self, query: str) -> Iterator[int]:
        if wanted := unquote(_bare(query)).casefold():
            yield from (node for node, iri in self._iris.items() if wanted in iri)

    @cached_property
    def _names(self) -> tuple[list[int], list[str]]:
        """A node and a name, for every name of an entity, the shortest first."""
        graph = self.graph
        rows = graph.names[graph.linkable[graph.names[:, 0]]].tolist()
        plain = ((node, _plain(graph.literals[literal].text)) for node, _, literal in rows)
        named = sorted(((node, name) for node, name in plain if name), key=lambda pair: len(pair[1]))
        return [node for node, _ in named], [name for _, name in named]

    @cached_property
    def _iris(self) -> dict[int, str]:
        linkable_first = np.argsort(~self.graph.linkable, kind="stable").tolist()
        iris = ((node, self.graph.nodes[node]) for node in linkable_first)
        return {node: unquote(iri).casefold() for node, iri in iris if not iri.startswith("_:")}


def find_one(
    query: str,
    searches: Sequence[Search],
    sides: Sequence[Describer],
    identity: Callable[[int, int], int] = lambda graph, node: node,
) -> tuple[int, int]:
    """The graph and node of the entity that `query` stands for. Nodes with the same `identity` count as one.

    Raises:
        InputError: No entity fits, or several do. The message lists the likeliest.
    """
    side, nodes = next(((side, nodes) for side, nodes in _fits(query, searches) if nodes), (0, []))
    if len({identity(side, node) for node in nodes}) == 1:
        return side, nodes[0]
    if nodes:
        listed = ", ".join(f"{sides[side].label(node)} <{sides[side].graph.nodes[node]}>" for node in nodes[:_LISTED])
        more = ", ..." if len(nodes) > _LISTED else ""
        raise InputError(f"Several entities fit {query!r}: {listed}{more}. Give the IRI of one.")
    close = [
        search.graph.nodes[node]
        for search in searches
        for node in islice(chain(search.with_ending(query), search.with_similar_name(query, 1)), 2)
    ]
    hint = f" Did you mean {' or '.join(dict.fromkeys(close))}?" if close else ""
    first, *others = (search.graph.source for search in searches)
    if not others:
        raise InputError(f"{first} has no {query}.{hint}")
    raise InputError(f"Neither {first} nor {' nor '.join(others)} has {query}.{hint}")


def _fits(query: str, searches: Sequence[Search]) -> Iterator[tuple[int, list[int]]]:
    """Sides and their nodes, from the strictest reading of `query` to the loosest, the first graph first."""
    for look_up in (Search.with_iri, Search.with_encoded_iri, Search.with_name):
        for side, search in enumerate(searches):
            yield side, look_up(search, query)
    if "://" not in query:  # a mistyped IRI may well be the start of another
        for side, search in enumerate(searches):
            yield side, search.find(query, _MOST_FITS)


def _bare(iri: str) -> str:
    return iri.strip().removeprefix("<").removesuffix(">")


def _plain(text: str) -> str:
    return " ".join(words(text))


def _distinct(nodes: Iterator[int]) -> Iterator[int]:
    seen: set[int] = set()
    for node in nodes:
        if node not in seen:
            seen.add(node)
            yield node
