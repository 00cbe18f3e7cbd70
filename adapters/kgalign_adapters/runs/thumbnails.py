"""Small pictures of the entities, kept in the run folder so that the report and the review need no input file."""

import hashlib
import time
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np
from PIL import Image, ImageOps

from kgalign.graph import Graph, ImageReader, Ints, MissingImage
from kgalign_adapters.read.images import cache
from kgalign_adapters.read.images.pixels import NoImage, open_raster

SIDE = 160
"""Pixels: enough to know a picture again on a page."""
_SMALL_BYTES = 16_000
"""A file up to this size is kept as it is, as shrinking takes time and would save little."""
_KEPT_BYTES = 2**27
"""The memory that pictures may take while a run lasts."""
_SHOWN_BY_BROWSERS = ("PNG", "JPEG", "WEBP", "GIF")


class PictureLog:
    """Watches a graph's images go to the encoder. `graph` is the one to align; small files are kept as they pass."""

    def __init__(self, graph: Graph) -> None:
        self._read: ImageReader = graph.read_images
        self.graph = replace(graph, read_images=self._watch)
        self.digest = hashlib.sha256()
        self.small: dict[str, bytes] = {}
        self._large: set[str] = set()
        self._room = _KEPT_BYTES

    def shrink(self, nodes: Ints) -> Iterator[None]:
        """Make thumbnails of these nodes' large pictures, one at each step."""
        links = self.graph.image_links
        by_node = dict(_first_images(self.graph).tolist())
        wanted = dict.fromkeys(links[by_node[node]] for node in nodes.tolist() if node in by_node)
        large = [link for link in wanted if link in self._large]
        for link, file in zip(large, self._read(large) if large else (), strict=True):
            if isinstance(file, bytes) and (small := thumbnail(file)):
                self.small[link] = small
            yield

    def _watch(self, links: Sequence[str]) -> Iterator[bytes | MissingImage]:
        for link, file in zip(links, self._read(links), strict=True):
            self.digest.update(zlib.crc32(file if isinstance(file, bytes) else b"").to_bytes(4))
            if isinstance(file, bytes) and len(file) <= min(_SMALL_BYTES, self._room):
                self._room -= 0 if link in self.small else len(file)  # each pair of graphs reads it
                self.small[link] = file
            elif isinstance(file, bytes):
                self._large.add(link)
            yield file


def write_thumbnails(path: Path, logs: Sequence[PictureLog], pairs: Ints, *, at_least: int, seconds: float) -> None:
    """Large pictures are shrunk in the order of `pairs`: `at_least` of them, and more while `seconds` last.

    `pairs` has a column for each graph, with -1 where a row has no node of it.
    """
    for side, log in enumerate(logs):
        deadline = time.monotonic() + seconds / len(logs)
        for done, _ in enumerate(log.shrink(pairs[:, side]), 1):
            if done >= at_least and time.monotonic() > deadline:
                break
    if any(log.small for log in logs):
        with ZipFile(path, "w") as archive:
            for side, log in enumerate(logs):
                for number in np.unique(_first_images(log.graph)[:, 1]).tolist():
                    if file := log.small.get(log.graph.image_links[number]):
                        archive.writestr(f"{side}/{number}", file)


class Thumbnails:
    """A run's pictures. One that was not kept is taken from the download cache if it is there, and never fetched."""

    def __init__(self, path: Path, graphs: Sequence[Graph]) -> None:
        self._path, self._graphs = path, graphs

    def get(self, side: int, node: int) -> tuple[str, bytes] | None:
        """The media type and content of a node's best picture."""
        graph = self._graphs[side]
        for number in graph.images[graph.images[:, 0] == node, 1][:1].tolist():
            if file := self._stored(f"{side}/{number}") or cache.get(graph.image_links[number]):
                return _for_browsers(file)
        return None

    def close(self) -> None:
        if archive := self.__dict__.pop("_archive", None):
            archive.close()

    def _stored(self, name: str) -> bytes | None:
        try:
            return self._archive.read(name)
        except (FileNotFoundError, KeyError, BadZipFile):
            return None

    @cached_property
    def _archive(self) -> ZipFile:
        return ZipFile(self._path)


def thumbnail(file: bytes) -> bytes | None:
    """An upright WebP of at most `SIDE` pixels a side, or None if `file` is no picture."""
    try:
        image = open_raster(file)
        image.draft(None, (SIDE, SIDE))
        image = ImageOps.exif_transpose(image).convert("RGBA" if image.has_transparency_data else "RGB")
        image.thumbnail((SIDE, SIDE), Image.Resampling.BILINEAR)
        image.save(small := BytesIO(), "WEBP", quality=75, method=0)
    except (NoImage, OSError, ValueError, SyntaxError, EOFError):
        return None
    return small.getvalue()


def _for_browsers(file: bytes) -> tuple[str, bytes] | None:
    try:
        kind = open_raster(file).format
    except NoImage:
        return None
    if kind in _SHOWN_BY_BROWSERS and len(file) <= _SMALL_BYTES:
        return f"image/{kind.lower()}", file
    small = thumbnail(file)
    return ("image/webp", small) if small else None


def _first_images(graph: Graph) -> Ints:
    """(node, image link) for each pictured node's best image."""
    return graph.images[np.unique(graph.images[:, 0], return_index=True)[1]]
