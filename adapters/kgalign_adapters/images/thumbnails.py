"""Asking for a small copy of an image, where the server is known to make one."""

import re
from urllib.parse import quote, unquote

_WIDTH = 330  # one of Wikimedia's standard widths
_WIKI_FILE = re.compile(
    r"https?://(?P<site>commons\.wikimedia\.org|[a-z-]+\.wikipedia\.org)/wiki/"
    r"(?:Special:FilePath/|Special:Redirect/file/|File:)(?P<name>.+?)(?:\?width=\d+)?"
)
_UPLOAD = re.compile(
    r"https?://upload\.wikimedia\.org/wikipedia/(?P<wiki>[a-z-]+)/(?:thumb/)?[0-9a-f]/[0-9a-f]{2}/(?P<name>[^/]+)(?:/.*)?"
)
_IIIF = re.compile(
    r"(?P<region>https?://.+/(?:full|square|(?:pct:)?[\d.]+(?:,[\d.]+){3}))"
    r"/\^?(?P<size>full|max|pct:[\d.]+|!?\d*,\d*)/(?P<rest>!?[\d.]+/(?:default|native|color|gray|grey|bitonal))\.\w+"
)


def wikimedia_thumbnail(link: str) -> str | None:
    """One URL for a Wikimedia file, however the link spells it."""
    if "wiki" not in link:
        return None
    if match := _WIKI_FILE.fullmatch(link):
        site = match["site"]
    elif match := _UPLOAD.fullmatch(link):
        site = "commons.wikimedia.org" if match["wiki"] == "commons" else f"{match['wiki']}.wikipedia.org"
    else:
        return None
    name = quote(unquote(match["name"]).replace(" ", "_"), safe="")
    return f"https://{site}/wiki/Special:FilePath/{name}?width={_WIDTH}"


def urls_to_try(link: str) -> list[str]:
    """Where to get `link`, in order. A static IIIF server has only the sizes that it links to."""
    if thumbnail := wikimedia_thumbnail(link):
        return [thumbnail]
    small = f"!{_WIDTH},{_WIDTH}"
    if link.endswith("/info.json"):
        return [f"{link.removesuffix('/info.json')}/full/{size}/0/default.jpg" for size in (small, "max", "full")]
    if match := _IIIF.fullmatch(link):
        sides = [int(side) for side in re.findall(r"\d{1,9}", match["size"])] if "," in match["size"] else []
        if not sides or max(sides) > 2 * _WIDTH:
            return [f"{match['region']}/{size}/{match['rest']}.jpg" for size in (small, f"{_WIDTH},")] + [link]
    return [link]
