"""Drawing an untrusted SVG: it loads nothing, and cannot hang or crash kgalign."""

import re
import subprocess
import sys
from base64 import b64decode
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree

from kgalign_adapters.read.images.pixels import NOT_A_PICTURE, SMALL_SIDE, NoImage, open_raster
from kgalign_adapters.read.limits import MAX_NESTING, MAX_SVG_SECONDS

_SVG = "http://www.w3.org/2000/svg"
_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<")
_PAGE = re.compile(rb"<(!doctype html|html|head|body)\b", re.IGNORECASE)
_EMBEDDED_RASTER = re.compile(r"data:image/(png|jpe?g|gif|webp)[;,]")
_DRAW = f"""
import sys, resvg_py
svg = sys.stdin.buffer.read().decode()
options = dict(width={SMALL_SIDE}, height={SMALL_SIDE}, dpi=96, skip_system_fonts="text" not in svg)
sys.stdout.buffer.write(bytes(resvg_py.svg_to_bytes(svg, **options)))
"""


def rasterised(content: bytes) -> bytes:
    """`content` if it is a raster picture within the limits, or a PNG of it if it is an SVG."""
    if not _MARKUP.match(content):
        open_raster(content)
        return content
    command = [sys.executable, "-P", "-c", _DRAW]
    try:
        return subprocess.run(
            command, input=_self_contained(content), capture_output=True, timeout=MAX_SVG_SECONDS, check=True
        ).stdout
    except subprocess.TimeoutExpired:
        raise NoImage(f"an SVG that takes more than {MAX_SVG_SECONDS} s to draw") from None
    except subprocess.CalledProcessError:
        raise NoImage("an SVG that cannot be drawn") from None


def decode_data_uri(uri: str) -> bytes:
    header, _, payload = uri.partition(",")
    try:
        content = unquote_to_bytes(payload)
        return b64decode(content + b"==") if header.lower().endswith(";base64") else content
    except ValueError:
        raise NoImage("a damaged data: URI") from None


def _self_contained(content: bytes) -> bytes:
    """The SVG without its references to anything outside itself."""
    try:
        root = ElementTree.fromstring(content)  # Expat bounds the expansion of entities, and loads no external one
    except (ElementTree.ParseError, ValueError, LookupError):
        root = None
    if root is None or root.tag not in ("svg", f"{{{_SVG}}}svg"):
        raise NoImage("a web page, not a picture" if _PAGE.search(content[:2000]) else NOT_A_PICTURE)
    if root.tag == "svg":
        root.set("xmlns", _SVG)
    level = [root]
    for _ in range(MAX_NESTING):
        for element in level:
            for name in [name for name in element.attrib if name.endswith("href")]:
                target = element.attrib[name]
                if _EMBEDDED_RASTER.match(target):
                    open_raster(decode_data_uri(target))
                elif not target.startswith("#") or element.tag.endswith("image") or "/" in target:
                    del element.attrib[name]
        level = [child for element in level for child in element]
    if level:
        raise NoImage(f"an SVG nested more than {MAX_NESTING} levels deep")
    return ElementTree.tostring(root, encoding="unicode").encode()
