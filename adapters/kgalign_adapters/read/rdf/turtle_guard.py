"""Guards for Turtle and TriG, against what would crash the parser or slip through its lenient mode."""

import re
from collections.abc import Iterator
from io import BufferedIOBase
from pathlib import Path

import pyoxigraph as ox

from kgalign_adapters.read.faults import TOO_DEEP, refusal
from kgalign_adapters.read.limits import MAX_NESTING
from kgalign_adapters.read.streams import blocks, opened

# Triple terms nest only as objects, so they all close together.
_CLOSING = re.compile(rb"(?:\)>>(?:\s|#[^\r\n]*)*+)++")


def shallow_blocks(stream: BufferedIOBase, path: Path) -> Iterator[bytes]:
    """The blocks of `stream`, unless its triple terms nest deeply enough to overflow the parser's stack."""
    line, closed = 1, 0
    for block in blocks(stream):
        text, closed = b")>>" * closed + block, 0
        for run in _CLOSING.finditer(text) if b")>>" in text else ():
            if (depth := run[0].count(b")>>")) > MAX_NESTING:
                raise refusal(path, line + text.count(b"\n", 0, run.start()), TOO_DEEP)
            closed = depth if run.end() == len(text) else 0
        line += block.count(b"\n")
        yield block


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
