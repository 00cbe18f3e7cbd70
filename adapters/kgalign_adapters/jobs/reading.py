"""Reading a command's graphs, by options that may each be meant for one graph alone."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kgalign.errors import InputError
from kgalign.progress import Progress
from kgalign_adapters.read.choices import Choices, Role
from kgalign_adapters.read.folders import side_files
from kgalign_adapters.read.formats import is_table
from kgalign_adapters.read.images.downloads import Downloads
from kgalign_adapters.read.limits import IMAGE_TIMEOUT
from kgalign_adapters.read.loading import read
from kgalign_adapters.read.meaning.building import Reading
from kgalign_adapters.read.sparql.client import is_endpoint
from kgalign_adapters.read.streams import input_path

Texts = list[str] | None
_SIDE = re.compile(r"kg([1-9][0-9]*)=", re.IGNORECASE)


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
    image_timeout: float = IMAGE_TIMEOUT
    download: bool = True


def read_sides(sources: Sequence[str], options: ReadingOptions, progress: Progress) -> list[Reading]:
    """Read each source. Mistakes in any side's options or paths are found before the first is read."""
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


def _role(value: str) -> tuple[str, Role]:
    predicate, _, role = value.rpartition("=")
    if predicate:
        with suppress(ValueError):
            return predicate, Role(role)
    raise InputError(f"--read-as takes PREDICATE=ROLE, not {value!r}. The roles are {', '.join(Role)}.")
