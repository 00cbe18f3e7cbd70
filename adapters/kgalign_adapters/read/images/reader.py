"""Opening a graph's image links, wherever they lead."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from kgalign.graph import MissingImage
from kgalign_adapters.read.images.downloads import Downloader, Downloads
from kgalign_adapters.read.images.folders import ImageFolder, find_local, read_file
from kgalign_adapters.read.images.pixels import NoImage
from kgalign_adapters.read.images.svg import decode_data_uri, rasterised

WEB_LINK = re.compile(r"https?://", re.IGNORECASE)
_OTHER_SCHEME = re.compile(r"(?!file:)[a-z][a-z0-9+.-]+:", re.IGNORECASE)
THREADS = 16
"""Downloads at once, from all servers together. They mostly wait, so they need no cores."""
_AHEAD = 512
"""Downloads that may be ahead of the caller: enough to outlast a slow one, and few enough to keep in memory."""


@dataclass(frozen=True)
class ImageOpener:
    """A graph's `read_images`.

    Attributes:
        graph_folders: The resolved folders of the graph's files, in which relative paths are looked up.
        image_folder: A resolved folder in which any link is looked up.
        downloads: How web links are fetched, if they are.
    """

    graph_folders: Sequence[Path] = ()
    image_folder: Path | None = None
    downloads: Downloads | None = None

    def __call__(self, links: Sequence[str]) -> Iterator[bytes | MissingImage]:
        """Each link's raster file or the reason why there is none, in order. Downloads run ahead of the caller."""
        folder = ImageFolder(self.image_folder, links) if self.image_folder else None
        if not self.downloads or not any(map(WEB_LINK.match, links)):
            yield from (self._open(link, folder, None) for link in links)
            return
        downloader, threads = Downloader(self.downloads), ThreadPoolExecutor(THREADS)
        waiting: deque[tuple[str, Future[bytes | MissingImage] | None]] = deque()

        def result() -> bytes | MissingImage:
            link, download = waiting.popleft()
            return download.result() if download else self._open(link, folder, None)

        try:
            for link in links:
                download = threads.submit(self._open, link, None, downloader) if WEB_LINK.match(link) else None
                waiting.append((link, download))
                if len(waiting) > _AHEAD:
                    yield result()
            while waiting:
                yield result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            downloader.close()

    def _open(self, link: str, folder: ImageFolder | None, downloader: Downloader | None) -> bytes | MissingImage:
        try:
            if downloader:
                return downloader.fetch(link)
            is_data = link[:5].lower() == "data:"
            return rasterised(decode_data_uri(link) if is_data else read_file(self._find(link, folder)))
        except NoImage as reason:
            return MissingImage(str(reason))

    def _find(self, link: str, folder: ImageFolder | None) -> Path:
        if not _OTHER_SCHEME.match(link):
            try:
                return find_local(link, self.graph_folders)
            except NoImage:
                if not folder:
                    raise
        if folder:
            return folder.find(link)
        raise NoImage("downloads are off" if WEB_LINK.match(link) else "neither a web address nor a file")
