"""Images on disk. A link never leads outside the folders that the user named."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote
from urllib.request import url2pathname

from kgalign_adapters.read.images.pixels import TOO_MANY_BYTES, NoImage
from kgalign_adapters.read.limits import MAX_IMAGE_BYTES

OUTSIDE = "outside the graph's folder and the image folder"


class ImageFolder:
    """Finds a link's file by the longest ending that its path shares with just one file's.

    The folder is the user's own, so the symbolic links to files in it are followed.
    """

    def __init__(self, folder: Path, links: Sequence[str]) -> None:
        """`links` are those to be opened. A file belongs to the ones that fit it best, and is no other's stand-in."""
        self._by_whole_path: dict[tuple[str, ...], list[Path]] = defaultdict(list)
        self._by_ending: dict[tuple[str, ...], list[Path]] = defaultdict(list)
        for path in folder.rglob("*"):
            if path.is_file():
                steps = _steps(path.relative_to(folder).as_posix())
                self._by_whole_path[steps].append(path)
                for start in range(len(steps)):
                    self._by_ending[steps[start:]].append(path)
        self._best_fit: dict[Path, int] = defaultdict(int)
        for paths, shared in (self._candidates(link) for link in links if not link.startswith("data:")):
            if len(paths) == 1:
                self._best_fit[paths[0]] = max(self._best_fit[paths[0]], shared)

    def find(self, link: str) -> Path:
        paths, shared = self._candidates(link)
        if len(paths) > 1:
            raise NoImage("several files in the image folder fit")
        if not paths or shared < self._best_fit[paths[0]]:
            raise NoImage("not in the image folder")
        return paths[0]

    def _candidates(self, link: str) -> tuple[list[Path], int]:
        """The files that share the longest ending with `link`, and its number of steps."""
        for steps in _steps(link), _steps(re.split("[?#]", link)[0]):
            for shared in range(len(steps), 0, -1):
                if paths := self._by_ending.get(steps[-shared:]):
                    return self._by_whole_path.get(steps[-shared:], paths), shared
        return [], 0


def find_local(link: str, folders: Sequence[Path]) -> Path:
    """The file that a path or a `file:` URL names, if it lies in one of the resolved `folders`."""
    path = re.sub(r"^file:(//(localhost)?(?=/))?", "", link, flags=re.IGNORECASE)
    reason = OUTSIDE
    if path.startswith(("//", "\\\\")):  # another machine's, on Windows
        raise NoImage(reason)
    for folder in folders:
        try:
            for spelling in url2pathname(path), path:
                file = (folder / spelling).resolve()
                if any(map(file.is_relative_to, folders)):
                    if file.is_file():
                        return file
                    reason = "no such file"
        except (OSError, ValueError, RuntimeError):
            reason = "no such file"
    raise NoImage(reason)


def read_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_IMAGE_BYTES:
            raise NoImage(TOO_MANY_BYTES)
        return path.read_bytes()
    except OSError:
        raise NoImage("a file that cannot be read") from None


def _steps(path: str) -> tuple[str, ...]:
    """A path's steps, spelt alike for a link and a file: Commons takes a space for an underscore, macOS decomposes."""
    return tuple(unicodedata.normalize("NFC", unquote(path)).replace(" ", "_").replace("\\", "/").split("/"))
