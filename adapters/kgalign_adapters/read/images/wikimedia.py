"""Wikimedia's files, asked for as its robot policy wants: by a thumbnail's own path, at a standard width."""

import hashlib
import re
from typing import NamedTuple
from urllib.parse import quote, unquote

THUMBNAIL_WIDTH = 330
"""The least of Wikimedia's standard widths that leaves room above the 224 pixels of most image encoders."""
_STANDARD_WIDTHS = frozenset({"20", "40", "60", "120", "250", "330", "500", "960", "1280", "1920", "3840"})
_LONGEST_NAME = 160
"""In bytes. MediaWiki calls a longer file's thumbnail just `thumbnail`."""
_PAGE = re.compile(
    r"https?://(?:commons(?:\.m)?\.wikimedia|(?P<wiki>[a-z-]+)(?:\.m)?\.wikipedia)\.org/wiki/"
    r"(?:Special(?::|%3A)(?:FilePath|Redirect/file)/(?:File:)?|File(?::|%3A))(?P<name>.+?)(?:\?(?:width|height)=\w+)?"
)
_UPLOAD = re.compile(
    r"https?://(?:upload|thumb)\.wikimedia\.org/wikipedia/(?P<wiki>[a-z-]+)/(?:thumb/)?[0-9a-f]/[0-9a-f]{2}/"
    r"(?P<name>[^/]+?)(?:/(?:[^/]*?-)??(?P<width>\d+)px-[^/]*|/.*|\?\w+=.*)?"
)
_RENDERED = {
    **dict.fromkeys(("svg", "webp", "xcf"), "{}.png"),
    **dict.fromkeys(("tif", "tiff"), "lossy-page1-{}.jpg"),
    **dict.fromkeys(("pdf", "djvu"), "page1-{}.jpg"),
}
"""The names of thumbnails that are of another format than their file."""


class WikiFile(NamedTuple):
    """`wiki` is `commons`, or the language of a Wikipedia."""

    wiki: str
    name: str

    def original(self) -> str:
        return f"https://upload.wikimedia.org/wikipedia/{self.wiki}/{self._path()}"

    def thumbnail(self) -> str:
        extension = self.name.rpartition(".")[2].lower()
        short = self.name if len(self.name.encode(errors="replace")) <= _LONGEST_NAME else f"thumbnail.{extension}"
        name = _RENDERED.get(extension, "{}").format(f"{THUMBNAIL_WIDTH}px-{_quoted(short)}")
        return f"https://upload.wikimedia.org/wikipedia/{self.wiki}/thumb/{self._path()}/{name}"

    def _path(self) -> str:
        digest = hashlib.md5(self.name.encode(errors="replace"), usedforsecurity=False).hexdigest()
        return f"{digest[0]}/{digest[:2]}/{_quoted(self.name)}"


def wiki_file(link: str) -> WikiFile | None:
    """The file that `link` means, however it is spelled."""
    match = (_PAGE.fullmatch(link) or _UPLOAD.fullmatch(link)) if "wiki" in link else None
    if not match:
        return None
    name = unquote(match["name"]).replace(" ", "_")
    first = name[0].upper() if len(name[0].upper()) == 1 else name[0]
    return WikiFile(match["wiki"] or "commons", first + name[1:])


def wikimedia_urls(link: str) -> list[str]:
    """Where to get a Wikimedia file, in order; nowhere if `link` is not one.

    A picture narrower than the thumbnail may have none, and a Wikipedia's page may show a file of Commons.
    """
    file = wiki_file(link)
    if file is None:
        return []
    upload = _UPLOAD.fullmatch(link)
    ready = [link] if upload and upload["width"] in _STANDARD_WIDTHS else []
    places = [file] if upload else [file, file._replace(wiki="commons")]
    urls = [*ready, *(place.thumbnail() for place in places), *(place.original() for place in places)]
    return list(dict.fromkeys(urls))


def _quoted(name: str) -> str:
    return quote(name, safe="", errors="replace")
