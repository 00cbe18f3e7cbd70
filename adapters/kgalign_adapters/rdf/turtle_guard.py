"""Guards for Turtle and TriG, against what would crash the parser or slip through its lenient mode."""

import re
from io import BufferedIOBase, BytesIO
from pathlib import Path

import pyoxigraph as ox

from kgalign_adapters.limits import MAX_NESTING
from kgalign_adapters.rdf.faults import TOO_DEEP, refusal
from kgalign_adapters.rdf.files import blocks, opened

# Triple terms nest only as objects, so they all close together.
_CLOSING = re.compile(rb"(?:\)>>(?:\s|#[^\r\n]*)*+)++")


class ShallowTurtle:
    """Passes a stream on, unless its triple terms nest deeply enough to overflow the parser's stack."""

    def __init__(self, stream: BufferedIOBase, path: Path) -> None:
        self._blocks, self._path = blocks(stream), path
        self._unread = BytesIO()
        self._closed = 0
        self._line = 1

    def read(self, size: int) -> bytes:
        if text := self._unread.read(size):
            return text
        self._unread = BytesIO(self._checked(next(self._blocks, b"")))
        return self._unread.read(size)

    def _checked(self, block: bytes) -> bytes:
        text, self._closed = b")>>" * self._closed + block, 0
        for run in _CLOSING.finditer(text) if b")>>" in text else ():
            if (depth := run[0].count(b")>>")) > MAX_NESTING:
                raise refusal(self._path, self._line + text.count(b"\n", 0, run.start()), TOO_DEEP)
            self._closed = depth if run.end() == len(text) else 0
        self._line += block.count(b"\n")
        return block


def line_of_unclosed_iri(path: Path, syntax: ox.RdfFormat, base: str) -> int | None:
    """Where the strict parser first finds an IRI that runs over the end of its line."""
    with opened(path) as stream:
        quads = ox.parse(stream, syntax, base_iri=base)  # type: ignore[arg-type]
        while True:
            try:
                next(quads)
            except StopIteration:
                return None
            except SyntaxError as error:
                if "IRI" in error.msg and error.lineno != error.end_lineno:
                    return error.lineno
