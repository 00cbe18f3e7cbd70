"""Checking that bytes are a picture within the limits, and making small copies."""

from io import BytesIO

from PIL import Image, ImageOps

from kgalign_adapters.read.limits import MAX_IMAGE_BYTES, MAX_IMAGE_PIXELS

SMALL_SIDE = 448
"""The longer side of a small copy: twice what image encoders look at."""

TOO_MANY_BYTES = f"larger than {MAX_IMAGE_BYTES // 10**6} MB"
TOO_MANY_PIXELS = f"larger than {MAX_IMAGE_PIXELS // 10**6} megapixels"
NOT_A_PICTURE = "not a picture in a known format"
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP", "AVIF")
_SMALL_BYTES = 100_000
"""Up to here, encoding a picture again would save too little to be worth its loss."""
_QUALITY = 90
"""High, as the image encoder sees the copy in place of the original."""
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError)


class NoImage(Exception):
    """A link gives no picture. The message is the reason, and does not name the link."""


def open_raster(content: bytes) -> Image.Image:
    """The picture, of which only the header has been read."""
    try:
        image = Image.open(BytesIO(content), formats=[name for name in _FORMATS if name in _known_formats()])
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise NoImage(TOO_MANY_PIXELS) from None
    except _DAMAGE:
        raise NoImage(NOT_A_PICTURE) from None
    if image.width * image.height > MAX_IMAGE_PIXELS:
        raise NoImage(TOO_MANY_PIXELS)
    return image


def small_copy(content: bytes) -> bytes:
    """A raster file that is known to decode: `content` itself if it is small, else an upright thumbnail."""
    image = open_raster(content)
    try:
        if len(content) <= _SMALL_BYTES and max(image.size) <= SMALL_SIDE:
            image.load()
            return content
        image.draft(None, (SMALL_SIDE, SMALL_SIDE))
        if image.mode.startswith("I;16"):
            image = image.convert("I").point(lambda level: level / 256)
        image = ImageOps.exif_transpose(image).convert("RGBA" if image.has_transparency_data else "RGB")
        image.thumbnail((SMALL_SIDE, SMALL_SIDE))
        image.save(copy := BytesIO(), "WEBP", quality=_QUALITY)
    except _DAMAGE:
        raise NoImage("a damaged picture") from None
    return copy.getvalue()


def _known_formats() -> set[str]:
    return set(Image.registered_extensions().values())
