"""Text reduced to what two sources are likely to agree on."""

import re

from anyascii import anyascii

_WORD = re.compile(r"[a-z0-9]+(?:(?<=\d)\.\d[a-z0-9]*)*(?:(?<=[a-z])[+#]+(?![a-z0-9]))?")
_PLUS = re.compile(r"(?<=\d)\+(?!\w)")
"""As in "Galaxy S21+", and not in a sum or a time zone."""
_NULL = re.compile(
    r"[\s\-–—_?.*]*|#?n[/.]a\.?|na|nan|nat|null|\\n|nil|none|undefined|unknown|unspecified|missing|tb[ad]|no data"
    r"|not (available|applicable|known|specified|given|stated)|n\.d\.|s\.[dln]\.|k\. ?a\."
    r"|unbekannt|inconnue?|desconocid[oa]|sconosciut[oa]|onbekend|0000(-00){0,2}|9999(-99-99|-12-31)"
)


def words(text: str) -> list[str]:
    """The words and numbers of a text, transliterated to lower-case ASCII. "1.5", "c++" and "c#" stay whole."""
    text = (text if text.isascii() else anyascii(text)).lower()
    return _WORD.findall(_PLUS.sub(" plus", text) if "+" in text else text)


def plain(text: str) -> str:
    """The words of a text, with one space between them."""
    return " ".join(words(text))


def grams(text: str, size: int) -> list[str]:
    """The runs of `size` characters in a text's words, with a space around each word."""
    padded = f" {plain(text)} "
    return [padded[start : start + size] for start in range(len(padded) - size + 1)]


def is_null(text: str) -> bool:
    """Whether a text only says that there is no value."""
    return len(text) < 20 and bool(_NULL.fullmatch(text.strip().strip("[]()<>").lower()))
