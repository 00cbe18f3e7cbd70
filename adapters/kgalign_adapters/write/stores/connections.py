"""The two kinds of store, a server and pyoxigraph's own, behind the little that an export needs."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import pyoxigraph as ox

from kgalign.errors import InputError
from kgalign_adapters.iris import iri_term
from kgalign_adapters.messages import excerpt
from kgalign_adapters.read.sparql.client import Endpoint, is_endpoint
from kgalign_adapters.read.sparql.paging import pages
from kgalign_adapters.read.sparql.stores import query_url_for

_BOOKKEEPING = re.compile(r"LOCK|LOG(\.old\.\d+)?|IDENTITY|CURRENT|(MANIFEST|OPTIONS)-\d+|(OPTIONS-)?\d+\.dbtmp")

Target = str | Path | ox.Store
"""A SPARQL Update URL, the folder of an on-disk pyoxigraph store, or an open one."""


class Connection(Protocol):
    @property
    def name(self) -> str: ...

    def links(self, graph: str, predicate: str) -> set[tuple[str, str]]:
        """The pairs of IRIs that `predicate` joins in `graph`."""

    def texts(self, graph: str, predicate: str) -> set[str]:
        """The literals that `predicate` has in `graph`."""

    def update(self, request: str) -> None: ...


def names_a_store(target: str) -> bool:
    """Whether `target` is a server's address or a folder, and not a file."""
    if "://" in target and not is_endpoint(target):
        raise InputError("A store's address must start with http:// or https://.")
    return is_endpoint(target) or target.endswith(("/", os.sep)) or (target != "" and Path(target).is_dir())


@contextmanager
def connect(target: Target, *, query_url: str | None = None, read_only: bool = False) -> Iterator[Connection]:
    if is_endpoint(target):
        with Endpoint(str(target)) as updates, Endpoint(query_url or query_url_for(str(target))) as queries:
            yield _Server(updates, queries, "" if query_url else " If it takes no queries, give the query URL too.")
    elif query_url:
        raise InputError("A query URL goes with a server's update URL, not with a local store.")
    else:
        name = "the store" if isinstance(target, ox.Store) else str(target)
        try:
            local = _Local(name, target if isinstance(target, ox.Store) else _open(Path(target), read_only))
            try:
                yield local
            finally:
                del local.store  # its lock goes with it, even while an exception holds on to `local`
        except (OSError, RuntimeError) as error:
            hint = " Another program has it open." if "lock" in str(error).lower() else ""
            raise InputError(f"Cannot use {name}: {excerpt(str(error))}.{hint}") from None


@dataclass
class _Server:
    updates: Endpoint
    queries: Endpoint
    advice: str

    @property
    def name(self) -> str:
        return self.updates.name

    def links(self, graph: str, predicate: str) -> set[tuple[str, str]]:
        return self._pairs(graph, predicate, "isIRI(?s) && isIRI(?o)")

    def texts(self, graph: str, predicate: str) -> set[str]:
        return {text for _, text in self._pairs(graph, predicate, "isLiteral(?o)")}

    def update(self, request: str) -> None:
        self.updates.update(request)

    def _pairs(self, graph: str, predicate: str, condition: str) -> set[tuple[str, str]]:
        verb = iri_term(predicate)
        pattern = f"GRAPH {iri_term(graph)} {{ ?s {verb} ?o }} FILTER({condition}) BIND({verb} AS ?p)"
        try:
            total = self.queries.count(pattern)
        except InputError as error:
            raise InputError(f"{str(error).rstrip('.')}.{self.advice}") from None
        self.advice = ""
        return {(s, o if isinstance(o, str) else o.text) for s, _, o in pages(self.queries, pattern, total)}


@dataclass
class _Local:
    name: str
    store: ox.Store

    def links(self, graph: str, predicate: str) -> set[tuple[str, str]]:
        return {
            (left.value, right.value)
            for left, right in self._pairs(graph, predicate)
            if isinstance(left, ox.NamedNode) and isinstance(right, ox.NamedNode)
        }

    def texts(self, graph: str, predicate: str) -> set[str]:
        return {text.value for _, text in self._pairs(graph, predicate) if isinstance(text, ox.Literal)}

    def update(self, request: str) -> None:
        self.store.update(request)

    def _pairs(self, graph: str, predicate: str) -> list[tuple[object, object]]:
        quads = self.store.quads_for_pattern(None, ox.NamedNode(predicate), None, ox.NamedNode(graph))
        return [(quad.subject, quad.object) for quad in quads]


def _open(folder: Path, read_only: bool) -> ox.Store:
    if not folder.exists() or (folder.is_dir() and all(map(_holds_no_data, folder.iterdir()))):
        return ox.Store() if read_only else ox.Store(folder)
    if (folder / "CURRENT").is_file():
        return ox.Store.read_only(str(folder)) if read_only else ox.Store(folder)
    raise InputError(f"{folder} is neither an Oxigraph store nor an empty folder in which to make one.")


def _holds_no_data(file: Path) -> bool:
    """Whether `file` is one of those with which a store begins, and that remain if it is killed then."""
    is_empty_log = file.suffix == ".log" and file.stem.isdigit() and not file.stat().st_size
    return is_empty_log or bool(_BOOKKEEPING.fullmatch(file.name))
