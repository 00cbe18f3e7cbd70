"""Makes a named graph hold an alignment's links, and none of kgalign's earlier ones.

The steps are in an order that is safe to stop anywhere. Old links go before new ones come, so the graph never holds
both A=B and A=C. A link enters the ledger before the graph and leaves it after, so none is ever unaccounted for.
"""

import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from kgalign.alignment import Link
from kgalign.errors import InputError
from kgalign.progress import Progress, silent
from kgalign_adapters.messages import excerpt
from kgalign_adapters.read.ledger import RECORDS, WROTE, Triple, entry_for, ledger_of, link_in
from kgalign_adapters.write.link_set import SAME_AS, LinkSet
from kgalign_adapters.write.stores.connections import Connection, Target, connect

_log = logging.getLogger(__name__)

BATCH = 500
"""Triples in a request. Virtuoso fails on a few thousand."""
_FORCE_ABOVE_ONE_IN = 10
"""A review retracts few links. Retracting more than a tenth points to a bad run, or to the wrong graph."""


@dataclass(frozen=True, repr=False)
class Changes:
    """What an export did to a graph, or would do.

    Attributes:
        unchanged: How many of the links were there already.
        earlier: How many links the graph held from earlier exports.
        notes: What the user should be told, one sentence each.
    """

    store: str
    graph: str
    added: Sequence[Triple]
    retracted: Sequence[Triple]
    unchanged: int
    earlier: int
    notes: Sequence[str]

    def __repr__(self) -> str:
        counts = f"{len(self.added):,} added, {len(self.retracted):,} retracted, {self.unchanged:,} unchanged"
        return f"<Changes to {self.graph}: {counts}>"

    @property
    def needs_force(self) -> bool:
        """Whether more than a tenth of the earlier links are retracted."""
        return _FORCE_ABOVE_ONE_IN * len(self.retracted) > self.earlier


def export_links(
    links: Iterable[Link],
    target: Target,
    *,
    graph: str | None = None,
    query_url: str | None = None,
    predicate: str = SAME_AS,
    dry_run: bool = False,
    force: bool = False,
    progress: Progress = silent,
) -> Changes:
    """Bring `graph` in step with `links`, and check by reading it back. `kgalign_adapters.export` has the options."""
    link_set = LinkSet.of(links, predicate=predicate, graph=graph)
    wanted = {Triple(left, link_set.predicate, right) for left, right, _ in link_set.links}
    with connect(target, query_url=query_url, read_only=dry_run) as store:
        before = _State.read(store, link_set.graph, {link_set.predicate})
        own = before.recorded & before.present
        added, retracted = sorted(wanted - before.present), sorted(own - wanted)
        unchanged = len(wanted) - len(added)
        changes = Changes(store.name, link_set.graph, added, retracted, unchanged, len(own), link_set.notes)
        if dry_run or not (added or before.recorded - wanted):
            return changes
        if changes.needs_force and not force:
            raise InputError(
                f"This export would retract {len(retracted):,} of the {len(own):,} links that kgalign wrote to "
                f"{changes.graph}, which is more than a tenth. Nothing was changed. --dry-run lists them and --force "
                "retracts them. Links between another pair of graphs need a --graph of their own."
            )
        _prove_writable(store, changes.graph)
        try:
            for request in progress(list(_requests(changes, before.recorded, wanted)), f"Writing to {store.name}"):
                store.update(request)
            after = _State.read(store, changes.graph, {link.predicate for link in wanted | own})
        except InputError as error:
            raise InputError(
                f"The export stopped partway. {str(error).rstrip('.')}. Run it again to finish it."
            ) from None
    if wrong := sorted(wanted - after.present | after.present.intersection(retracted) | set(added) - after.recorded):
        raise InputError(
            f"{changes.store} took every update, but {len(wrong):,} links do not read back as they should, such as "
            f"{excerpt(str(wrong[0]), 400)} Run the export again; if that fails too, the store alters or drops them."
        )
    _log.info("%s in %s: %d links added, %d retracted.", changes.graph, changes.store, len(added), len(retracted))
    return changes


@dataclass(frozen=True)
class _State:
    """The links in a graph's ledger, and those in the graph."""

    recorded: set[Triple]
    present: set[Triple]

    @classmethod
    def read(cls, store: Connection, graph: str, predicates: set[str]) -> "_State":
        recorded = {link for entry in store.texts(ledger_of(graph), WROTE) if (link := link_in(entry))}
        present = {
            Triple(left, predicate, right)
            for predicate in predicates | {link.predicate for link in recorded}
            for left, right in store.links(graph, predicate)
        }
        return cls(recorded, present)


def _prove_writable(store: Connection, graph: str) -> None:
    """Some endpoints accept an update and ignore it, and a query URL may belong to another store."""
    ledger = ledger_of(graph)
    try:
        store.update(f"INSERT DATA {{ GRAPH <{ledger}> {{ {Triple(ledger, RECORDS, graph)} }} }}")
    except InputError as error:
        raise InputError(
            f"The first update failed, so no link was changed. The store may be read-only here or to you. {error}"
        ) from None
    if not store.links(ledger, RECORDS):
        raise InputError(
            f"{store.name} accepted an update that cannot be read back, so no link was changed. "
            "It is read-only, or the query URL belongs to another store."
        )


def _requests(changes: Changes, recorded: set[Triple], wanted: set[Triple]) -> Iterator[str]:
    ledger = ledger_of(changes.graph)

    def entries(links: Collection[Triple]) -> list[str]:
        return [f'<{ledger}> <{WROTE}> "{entry_for(link)}" .' for link in sorted(links)]

    for verb, graph, lines in (
        ("DELETE", changes.graph, list(map(str, changes.retracted))),
        ("DELETE", ledger, entries(recorded - wanted)),
        ("INSERT", ledger, entries(set(changes.added) - recorded)),
        ("INSERT", changes.graph, list(map(str, changes.added))),
    ):
        for start in range(0, len(lines), BATCH):
            yield "\n".join([f"{verb} DATA {{ GRAPH <{graph}> {{", *lines[start : start + BATCH], "} }"])
