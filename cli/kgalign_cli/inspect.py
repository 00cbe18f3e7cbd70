"""`kgalign inspect`: what was read, as what, and what was left out."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kgalign.errors import InputError
from kgalign.progress import Progress
from kgalign_cli import console, reading

if TYPE_CHECKING:
    from kgalign.graph import Graph, Ints
    from kgalign_adapters.read.meaning.building import Reading

_SHOWN = 10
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


def inspect(
    kg: reading.Source,
    check_images: Annotated[bool, typer.Option("--check-images", help="Open or download every image.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with every list in full.")] = False,
    images: reading.Images = None,
    strict: reading.Strict = False,
    add: reading.Add = None,
    graph: reading.NamedGraph = None,
    base: reading.Base = None,
    types: reading.Types = None,
    read_as: reading.ReadAs = None,
    identify_by: reading.IdentifyBy = None,
    sheet: reading.Sheet = None,
    languages: reading.Languages = None,
    allow_host: reading.AllowHost = None,
    image_timeout: reading.ImageTimeout = reading.DEFAULT_TIMEOUT,
) -> None:
    """Show what kgalign reads from a graph, as what, and what it leaves out."""
    options = reading.ReadingOptions(
        images=images,
        strict=strict,
        add=add,
        graph=graph,
        base=base,
        types=types,
        read_as=read_as,
        identify_by=identify_by,
        sheet=sheet,
        languages=languages,
        allow_host=allow_host,
        image_timeout=image_timeout,
    )
    with console.progress_display() as progress:
        (found,) = reading.read_sides([kg], options, progress)
        if not found.triples:
            raise InputError(found.obstacle)
        facts = _facts(found)
        if check_images:
            facts["image_links"] = _open_images(found.graph, progress)
    if as_json:
        console.show_json(facts)
    else:
        for line in _lines(facts):
            console.show(line)


def _facts(found: "Reading") -> dict[str, Any]:
    from kgalign.graph import FROM_IRI

    graph = found.graph
    names, images, types = (rows[graph.linkable[rows[:, 0]]] for rows in (graph.names, graph.images, graph.types))
    stated = names[names[:, 1] != FROM_IRI]

    def entities_in(rows: "Ints") -> int:
        return len({node for node in rows.ravel().tolist() if graph.linkable[node]})

    best_names = dict(names[::-1, ::2].tolist())
    examples = graph.linkable.nonzero()[0].tolist()
    return {
        "source": graph.source,
        "triples": found.triples,
        "entities": len(examples),
        "entities_with": {
            "a stated name": entities_in(stated[:, 0]),
            "a name from the IRI": len(names) - len(stated),
            "an image link": entities_in(images[:, 0]),
            "a relation": entities_in(graph.edges[:, ::2]),
            "an attribute": entities_in(graph.attributes[:, 0]),
        },
        "examples": {
            graph.nodes[node]: graph.literals[best_names[node]].text if node in best_names else ""
            for node in examples[:: len(examples) // 3 + 1]
        },
        "types": _ranked(Counter(graph.nodes[node] for node in types[:, 1].tolist())),
        "languages": _ranked(Counter(graph.literals[name].language or "none" for name in stated[:, 2].tolist())),
        "columns": found.columns,
        "predicates": found.uses,
        "not_linked": found.unlinkable,
        "bad_lines": [{**line._asdict(), "file": str(line.file)} for line in found.bad_lines],
        "notes": [note for note in dict.fromkeys([*graph.notes, *found.warnings]) if note not in found.obstacle],
        "obstacle": found.obstacle,
    }


def _open_images(graph: "Graph", progress: Progress) -> dict[str, int]:
    files = progress(graph.read_images(graph.image_links), "Opening images", len(graph.image_links))
    return _ranked(Counter("opened" if isinstance(file, bytes) else file.reason for file in files))


def _ranked(counts: Counter[str]) -> dict[str, int]:
    return dict(counts.most_common())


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
