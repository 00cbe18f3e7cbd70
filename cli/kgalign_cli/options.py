"""The arguments and options that several commands share, each declared once."""

import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from kgalign.settings import Settings
from kgalign_adapters.read.limits import IMAGE_TIMEOUT
from kgalign_adapters.read.settings_file import read_settings

OUTPUT, KNOWN, METHOD = "Output", "What is known", "Method"
_READING = "Reading (* may start with kg1=, kg2= and so on, for one graph alone)"
THRESHOLD_HELP = "The least confidence of a link. Raise it for fewer, surer links."
GRAPH_KINDS = "RDF file or folder, a table, a SPARQL endpoint, or - for standard input."

Texts = list[str] | None
GraphArgument = Annotated[str, typer.Argument(help=f"An {GRAPH_KINDS}", show_default=False)]
RunArgument = Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.", show_default=False)]


def option(flags: str, metavar: str, text: str, panel: str) -> Any:
    return typer.Option(*flags.split(), metavar=metavar, help=text, rich_help_panel=panel, show_default=False)


def _reading(flag: str, metavar: str | None, text: str, **more: Any) -> Any:
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel=_READING, **more)


@dataclass(frozen=True)
class ReadingFlags:
    """They become the `ReadingOptions` of the same names."""

    images: Annotated[
        Path | None, _reading("--images", "DIR", "Take the images from this folder, and download none.")
    ] = None
    strict: Annotated[bool, _reading("--strict", None, "Stop at a bad line instead of skipping it.")] = False
    add: Annotated[Texts, _reading("--add", "PATH", "* A further file or folder of the graph.")] = None
    graph: Annotated[Texts, _reading("--graph", "IRI", "* The named graph to read from an endpoint.")] = None
    base: Annotated[Texts, _reading("--base", "IRI", "* The base of relative IRIs, and of a table's ids.")] = None
    types: Annotated[
        Texts, _reading("--type", "CLASS", "* Link only instances of this class; owl:Class links classes.")
    ] = None
    read_as: Annotated[
        Texts,
        _reading(
            "--read-as",
            "PREDICATE=ROLE",
            "* Read a predicate or column as name, alias, image, coordinates, value, relation, type, same-as, "
            "different-from or ignore.",
        ),
    ] = None
    identify_by: Annotated[
        Texts, _reading("--identify-by", "PREDICATE", "* The predicate or column that identifies records.")
    ] = None
    sheet: Annotated[Texts, _reading("--sheet", "NAME", "* The sheet of a workbook, if not its largest.")] = None
    languages: Annotated[Texts, _reading("--language", "TAG", "* Prefer names in this language.")] = None
    allow_host: Annotated[
        Texts, _reading("--allow-host", "HOST[:PORT]", "Download images from this private host too.")
    ] = None
    image_timeout: Annotated[
        float, _reading("--image-timeout", "SECONDS", "How long an image server may stay silent.", min=0.1, max=3600)
    ] = IMAGE_TIMEOUT


@dataclass(frozen=True)
class MethodFlags:
    """Each but `config` is the setting of the same name, or None if it was not given."""

    seed_from: Annotated[
        str | None, option("--seed-from", "auto|image|name|value", "Where to find the first links.", KNOWN)
    ] = None
    without: Annotated[
        Texts,
        option("--without", "WHAT", "Leave out name, value, image, attribute, relation or graph. Repeatable.", METHOD),
    ] = None
    preset: Annotated[str | None, option("--preset", "default|paper", "paper is MEAformer as published.", METHOD)] = (
        None
    )
    config: Annotated[Path | None, option("--config", "FILE", "Any settings, in TOML. Options outrank it.", METHOD)] = (
        None
    )
    iterative: Annotated[
        bool | None, option("--iterative/--no-iterative", "", "Train on, with pairs that pass probation.", METHOD)
    ] = None
    replay: Annotated[bool | None, option("--replay/--no-replay", "", "Train against hard negatives.", METHOD)] = None
    random_seed: Annotated[
        int | None, option("--random-seed", "N", "The same number gives the same links on a CPU.", METHOD)
    ] = None
    device: Annotated[str | None, option("--device", "auto|cpu|cuda", "auto takes CUDA if there is one.", METHOD)] = (
        None
    )
    name_model: Annotated[
        str | None, option("--name-model", "MODEL", "A sentence encoder's hub name or folder.", METHOD)
    ] = None

    def settings(self, **more: Any) -> Settings:
        options: dict[str, Any] = {**asdict(self), "without": self.without or None, **more}
        return read_settings(**options)


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of each parameter that is a dataclass, and give the command instances."""
    parameters: list[inspect.Parameter] = []
    groups: dict[str, Any] = {}
    for name, parameter in inspect.signature(command).parameters.items():
        group: Any = parameter.annotation
        if is_dataclass(parameter.annotation):
            groups[name] = group
            parameters += inspect.signature(group).parameters.values()
        else:
            parameters.append(parameter)

    @wraps(command)
    def grouped(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in fields(group)})
        command(**given)

    grouped.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return grouped
