"""What a run was asked to do, in a form that tells whether a later command asks the same."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from kgalign.features.cache import model_identity
from kgalign.graph import Graph
from kgalign.settings import Settings
from kgalign_adapters.read.images.folders import ImageFolder, find_local
from kgalign_adapters.read.images.pixels import NoImage
from kgalign_adapters.read.images.reader import WEB_LINK, ImageOpener
from kgalign_adapters.read.link_files import KnownPairs
from kgalign_adapters.runs.arrays import graph_arrays
from kgalign_adapters.runs.decisions import Decision
from kgalign_adapters.runs.folder import RunFolder
from kgalign_adapters.runs.workspace import Request


def describe_request(
    graphs: Sequence[Graph],
    settings: Settings,
    seeds: KnownPairs,
    carried: Iterable[Decision],
    previous: RunFolder | None,
) -> Request:
    """The graphs count as they were understood, so a changed reading option is noticed as well as a changed file."""
    request = {"kgalign's version": version("kgalign")}
    names = ["the first graph", "the second graph"]
    if len(graphs) != 2:
        names = [f"kg{number}" for number in range(1, len(graphs) + 1)]
        request["the number of graphs"] = str(len(graphs))
    for name, graph in zip(names, graphs, strict=True):
        request[name] = _digest(array.tobytes() for array in graph_arrays(graph).values())
        request[f"{name}'s image files"] = _of(() if "image" in settings.without else _image_files(graph))
    request["the seeds"] = _of([*sorted(set(seeds.same)), *(("not", pair) for pair in sorted(set(seeds.different)))])
    request["the previous run"] = _of([previous.manifest["crc32"]] if previous else [])
    request["the previous run's decisions"] = _of(carried)
    request["the models"] = _of(model_identity(model) for model in (settings.name_model, settings.image_model) if model)
    method = {name: value for name, value in asdict(settings).items() if name not in ("device", "memory_limit")}
    return request | {f"the setting {name}": str(value) for name, value in method.items()}


def _image_files(graph: Graph) -> Iterator[object]:
    """The size and time of each local image."""
    source = graph.read_images
    if not isinstance(source, ImageOpener):
        return
    yield source.downloads is not None
    folder = ImageFolder(source.image_folder, graph.image_links) if source.image_folder else None
    for link in graph.image_links:
        paths: list[Path] = []
        with suppress(NoImage):
            paths += [] if WEB_LINK.match(link) else [find_local(link, source.graph_folders)]
        with suppress(NoImage):
            paths += [folder.find(link)] if folder else []
        yield [(path.stat().st_size, path.stat().st_mtime_ns) for path in paths]


def _of(items: Iterable[object]) -> str:
    return _digest(ascii(item).encode() for item in items)


def _digest(parts: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(len(part).to_bytes(8))
        digest.update(part)
    return digest.hexdigest()[:32]
