"""Opening a graph's image links."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kgalign.graph import MissingImage
from kgalign_adapters.images.folders import ImageFolder


@dataclass(frozen=True)
class ImageSource:
    images: Path | None = None

    def __call__(self, links: Sequence[str]) -> Iterator[bytes | MissingImage]:
        folder = ImageFolder(self.images) if self.images else None
        for link in links:
            path = folder.find(link) if folder else MissingImage("no image folder")
            yield path.read_bytes() if isinstance(path, Path) else path
