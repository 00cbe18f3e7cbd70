"""`kgalign export`: a run's links into a file or a triple store."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from kgalign.errors import InputError
from kgalign_cli import console
from kgalign_cli.options import THRESHOLD_HELP, RunArgument

if TYPE_CHECKING:
    from kgalign_adapters.write.stores.export import Changes

_TABLES, _STORES = "Tables", "Stores"


def export(
    run: RunArgument,
    to: Annotated[
        str,
        typer.Option(
            metavar="FILE|URL|DIR/",
            help="A file (.nt .ttl .nq .tsv .csv .sssom.tsv .rdf, or - for standard output), a SPARQL Update URL, "
            "or the folder of an on-disk Oxigraph store.",
            show_default=False,
        ),
    ],
    graph: Annotated[
        str | None,
        typer.Option(metavar="IRI", help="The named graph in a store or .nq file, if not urn:kgalign:links."),
    ] = None,
    threshold: Annotated[float | None, typer.Option(metavar="P", help=THRESHOLD_HELP)] = None,
    predicate: Annotated[
        str, typer.Option(metavar="IRI", help="What states a link, such as skos:exactMatch.")
    ] = "owl:sameAs",
    table: Annotated[
        bool,
        typer.Option(
            "--table",
            help="Write a table's own rows, with each partner's IRI, name and confidence (.csv .tsv .xlsx .parquet).",
            rich_help_panel=_TABLES,
        ),
    ] = False,
    side: Annotated[
        str | None,
        typer.Option(
            metavar="kg1|kg2|...", help="Whose rows, where several graphs are tables.", rich_help_panel=_TABLES
        ),
    ] = None,
    query_url: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="Where the store takes queries, if --to does not tell.",
            rich_help_panel=_STORES,
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the changes, and make none.", rich_help_panel=_STORES)
    ] = False,
    force: Annotated[
        bool,
        typer.Option("--force", help="Retract even more than a tenth of the earlier links.", rich_help_panel=_STORES),
    ] = False,
) -> None:
    """Write a run's links, with its review applied, to a file or a triple store. Nothing is trained again."""
    from kgalign_adapters.runs import read_run
    from kgalign_adapters.runs.status import unapplied_links, unknown_decisions
    from kgalign_adapters.write import STANDARD_OUTPUT
    from kgalign_adapters.write.results import links_of, save_table, write_alignment
    from kgalign_adapters.write.stores.connections import names_a_store
    from kgalign_adapters.write.stores.export import export_links

    is_store = to != STANDARD_OUTPUT and names_a_store(to)
    if not is_store and (query_url or dry_run or force):
        raise InputError(f"--query-url, --dry-run and --force are for stores, and {to} is a file.")
    if side and not table:
        raise InputError("--side goes with --table.")
    if side and not re.fullmatch("kg[0-9]+", side):
        raise InputError(f"--side takes kg1, kg2 and so on, not {side!r}.")
    if table and (is_store or graph or predicate != "owl:sameAs"):
        raise InputError("--table writes a file of rows, so it takes no store, --graph or --predicate.")
    opened = read_run(run)
    alignment = opened.reviewed()
    for warning in (*unknown_decisions(opened), *unapplied_links(alignment)):
        console.say(warning, style="yellow")
    links = links_of(alignment, threshold)
    count, place = console.counted(len(links), "link"), "standard output" if to == STANDARD_OUTPUT else to
    notes: Sequence[str] = []
    if is_store:
        with console.progress_display() as progress:
            changes = export_links(
                links,
                to,
                graph=graph,
                query_url=query_url,
                predicate=predicate,
                dry_run=dry_run,
                force=force,
                progress=progress,
            )
        notes = changes.notes
        summary = _preview(changes, force) if dry_run else _outcome(changes)
    elif table:
        save_table(alignment, to, threshold=threshold, side=int(side[2:]) if side else None)
        summary = f"Wrote the table's rows, with {count}, to {place}."
    else:
        accepted = opened.accepted()
        notes = write_alignment(alignment, to, threshold=threshold, predicate=predicate, graph=graph, accepted=accepted)
        summary = f"Wrote {count} to {place}."
    for note in notes:
        console.say(note, style="yellow")
    console.say(summary)


def _outcome(changes: "Changes") -> str:
    return (
        f"{changes.graph} in {changes.store}: {len(changes.added):,} added, {len(changes.retracted):,} retracted, "
        f"{changes.unchanged:,} already there. Checked by reading back."
    )


def _preview(changes: "Changes", force: bool) -> str:
    """List the changes on standard output, and sum them up."""
    from kgalign_adapters.messages import printable

    for sign, links in (("-", changes.retracted), ("+", changes.added)):
        for link in links:
            typer.echo(printable(f"{sign} {link}").encode())
    warning = f" That retracts over a tenth of the {changes.earlier:,} earlier links, so it needs --force."
    return (
        f"{changes.graph} in {changes.store}: {len(changes.added):,} to add, {len(changes.retracted):,} to retract, "
        f"{changes.unchanged:,} already there.{warning if changes.needs_force and not force else ''} "
        "Nothing was changed."
    )
