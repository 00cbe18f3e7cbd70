"""Writes docs/reference and the tutorial's output from the code: `python docs/generate.py`. Tests check both."""

import inspect
import json
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib import import_module
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, get_args

import griffe
import typer

from kgalign.compare.reading import COMPARISONS
from kgalign.scoring import schema
from kgalign.settings import PRESETS, Settings
from kgalign_cli.commands import app

FOLDER = Path(__file__).parent / "reference"
PUBLIC = ("kgalign", "kgalign_adapters", "kgalign_adapters.pykeen")
_NOTICE = "<!-- Written by docs/generate.py. Change the code, and run that again. -->"
_DIRECTIONS = {schema.FOR: "for", schema.AGAINST: "against", schema.CONTEXT: "either"}

Blocks = Iterator[str]
"""Paragraphs, headings and tables of Markdown."""


def commands() -> Blocks:
    yield "# Commands"
    yield "`kgalign COMMAND --help` prints the same. [The command line](../command-line.md) describes the output."
    found = typer.main.get_command(app).commands
    yield _table(["Command", "What it does"], ([f"[`{name}`](#{name})", each.help] for name, each in found.items()))
    described: dict[str, str] = {}
    for name, command in found.items():
        yield f"## {name}"
        yield f"```text\n{_usage(name, command)}\n```"
        yield _plain(command.help)
        panels: dict[str, list[Any]] = {}
        for parameter in command.params:
            panels.setdefault(parameter.rich_help_panel or "", []).append(parameter)
        for panel, parameters in panels.items():
            table = _table([_plain(panel) or "Argument or option", "Meaning"], map(_parameter, parameters))
            first = described.setdefault(table, name)
            title = panel.partition(" (")[0]
            yield (
                table
                if first == name or not panel
                else f'The options under "{title}" are those of [`{first}`](#{first}).'
            )


def _usage(name: str, command: Any) -> str:
    needed = (each for each in command.params if each.required or each.param_type_name == "argument")
    return " ".join(["kgalign", name, *map(_spelling, needed), "[OPTIONS]"])


