"""Asking for a small copy of an image, where the server is known to make one."""

import re

from kgalign_adapters.read.images.wikimedia import THUMBNAIL_WIDTH, wiki_file, wikimedia_urls

_IIIF = re.compile(
    r"(?P<region>https?://.+/(?:full|square|(?:pct:)?[\d.]+(?:,[\d.]+){3}))"
    r"/\^?(?P<size>full|max|pct:[\d.]+|!?\d*,\d*)/(?P<rest>!?[\d.]+/(?:default|native|color|gray|grey|bitonal))\.\w+"
)


def urls_to_try(link: str) -> list[str]:
    """Where to get `link`, in order. A static IIIF server has only the sizes that it links to."""
    if urls := wikimedia_urls(link):
        return urls
    small = f"!{THUMBNAIL_WIDTH},{THUMBNAIL_WIDTH}"
    if link.endswith("/info.json"):
        return [f"{link.removesuffix('/info.json')}/full/{size}/0/default.jpg" for size in (small, "max", "full")]
    if match := _IIIF.fullmatch(link):
        sides = [int(side) for side in re.findall(r"\d{1,9}", match["size"])] if "," in match["size"] else []
        if not sides or max(sides) > 2 * THUMBNAIL_WIDTH:
            return [f"{match['region']}/{size}/{match['rest']}.jpg" for size in (small, f"{THUMBNAIL_WIDTH},")] + [link]
    return [link]


def identity_of(link: str) -> str:
    """One address for all the links to a picture, under which it is cached."""
    file = wiki_file(link)
    return file.thumbnail() if file else urls_to_try(link)[0]
