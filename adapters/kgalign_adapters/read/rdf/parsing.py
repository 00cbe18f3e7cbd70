"""One RDF file, in any syntax, into a collector."""

import os
import re
from collections.abc import Iterable, Iterator
from io import BufferedIOBase, BytesIO
from itertools import islice
from pathlib import Path

import pyoxigraph as ox

from kgalign.progress import Progress, silent
from kgalign_adapters.limits import MAX_TERM_LENGTH
from kgalign_adapters.read.rdf.collector import Collector
from kgalign_adapters.read.rdf.faults import TOO_LONG, cause_of, refusal
from kgalign_adapters.read.rdf.files import blocks, opened, syntax_of
from kgalign_adapters.read.rdf.json_ld import self_contained
from kgalign_adapters.read.rdf.lines import BadLine, LineReader
from kgalign_adapters.read.rdf.turtle_guard import line_of_unclosed_iri, shallow_blocks
from kgalign_adapters.read.rdf.xml_guard import check_xml

_BATCH = 1_000
_STEP_BYTES = 2**16


def parse_file(
    path: Path, collector: Collector, *, base: str, strict: bool = False, progress: Progress = silent
) -> list[BadLine]:
    """Add the triples of `path` to `collector`, and return the lines that had to be skipped."""
    syntax = syntax_of(path)
    lines = LineReader(path, syntax, strict=strict)
    has_lines = syntax in (ox.RdfFormat.N_TRIPLES, ox.RdfFormat.N_QUADS)
    document, first_term = collector.document(base), len(collector.terms)
    with opened(path) as stream:
        work = lines.read(stream, document) if has_lines else map(document.add, _batches(stream, path, syntax, base))
        _run(work, stream, path, progress)
    if not has_lines:
        terms = collector.terms[first_term:]
        if any(len(term if isinstance(term, str) else term.text) > MAX_TERM_LENGTH for term in terms):
            raise refusal(path, None, TOO_LONG)
        is_turtle = syntax in (ox.RdfFormat.TURTLE, ox.RdfFormat.TRIG)
        if is_turtle and any(isinstance(term, str) and "\n" in term for term in terms):
            raise refusal(path, line_of_unclosed_iri(path, syntax, base), "an IRI is not closed on its line")
    return lines.bad_lines


def _batches(stream: BufferedIOBase, path: Path, syntax: ox.RdfFormat, base: str) -> Iterator[list[ox.Quad]]:
    if syntax == ox.RdfFormat.RDF_XML:
        check_xml(path)
        pieces: Iterable[bytes] = (re.sub(rb"\r\n?", b"\n", block) for block in blocks(stream))  # as XML demands
    elif syntax == ox.RdfFormat.JSON_LD:
        pieces = [self_contained(stream, path)]
    else:
        pieces = shallow_blocks(stream, path)
    try:
        quads = ox.parse(_Pieces(pieces), syntax, base_iri=base, lenient=True)  # type: ignore[arg-type]
        while batch := list(islice(quads, _BATCH)):
            yield batch
    except SyntaxError as error:
        line = _line_of_xml_error(path, base) if syntax == ox.RdfFormat.RDF_XML else error.lineno
        cause = f"it is not valid {syntax.name}: {cause_of(error)}"
        raise refusal(path, None if syntax == ox.RdfFormat.JSON_LD else line, cause) from error
    except MemoryError as error:
        if "buffer" not in str(error):
            raise
        raise refusal(path, None, TOO_LONG) from error


class _Pieces:
    """A stream that never reads across the end of a piece, and counts those it has started."""

    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._pieces, self._piece = iter(pieces), BytesIO()
        self.started = 0

    def read(self, size: int) -> bytes:
        if text := self._piece.read(size):
            return text
        self._piece = BytesIO(next(self._pieces, b""))
        self.started += 1
        return self._piece.read(size)


def _line_of_xml_error(path: Path, base: str) -> int | None:
    """The RDF/XML parser tells no position, so see how far it reads before it fails."""
    with opened(path) as stream:
        lines = _Pieces(stream)
        try:
            for _ in ox.parse(lines, ox.RdfFormat.RDF_XML, base_iri=base, lenient=True):  # type: ignore[arg-type]
                pass
        except SyntaxError:
            return lines.started
    return None


def _run(work: Iterable[None], stream: BufferedIOBase, path: Path, progress: Progress) -> None:
    """Do `work`, showing how far `stream` has come through its file."""
    steps = iter(progress(range(path.stat().st_size // _STEP_BYTES + 1), f"Reading {path.name}"))
    step = next(steps)
    for _ in work:
        while step < os.lseek(stream.fileno(), 0, os.SEEK_CUR) // _STEP_BYTES:
            step = next(steps, step + 1)
    for _ in steps:
        pass
