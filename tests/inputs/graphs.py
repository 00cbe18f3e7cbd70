"""Small graphs from text, and graphs back into words."""

from io import BytesIO
from pathlib import Path

import pyoxigraph as ox
from PIL import Image

from kgalign.graph import Graph
from kgalign_adapters.iris import PREFIXES
from kgalign_adapters.read.choices import Choices
from kgalign_adapters.read.loading import from_triples

CASES = Path(__file__).parent / "files"
EX = "http://example.org/"
HEADER = "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in {**PREFIXES, "": EX}.items())


def turtle(text: str, **choices: object) -> Graph:
    return from_triples(ox.parse(HEADER + text, ox.RdfFormat.TURTLE), choices=Choices(**choices), downloads=None)


def write(path: Path, content: str | bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def tables(graph: Graph) -> dict[str, list]:
    """All that makes two graphs the same."""
    arrays = {
        name: getattr(graph, name).tolist() for name in ("linkable", "edges", "types", "attributes", "names", "images")
    }
    return arrays | {
        name: list(getattr(graph, name)) for name in ("nodes", "predicates", "literals", "image_links", "same_as")
    }


def _short(graph: Graph, node: int) -> str:
    return graph.nodes[node].removeprefix(EX)


def entities(graph: Graph) -> set[str]:
    return {_short(graph, node) for node in graph.linkable.nonzero()[0]}


def names(graph: Graph) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for node, _, literal in graph.names:
        found.setdefault(_short(graph, node), []).append(graph.literals[literal].text)
    return found


def images(graph: Graph) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for node, link in graph.images:
        found.setdefault(_short(graph, node), []).append(graph.image_links[link].removeprefix(EX))
    return found


def edges(graph: Graph) -> set[tuple[str, str]]:
    return {(_short(graph, subject), _short(graph, other)) for subject, _, other in graph.edges}


def values(graph: Graph) -> set[tuple[str, str]]:
    return {(_short(graph, node), graph.literals[literal].text) for node, _, literal in graph.attributes}


def picture(colour: str = "red", kind: str = "PNG", size: tuple[int, int] = (12, 8), **options: object) -> bytes:
    Image.new("RGB", size, colour).save(file := BytesIO(), kind, **options)
    return file.getvalue()


def hue(content: object) -> str:
    """The strongest colour in the middle of a picture."""
    assert isinstance(content, bytes), content
    image = Image.open(BytesIO(content)).convert("RGB")
    pixel = image.getpixel((image.width // 2, image.height // 2))
    return ("red", "green", "blue")[pixel.index(max(pixel))]