def _spelling(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        name = (parameter.metavar or parameter.name.upper()).removesuffix("...")
        return f"{name}..." if parameter.nargs == -1 else name
    value = "" if parameter.is_flag else parameter.metavar or _choices(parameter) or parameter.name.upper()
    return " ".join([min(parameter.opts, key=len) if parameter.required else _flags(parameter), value]).strip()


def _choices(option: Any) -> str:
    return "|".join(each for each in get_args(option.type_descriptor.annotation) if isinstance(each, str))


def _flags(option: Any) -> str:
    return ", ".join([*option.opts, *option.secondary_opts])


def _parameter(parameter: Any) -> list[str]:
    default = parameter.default
    is_told = default not in (None, False, True, (), []) and not parameter.required
    return [f"`{_spelling(parameter)}`", _plain(parameter.help or "") + (f" Default: `{default}`." if is_told else "")]


def settings() -> Blocks:
    yield "# Settings"
    yield (
        "Each is a field of `kgalign.Settings`, and a key of a [settings file](../settings.md). The paper column shows "
        "where `--preset paper` differs from the default."
    )
    source, meanings = inspect.getsource(Settings), _described(Settings).members
    for heading, fields in re.findall(r"(?ms)^    # ([^\n]+)\n(.*?)(?=^    # |^    def )", source):
        yield f"## {heading}"
        rows = []
        for name in re.findall(r"(?m)^    (\w+): [^\n]+ = ", fields):
            paper = _toml(PRESETS["paper"][name]) if name in PRESETS["paper"] else ""
            meaning = meanings[name].docstring.value if meanings[name].docstring else ""
            rows.append([f"`{name}`", _toml(getattr(Settings(), name)), paper, meaning])
        yield _table(["Setting", "Default", "Paper", "Meaning"], rows)


def _toml(value: object) -> str:
    return f"`{json.dumps(value)}`"


def features() -> Blocks:
    yield "# Features and comparisons"
    yield (
        "A feature is one number about a pair of entities. The [scorer](../method.md) turns them into a score, and "
        "`kgalign explain --json` shows them. A feature that counts *for* a pair can only raise the shipped scorer's "
        "score, and one *against* it can only lower it. For a *ranked* one, the scorer also sees the pair's lead over "
        "each entity's best other candidate."
    )
    for family, members in groupby(sorted(schema.FEATURES, key=_family_order), key=lambda feature: feature.family):
        yield f"## Family: {family}"
        rows = ([f"`{f.id}`", f.label, _DIRECTIONS[f.direction], "yes" if f.ranked else ""] for f in members)
        yield _table(["Feature", "What it says", "Counts", "Ranked"], rows)
    yield "## Comparisons"
    yield "Two values of one kind are graded into one of these levels."
    yield _table(["Kind", "Levels, the closest first"], ([each.name, "; ".join(each.levels)] for each in COMPARISONS))


def _family_order(feature: schema.Feature) -> int:
    return [each.family for each in schema.FEATURES].index(feature.family)


def python() -> Blocks:
    yield "# Python API"
    yield (
        "[From Python](../python.md) is the guide. The examples run in a copy of `examples/countries`, with the "
        "names on this page imported, after these commands:"
    )
    yield "```sh\nkgalign align kg1.ttl kg2.ttl --run countries\nkgalign align markets.csv kg1.ttl --run markets\n```"
    for package in PUBLIC:
        yield f"## {package}"
        module = import_module(package)
        for name in module.__all__:
            yield from _member(_described(getattr(module, name)), "###", name)


@cache
def _package(name: str) -> Any:
    return griffe.load(name, docstring_parser="google", docstring_options={"warnings": False})


def _described(thing: Any) -> Any:
    """What the source says of a class or function."""
    package, _, module = thing.__module__.partition(".")
    return _package(package)[f"{module}.{thing.__name__}"]


def _member(member: Any, level: str, title: str) -> Blocks:
    yield f"{level} `{title}`"
    if member.is_function:
        yield f"```python\n{_signature(member)}\n```"
    for section in member.docstring.parsed if member.docstring else ():
        yield from _section(section)
    for name, method in member.members.items() if member.is_class else ():
        if not name.startswith("_") and not method.is_alias and method.is_function and _is_for_users(method):
            yield from _member(method, "####", f"{title}.{name}")


def _is_for_users(method: Any) -> bool:
    """Methods on arrays of node numbers serve the rest of kgalign."""
    return bool(method.docstring) and not re.search(r"\b(Ints|Mask)\b", _signature(method))


def _signature(function: Any) -> str:
    """As it is written, without `self` and without quotes around types."""
    written = re.search(r"(?s)def (.*?):\n", textwrap.dedent(function.source))[1]
    return re.sub(r'(: |-> )"([^"]+)"', r"\1\2", re.sub(r"\b(self|cls)\b(,\s*)?", "", written))


def _section(section: Any) -> Blocks:
    kind = section.kind.value
    if kind == "text":
        for paragraph in section.value.split("\n\n"):
            yield f"```pycon\n{paragraph}\n```" if paragraph.startswith(">>>") else paragraph
    elif kind == "raises":
        yield from (f"Raises `{each.annotation}`: {each.description}" for each in section.value)
    else:
        rows = ([f"`{_names(each)}`", each.description] for each in section.value)
        yield _table([kind.removesuffix("s").capitalize(), "Meaning"], rows)


def _names(entry: Any) -> str:
    """Of `left, right: ...`, griffe takes all but the first name for a type."""
    return f"{entry.name} {entry.annotation}" if entry.name.endswith(",") else entry.name


def _plain(text: str) -> str:
    """Text for a terminal, which Markdown should leave as it is."""
    return re.sub(r"([*_<\[])", r"\\\1", " ".join(text.split()))


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(
        "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in line) + " |" for line in lines
    )


def pages() -> dict[Path, str]:
    writers = (commands, settings, features, python)
    return {FOLDER / f"{write.__name__}.md": "\n\n".join([_NOTICE, *write()]) + "\n" for write in writers}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
    import tutorial

    with TemporaryDirectory() as folder:
        tutorial.PAGE.write_text(tutorial.refreshed(Path(folder)), "utf-8")
