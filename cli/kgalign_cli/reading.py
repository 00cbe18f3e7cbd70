"""The options that control reading, shared by `align`, `dedupe` and `inspect`."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kgalign.errors import InputError
from kgalign.progress import Progress

if TYPE_CHECKING:
    from kgalign_adapters.read.choices import Role
    from kgalign_adapters.read.meaning.building import Reading

_PANEL = "Reading (* may start with kg1=, kg2= and so on, for one graph alone)"
_SIDE = re.compile(r"kg([1-9][0-9]*)=", re.IGNORECASE)
DEFAULT_TIMEOUT = 10.0


def _option(name: str, metavar: str | None, text: str, **more: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel=_PANEL, **more)


Texts = list[str] | None
Source = Annotated[
    str,
    typer.Argument(
        help="An RDF file or folder, a table, a SPARQL endpoint, or - for standard input.", show_default=False
    ),
]
Sources = Annotated[
    list[str],
    typer.Argument(
        metavar="KG",
        help="Two or more, each an RDF file or folder, a table, a SPARQL endpoint, or - for standard input.",
        show_default=False,
    ),
]
Images = Annotated[Path | None, _option("--images", "DIR", "Take the images from this folder, and download none.")]
Strict = Annotated[bool, _option("--strict", None, "Stop at a bad line instead of skipping it.")]
Add = Annotated[Texts, _option("--add", "PATH", "* A further file or folder of the graph.")]
NamedGraph = Annotated[Texts, _option("--graph", "IRI", "* The named graph to read from an endpoint.")]
Base = Annotated[Texts, _option("--base", "IRI", "* The base of relative IRIs, and of a table's ids.")]
Types = Annotated[Texts, _option("--type", "CLASS", "* Link only instances of this class; owl:Class links classes.")]
ReadAs = Annotated[
    Texts,
    _option(
        "--read-as",
        "PREDICATE=ROLE",
        "* Read a predicate or column as name, alias, image, coordinates, value, relation, type, same-as, "
        "different-from or ignore.",
    ),
]
IdentifyBy = Annotated[
    Texts, _option("--identify-by", "PREDICATE", "* The predicate or column that identifies records.")
]
Sheet = Annotated[Texts, _option("--sheet", "NAME", "* The sheet of a workbook, if not its largest.")]
Languages = Annotated[Texts, _option("--language", "TAG", "* Prefer names in this language.")]
AllowHost = Annotated[Texts, _option("--allow-host", "HOST[:PORT]", "Download images from this private host too.")]
ImageTimeout = Annotated[
    float, _option("--image-timeout", "SECONDS", "How long an image server may stay silent.", min=0.1, max=3600)
]


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    """The options as typed. Each list may hold values for one side alone."""

    images: Path | None = None
    strict: bool = False
    add: Texts = None
    graph: Texts = None
    base: Texts = None
    types: Texts = None
    read_as: Texts = None
    identify_by: Texts = None
    sheet: Texts = None
    languages: Texts = None
    allow_host: Texts = None
    image_timeout: float = DEFAULT_TIMEOUT
    download: bool = True


def read_sides(sources: Sequence[str], options: ReadingOptions, progress: Progress) -> list["Reading"]:
    """Read each source. Mistakes in any side's options or paths are found before the first is read."""
    from kgalign_adapters.read.choices import Choices
    from kgalign_adapters.read.images.downloads import Downloads
    from kgalign_adapters.read.loading import read
    from kgalign_adapters.read.sparql.client import is_endpoint

    tables = [has_table(paths) for paths in side_paths(sources, options)]
    if sum(tables) > 1 and not all(map(_SIDE.match, options.base or ())):
        raise InputError(
            "With one --base, two tables' rows would be one entity whenever their ids agree. Give each its own: "
            "--base kg1=IRI --base kg2=IRI."
        )
    downloads = Downloads(options.allow_host or (), options.image_timeout) if options.download else None
    sides = []
    for side, source in enumerate(sources, 1):
        parts = [source, *_for(side, options.add)]
        choices = Choices(
            roles=dict(map(_role, _for(side, options.read_as))),
            types=_for(side, options.types),
            identify_by=_for(side, options.identify_by),
            languages=_for(side, options.languages),
            sheet=_one("--sheet", side, options.sheet),
        )
        # Beside one endpoint, an unmarked --graph is not meant for the files.
        wants_graph = is_endpoint(source) or not any(map(is_endpoint, sources))
        graph = _one("--graph", side, options.graph) if wants_graph else None
        sides.append((parts, choices, _one("--base", side, options.base), graph))
    return [
        read(
            parts,
            images=options.images,
            strict=options.strict,
            progress=progress,
            choices=choices,
            base=base,
            graph=graph,
            downloads=downloads,
        )
        for parts, choices, base, graph in sides
    ]


def side_paths(sources: Sequence[str], options: ReadingOptions) -> list[list[Path]]:
    """The files and folders of each side."""
    from kgalign_adapters.read.sparql.client import is_endpoint
    from kgalign_adapters.read.streams import input_path

    starred = options.add, options.graph, options.base, options.types, options.read_as, options.identify_by
    for value in (value for values in (*starred, options.sheet, options.languages) for value in values or ()):
        if (mark := _SIDE.match(value)) and int(mark[1]) > max(len(sources), 2):
            raise InputError(f"An option starts with {mark[0]}, but there is no graph number {mark[1]}.")
    if len(sources) > 1 and not all(map(_SIDE.match, options.add or ())):
        raise InputError("--add must say which side it is for: --add kg1=PATH or --add kg2=PATH.")
    sides = [[source, *_for(side, options.add)] for side, source in enumerate(sources, 1)]
    if sum(parts.count("-") for parts in sides) > 1:
        raise InputError("Standard input can be read only once.")
    return [[input_path(part) for part in parts if not is_endpoint(part)] for parts in sides]


def has_table(paths: Sequence[Path]) -> bool:
    from kgalign_adapters.read.folders import side_files
    from kgalign_adapters.read.formats import is_table

    return any(map(is_table, side_files(paths).folders))


def _for(side: int, values: Texts) -> list[str]:
    """The values for `side`, without their prefix."""
    marked = [(_SIDE.match(value), value) for value in values or ()]
    return [value[mark.end() :] if mark else value for mark, value in marked if not mark or int(mark[1]) == side]


def _one(option: str, side: int, values: Texts) -> str | None:
    found = set(_for(side, values))
    if len(found) > 1:
        raise InputError(f"{option} is given twice for one graph. Put kg1= or kg2= before a value for one side.")
    return found.pop().removeprefix("<").removesuffix(">") if found else None


def _role(value: str) -> tuple[str, "Role"]:
    from kgalign_adapters.read.choices import Role

    predicate, _, role = value.rpartition("=")
    if predicate:
        with suppress(ValueError):
            return predicate, Role(role)
    raise InputError(f"--read-as takes PREDICATE=ROLE, not {value!r}. The roles are {', '.join(Role)}.")
