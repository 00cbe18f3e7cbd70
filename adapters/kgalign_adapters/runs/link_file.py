"""A run's sameas.nt during a review, where a few links change at a time."""

from bisect import bisect_left
from pathlib import Path

import numpy as np

from kgalign.alignment import Alignment, Link, no_pairs
from kgalign.graph import Ints, Mask
from kgalign.numerics.rows import pair_codes
from kgalign_adapters.atomic import replacing
from kgalign_adapters.write.link_set import LinkSet
from kgalign_adapters.write.rdf import n_triples

_FEW = 1000
"""Up to so many changed links, patching the lines is quicker than making them all again."""


class LinkFile:
    """Keeps the file's lines, so that only those that change are made again.

    Attributes:
        pairs: (n, 2) the links that the file holds. They stay as they were if it cannot be written.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.pairs = path, no_pairs()
        self._lines: list[bytes] = []

    def write(self, alignment: Alignment) -> None:
        pairs = alignment.linked()[0]
        added, removed = missing_from(self.pairs, pairs), missing_from(pairs, self.pairs)
        if len(added) + len(removed) > _FEW:
            lines = _lines(alignment, pairs)
        else:
            lines = self._lines.copy()
            for line in _lines(alignment, removed):
                del lines[bisect_left(lines, line)]
            for line in _lines(alignment, added):
                lines.insert(bisect_left(lines, line), line)
        with replacing(self.path) as draft:
            draft.write_bytes(b"".join(lines))
        self.pairs, self._lines = pairs, lines


def missing_from(pairs: Ints, others: Ints) -> Ints:
    """The `others` that are not among the sorted `pairs`."""
    codes, wanted = np.append(pair_codes(pairs), -1), pair_codes(others)
    is_missing: Mask = codes[np.searchsorted(codes[:-1], wanted)] != wanted
    return others[is_missing]


def _lines(alignment: Alignment, pairs: Ints) -> list[bytes]:
    links = (Link(alignment.left.nodes[left], alignment.right.nodes[right], 1) for left, right in pairs.tolist())
    return sorted(n_triples(LinkSet.of(links)).encode().splitlines(keepends=True))
