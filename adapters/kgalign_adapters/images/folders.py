"""Images on disk. A link never leads outside the folders that the user named."""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote

from kgalign.graph import MissingImage

OUTSIDE = MissingImage("outside the graph's folder and the image folder")


class ImageFolder:
    """Finds a link's file by the longest ending that its path shares with just one file's."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._by_ending: dict[tuple[str, ...], list[Path]] = defaultdict(list)
        for path in self._folder.rglob("*"):
            if path.is_file():
                parts = _parts(path.relative_to(self._folder).as_posix())
                for start in range(len(parts)):
                    self._by_ending[parts[start:]].append(path)

    def find(self, link: str) -> Path | MissingImage:
        for parts in _parts(link), _parts(re.split("[?#]", link)[0]):
            for start in range(len(parts)):
                if paths := self._by_ending.get(parts[start:]):
                    return self._choose(paths, parts[start:])
        return MissingImage("not in the image folder")

    def _choose(self, paths: list[Path], ending: tuple[str, ...]) -> Path | MissingImage:
        whole = [path for path in paths if len(path.relative_to(self._folder).parts) == len(ending)]
        if len(whole or paths) > 1:
            return MissingImage("several files in the image folder fit")
        return (whole or paths)[0]


def _parts(path: str) -> tuple[str, ...]:
    """A path's steps, spelt alike for a link and a file: Commons takes a space for an underscore, macOS decomposes."""
    return tuple(unicodedata.normalize("NFC", unquote(path)).replace(" ", "_").replace("\\", "/").split("/"))
