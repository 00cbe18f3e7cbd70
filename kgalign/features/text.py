"""Text reduced to what two sources are likely to agree on."""

import re

from anyascii import anyascii

_WORD = re.compile(r"[a-z0-9]+")


def words(text: str) -> list[str]:
    """The words and numbers of a text, transliterated to lower-case ASCII."""
    return _WORD.findall((text if text.isascii() else anyascii(text)).lower())


def grams(text: str, size: int) -> list[str]:
    """The runs of `size` characters in a text's words, with a space around each word."""
    padded = f" {' '.join(words(text))} "
    return [padded[start : start + size] for start in range(len(padded) - size + 1)]
