"""`kgalign inspect`: what was read, as what, and what was left out."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Annotated, Any

import typer

from kgalign_cli import console
from kgalign_cli.options import GraphArgument, ReadingFlags, with_flags

_SHOWN = 10
"""Rows of a list, so that each fits a screen. `--json` has all."""
_HEADINGS = {
    "name": "Names",
    "alias": "Aliases",
    "image": "Images",
    "relation": "Relations",
    "attribute": "Attributes",
    "type": "Types are stated by",
    "same-as": "Identity links",
    "different-from": "Differences",
    "ignore": "Ignored",
}


@with_flags
def inspect(
    kg: GraphArgument,
    check_images: Annotated[bool, typer.Option("--check-images", help="Open or download every image.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with every list in full.")] = False,
    *,
    reading: ReadingFlags,
) -> None:
    """Show what kgalign reads from a graph, as what, and what it leaves out."""
    from kgalign_adapters.jobs.inspecting import inspect_graph
    from kgalign_adapters.jobs.reading import ReadingOptions

    with console.progress_display() as progress:
        facts = inspect_graph(kg, ReadingOptions(**asdict(reading)), progress, check_images=check_images)
    if as_json:
        console.show_json(facts)
    else:
        for line in _lines(facts):
            console.show(line)


def _lines(facts: Mapping[str, Any]) -> Iterator[str]:
    from kgalign_adapters.messages import excerpt

    yield f"{facts['source']}: {facts['triples']:,} triples, {facts['entities']:,} entities"
    if facts["entities"]:
        shares = {f"{what} ({count / facts['entities']:.0%})": count for what, count in facts["entities_with"].items()}
        yield from _table("Entities with", shares)
        yield from ("", "For example")
        yield from (f"  {excerpt(iri)}  {excerpt(name, 60)}".rstrip() for iri, name in facts["examples"].items())
    if facts["columns"]:
        yield from ("", "Columns are read as")
        yield from (f"{role:>11}  {excerpt(heading, 80)}" for heading, role in facts["columns"].items())
    yield from _table("Entities by type", facts["types"])
    yield from _table("Languages of names", facts["languages"])
    for role, uses in facts["predicates"].items():
        yield from _table(_HEADINGS[role], uses)
    yield from _table("Image links", facts.get("image_links", {}))
    yield from _table("Not linked, because they are", facts["not_linked"])
    if facts["notes"]:
        yield from ("", "Notes", *(f"  {note}" for note in facts["notes"]))
    if facts["obstacle"]:
        yield from ("", f"It cannot be aligned as it is. {facts['obstacle']}")


def _table(heading: str, counts: Mapping[str, int]) -> Iterator[str]:
    from kgalign_adapters.iris import shorten

    if counts:
        yield from ("", heading)
        yield from (f"{count:>11,}  {shorten(what)}" for what, count in list(counts.items())[:_SHOWN])
    if len(counts) > _SHOWN:
        yield f"{'':>11}  and {len(counts) - _SHOWN:,} more (--json lists all)"
