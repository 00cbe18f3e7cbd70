"""The links of an alignment or a clustering as a file, in a store, as an rdflib graph or as a data frame."""

import warnings
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from kgalign.alignment import Link
from kgalign.clusters.result import Clustering, Result
from kgalign.errors import InputError
from kgalign.known import IriPair
from kgalign.progress import Progress, silent
from kgalign_adapters.write import check_place, shows_details, write_bytes, write_links
from kgalign_adapters.write.details import details_of
from kgalign_adapters.write.link_set import SAME_AS, LinkSet
from kgalign_adapters.write.protection import inputs_of, protect
from kgalign_adapters.write.stores.connections import Target
from kgalign_adapters.write.stores.export import Changes, export_links

if TYPE_CHECKING:
    import pandas
    import rdflib


def save(
    alignment: Result,
    path: str | Path,
    *,
    threshold: float | None = None,
    predicate: str = SAME_AS,
    graph: str | None = None,
) -> None:
    """Write the links to a file, whole or not at all. `save_run` keeps the rest of the alignment too.

    >>> save(open_run("countries"), "links.sssom.tsv", threshold=0.9)

    Args:
        path: Its extension chooses the format: .nt, .ttl, .nq, .tsv, .csv, .sssom.tsv, or .rdf or .xml for OAEI's.
        threshold: The confidence that a link needs, if not the alignment's own.
        predicate: An IRI, or a well-known name such as `skos:exactMatch`.
        graph: The named graph, for N-Quads.

    Raises:
        InputError: `path` is one of the graphs' files, or belongs to a run folder.
    """
    _warn(write_alignment(alignment, path, threshold=threshold, predicate=predicate, graph=graph))


def write_alignment(
    alignment: Result,
    target: str | Path,
    *,
    threshold: float | None = None,
    predicate: str = SAME_AS,
    graph: str | None = None,
    accepted: Collection[IriPair] = (),
) -> list[str]:
    """As `save`, but returns what the user should be told. `accepted` are the links that a review made."""
    protect(Path(target), inputs_of(alignment.graphs))
    links = links_of(alignment, threshold)
    details = details_of(alignment, links, accepted) if shows_details(target) else {}
    return write_links(links, target, predicate=predicate, graph=graph, details=details)


def export(
    alignment: Result,
    store: Target,
    *,
    graph: str | None = None,
    query_url: str | None = None,
    threshold: float | None = None,
    predicate: str = SAME_AS,
    dry_run: bool = False,
    force: bool = False,
    progress: Progress = silent,
) -> Changes:
    """Write the links into a triple store, and retract those of earlier exports that no longer hold.

    >>> from pyoxigraph import Store
    >>> export(open_run("countries"), Store(), graph="urn:example:links")
    <Changes to urn:example:links: ... added, 0 retracted, 0 unchanged>

    Args:
        store: A SPARQL Update URL, a `pyoxigraph.Store`, or the folder of an on-disk one.
        graph: The named graph to write to, if not `urn:kgalign:links`. Give each pair of graphs its own.
        query_url: Where the server takes queries, if not at the update URL or at `/query` beside `/update`.
        threshold, predicate: As for `save`.
        dry_run: Only find the changes.
        force: Allow more than a tenth of the earlier links to be retracted.

    Raises:
        InputError: The export was refused, or stopped partway. Running it again is always safe.
    """
    changes = export_links(
        links_of(alignment, threshold),
        store,
        graph=graph,
        query_url=query_url,
        predicate=predicate,
        dry_run=dry_run,
        force=force,
        progress=progress,
    )
    _warn(changes.notes)
    return changes


def to_rdflib(alignment: Result, *, threshold: float | None = None, predicate: str = SAME_AS) -> "rdflib.Graph":
    """A new graph with a triple for each link.

    >>> alignment = open_run("countries")
    >>> len(to_rdflib(alignment)) == len(alignment)
    True
    """
    from rdflib import Graph, URIRef

    link_set = LinkSet.of(links_of(alignment, threshold), predicate=predicate)
    _warn(link_set.notes)
    graph, verb = Graph(), URIRef(link_set.predicate)
    graph += ((URIRef(left), verb, URIRef(right)) for left, right, _ in link_set.links)
    return graph


def to_dataframe(alignment: Result, *, threshold: float | None = None) -> "pandas.DataFrame":
    """A row for each link, with the columns `left`, `right` and `confidence`. IRIs are as the graphs spell them.

    >>> links = to_dataframe(open_run("countries"))
    >>> least_sure = links.nsmallest(10, "confidence")
    """
    import pandas

    return pandas.DataFrame(links_of(alignment, threshold), columns=list(Link._fields)).astype({"confidence": float})


def to_table(alignment: Result, *, threshold: float | None = None, side: int | None = None) -> "pandas.DataFrame":
    """A table's own rows, with `match_iri`, `match_name` and `match_confidence` added.

    For clusters, the match is the cluster's first member, and `match_cluster` is a number that its members share.

    >>> rows = to_table(open_run("markets")).set_index("name")
    >>> rows.loc["Japan", "match_name"]
    'Japan'

    Args:
        side: The graph, counted from 1, where several are tables. Without it, the first table is taken.
    """
    from kgalign_adapters.write.own_rows import clustered_rows, linked_rows

    if isinstance(alignment, Clustering):
        return clustered_rows(alignment, checked_threshold(threshold), side)
    return linked_rows(alignment, links_of(alignment, threshold), side)


def save_table(alignment: Result, path: str | Path, *, threshold: float | None = None, side: int | None = None) -> None:
    """Write `to_table` to a .csv, .tsv, .xlsx or .parquet file, with no cell that a spreadsheet would run.

    >>> save_table(open_run("markets"), "markets-linked.xlsx")
    """
    from kgalign_adapters.write.own_rows import serialised

    protect(Path(path), inputs_of(alignment.graphs))
    check_place(path)
    write_bytes(serialised(to_table(alignment, threshold=threshold, side=side), path), path)


def links_of(alignment: Result, threshold: float | None) -> list[Link]:
    return alignment.links(checked_threshold(threshold))


def checked_threshold(threshold: float | None) -> float | None:
    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError(f"The threshold must be from 0 to 1, not {threshold}.")
    return threshold


def _warn(notes: Iterable[str]) -> None:
    """Links that differ from the graphs' own IRIs do not join with them, which nobody should find out later."""
    for note in notes:
        warnings.warn(note, stacklevel=3)
