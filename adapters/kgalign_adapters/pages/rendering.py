"""Templates, and what they may call."""

import base64
from collections.abc import Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from kgalign import figures
from kgalign.explain.labels import clipped
from kgalign.graph import Graph
from kgalign_adapters.pages.cards import Mention
from kgalign_adapters.pages.places import Place, address
from kgalign_adapters.runs.thumbnails import Thumbnails

_TITLE_LENGTH = 60
"""What fits above a column."""


def render(template: str, thumbnails: Thumbnails, **values: Any) -> bytes:
    def picture(entity: Mention) -> str | None:
        found = thumbnails.get(entity.graph, entity.own)
        return found and f"data:{found[0]};base64,{base64.b64encode(found[1]).decode()}"

    return _environment().get_template(template).render(picture=picture, **values).encode(errors="backslashreplace")


def _titles(graphs: Sequence[Graph]) -> list[str]:
    """Short names for the graphs: their files' names, unless those are the same."""
    names = [graph.source.replace("\\", "/").rstrip("/").rpartition("/")[2] for graph in graphs]
    if len(set(names)) < len(names) or any("://" in graph.source for graph in graphs):
        names = [graph.source for graph in graphs]
    return [name if len(name) <= _TITLE_LENGTH else "…" + name[-_TITLE_LENGTH:] for name in names]


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"Place": Place, "address": address}
    environment.filters |= {
        "number": "{:,}".format,
        "counted": figures.counted,
        "percent": figures.percent,
        "estimated": figures.estimated_percent,
        "probability": figures.probability,
        "duration": figures.duration,
        "clipped": clipped,
        "titles": _titles,
    }
    return environment
