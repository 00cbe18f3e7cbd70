"""The options that control reading, shared by `align` and `inspect`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from kgalign.graph import Graph
    from kgalign.progress import Progress

_PANEL = "Reading"

Source = Annotated[str, typer.Argument(help="An RDF file or a folder of them.", show_default=False)]
Images = Annotated[
    Path | None,
    typer.Option("--images", metavar="DIR", help="Take images from here, and download none.", rich_help_panel=_PANEL),
]
Strict = Annotated[
    bool, typer.Option("--strict", help="Stop at a bad line instead of skipping it.", rich_help_panel=_PANEL)
]


def read_graphs(
    kg1: str, kg2: str, *, images: Path | None = None, strict: bool = False, progress: "Progress"
) -> tuple["Graph", "Graph"]:
    """Load both sides."""
    from kgalign_adapters.loading import load

    left, right = (load(source, images=images, strict=strict, progress=progress) for source in (kg1, kg2))
    return left, right
