"""Identifiers, bare or inside a URL, and the model numbers in a text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from urllib.parse import unquote

from kgalign.compare.comparison import Key, Prepared, first_met, strings
from kgalign.compare.edits import edits
from kgalign.compare.text import words
from kgalign.graph import Ints

_ADDRESS = re.compile(r"(?:https?://(?:www\.)?|www\.|urn:|doi:|info:|mailto:|tel:)(\S+?)(?:\.html?|/|#this|#id)?", re.I)
_DOI = re.compile(r"(?:^|/)(10\.\d{4,9}/.+)")
_SERIAL = re.compile(r"(\D{0,40})(\d{1,12})(?:\.0)?", re.ASCII)
_CHUNK = re.compile(r"[^\s,;:()\[\]|]*\d[^\s,;:()\[\]|]*")
_SHORTEST_CODE = 4
"""Shorter runs of letters and digits recur by chance."""


def squashed(text: str) -> str:
    """The letters and digits alone."""
    return "".join(words(text))


def address(text: str) -> str | None:
    """A URL or URN without its scheme and the endings that do not change what it names."""
    found = _ADDRESS.fullmatch(text)
    return unquote(found[1]) if found else None


def split_address(text: str) -> tuple[str, str]:
    """An `address` as its namespace, and the name within that."""
    doi = _DOI.search(text)
    start = doi.start(1) if doi else max(map(text.rfind, "/#=:")) + 1
    return text[:start], text[start:]


def read_address(text: str) -> str | None:
    """The identifier at the end of a URL or, if it ends in none, the whole address."""
    if (found := address(text)) is None:
        return None
    name = split_address(found)[1]
    return squashed(name if any(map(str.isdigit, name)) and len(name) > 2 else found) or None


def codes(text: str) -> list[str]:
    """What may be model numbers: runs with a digit in them, without their punctuation."""
    return [code for chunk in _CHUNK.findall(text) if len(code := squashed(chunk).replace(".", "")) >= _SHORTEST_CODE]


def are_identifiers(texts: Sequence[str]) -> bool:
    """Whether an attribute's values are long, nearly all distinct, of one or two fixed lengths, and mostly digits."""
    found = [code for text in texts if (code := re.sub(r"[- ()+]", "", text)).isalnum() and code[-5:-1].isdigit()]
    found = [code for code in found if 2 * sum(map(str.isdigit, code)) >= len(code)]
    lengths = Counter(map(len, found)).most_common(2)
    # Quantities spread over neighbouring lengths; ISBNs have 10 or 13 digits, and GTINs 8, 12, 13 or 14.
    fixed = sum(count for length, count in lengths if length >= 8) + sum(n for size, n in lengths[:1] if 5 <= size < 8)
    return fixed >= 0.9 * len(texts) and len(set(found)) >= 0.8 * len(found)


def are_serials(texts: Sequence[str]) -> bool:
    """Whether an attribute's values count up, as row numbers do. Two sources' counts agree by accident."""
    found = [serial for text in texts if (serial := _SERIAL.fullmatch(text))]
    numbers = sorted({int(serial[2]) for serial in found})
    if len(numbers) < max(0.8 * len(texts), 3) or len({serial[1] for serial in found}) > 1:
        return False
    steps = sorted(later - earlier for earlier, later in pairwise(numbers))
    return steps[len(steps) // 2] <= 3 or steps[len(steps) // 4] == steps[3 * len(steps) // 4]


class Identifier:
    """An identifier is spelled `squashed`, and is never rounded or cut into words."""

    name = "identifier"
    levels: tuple[str, ...] = ("the same", "a character apart", "different")

    def keys(self, value: str) -> Iterator[Key]:
        yield "text", value

    def prepare(self, values: Sequence[str]) -> Prepared:
        return strings(values)

    def grade(self, left: Prepared, right: Prepared) -> Ints:
        distance = edits(left, right)
        return first_met(distance == 0, distance == 1)


IDENTIFIER = Identifier()
