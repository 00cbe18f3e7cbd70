"""Templates, and what they may call."""

import base64
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from kgalign.explain.explainer import SIDES, Entity
from kgalign.explain.facts import clipped, path_label
from kgalign.figures import duration, probability
from kgalign_adapters.runs.thumbnails import Thumbnails


def render(template: str, thumbnails: Thumbnails, **values: Any) -> bytes:
    def picture(entity: Entity) -> str | None:
        found = thumbnails.get(SIDES.index(entity.side), entity.node)
        return found and f"data:{found[0]};base64,{base64.b64encode(found[1]).decode()}"

    return _environment().get_template(template).render(picture=picture, **values).encode(errors="backslashreplace")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": "{:,}".format,
        "percent": "{:.1%}".format,
        "probability": probability,
        "duration": duration,
        "clipped": clipped,
        "path": path_label,
    }
    return environment
