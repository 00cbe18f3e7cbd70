"""Images on disk. A link never leads outside the folders that the user named."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote
from urllib.request import url2pathname

from kgalign_adapters.images.pixels import TOO_MANY_BYTES, NoImage
from kgalign_adapters.limits import MAX_IMAGE_BYTES

OUTSIDE = "outside the graph's folder and the image folder"


class ImageFolder:
    """Finds a link's file by the longest ending that its path shares with just one file's.

    The folder is the user's own, so the symbolic links to files in it are followed.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._by_ending: dict[tuple[str, ...], list[Path]] = defaultdict(list)
        for path in folder.rglob("*"):
            if path.is_file():
                steps = _steps(path.relative_to(folder).as_posix())
                for start in range(len(steps)):
                    self._by_ending[steps[start:]].append(path)

    def find(self, link: str) -> Path:
        for steps in _steps(link), _steps(re.split("[?#]", link)[0]):
            for start in range(len(steps)):
                if paths := self._by_ending.get(steps[start:]):
                    return self._choose(paths, steps, len(steps) - start)
        raise NoImage("not in the image folder")

    def _choose(self, paths: list[Path], steps: tuple[str, ...], shared: int) -> Path:
        whole = [path for path in paths if len(path.relative_to(self._folder).parts) == shared]
        if len(whole or paths) > 1:
            raise NoImage("several files in the image folder fit")
        # IIIF links differ only before their last four steps, so an ending within those is another image's.
        if not whole and shared <= 4 < len(steps) and re.fullmatch(r"(default|native)\.\w+", steps[-1]):
            raise NoImage("not in the image folder")
        return (whole or paths)[0]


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
