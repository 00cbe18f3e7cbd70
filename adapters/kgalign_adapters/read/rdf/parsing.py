"""One RDF file, in any syntax, into a collector."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from io import BufferedIOBase, BytesIO
from itertools import chain, islice
from pathlib import Path

import pyoxigraph as ox

from kgalign.errors import InputError
from kgalign.progress import Progress, silent
from kgalign_adapters.read.faults import TOO_LONG, cause_of, refusal
from kgalign_adapters.read.formats import syntax_of
from kgalign_adapters.read.limits import MAX_TERM_LENGTH
from kgalign_adapters.read.rdf.collector import Collector
from kgalign_adapters.read.rdf.json_ld import self_contained
from kgalign_adapters.read.rdf.lines import BadLine, LineReader, are_damaged_triples
from kgalign_adapters.read.rdf.turtle_guard import line_of_unclosed_iri, shallow_blocks
from kgalign_adapters.read.rdf.xml import check_xml, in_utf8
from kgalign_adapters.read.streams import decompressed, opened, stored

_TURTLES = (ox.RdfFormat.TURTLE, ox.RdfFormat.TRIG)
_BATCH = 1_000
"""Statements taken from the parser between two looks at the progress."""
_STEP_BYTES = 2**16
"""The step of the progress bar."""


def parse_file(
    path: Path, collector: Collector, *, base: str, strict: bool = False, progress: Progress = silent
) -> list[BadLine]:
    """Add the triples of `path` to `collector`, and return the lines that had to be skipped."""
    syntax = syntax_of(path)
    if syntax in (ox.RdfFormat.N_TRIPLES, ox.RdfFormat.N_QUADS):
        return _parse_lines(path, syntax, collector, base, strict, progress)
    try:
        _parse_whole(path, syntax, collector, base, progress)
    except InputError:
        if strict or syntax not in _TURTLES:
            raise
        # DBpedia's .ttl dumps have a triple a line, so there too a bad line need cost no other.
        collector.discard_document()
        with suppress(InputError):
            bad_lines = _parse_lines(path, ox.RdfFormat.N_TRIPLES, collector, base, False, progress)
            if bad_lines and are_damaged_triples(bad_lines):
                return bad_lines
        raise
    return []


def stream_file(path: Path, *, base: str, prefixes: dict[str, str], by_line: bool = False) -> Iterator[ox.Quad]:
    """The quads of `path` in order, with their literals as written. `by_line` is for Turtle that had bad lines."""
    syntax = syntax_of(path)
    with opened(path) as stream:
        if syntax in (ox.RdfFormat.N_TRIPLES, ox.RdfFormat.N_QUADS) or by_line:
            syntax = ox.RdfFormat.N_TRIPLES if syntax in _TURTLES else syntax
            yield from LineReader(path, syntax, strict=False).quads(stream)
        else:
            yield from chain.from_iterable(_batches(stream, path, syntax, base, prefixes))


def _parse_lines(
    path: Path, syntax: ox.RdfFormat, collector: Collector, base: str, strict: bool, progress: Progress
) -> list[BadLine]:
    lines, document = LineReader(path, syntax, strict=strict), collector.document(base)
    _run(lambda stream: lines.read(stream, document), path, progress)
    return lines.bad_lines


def _parse_whole(path: Path, syntax: ox.RdfFormat, collector: Collector, base: str, progress: Progress) -> None:
    document, first_term = collector.document(base), len(collector.terms)
    _run(lambda stream: map(document.add, _batches(stream, path, syntax, base, collector.prefixes)), path, progress)
    terms = collector.terms[first_term:]
    if any(len(term if isinstance(term, str) else term.text) > MAX_TERM_LENGTH for term in terms):
        raise refusal(path, None, TOO_LONG)
    if syntax in _TURTLES and any(isinstance(term, str) and "\n" in term for term in terms):
        raise refusal(path, line_of_unclosed_iri(path, syntax, base), "an IRI is not closed on its line")


def _batches(
    stream: BufferedIOBase, path: Path, syntax: ox.RdfFormat, base: str, prefixes: dict[str, str]
) -> Iterator[list[ox.Quad]]:
    """The document's quads. Once they are read, `prefixes` gets those that it declares."""
    if syntax == ox.RdfFormat.RDF_XML:
        check_xml(path)
        pieces: Iterable[bytes] = in_utf8(stream, path)
    elif syntax == ox.RdfFormat.JSON_LD:
        pieces = [self_contained(stream, path)]
    else:
        pieces = shallow_blocks(stream, path)
    try:
        quads = ox.parse(_Pieces(pieces), syntax, base_iri=base, lenient=True)  # type: ignore[arg-type]
        while batch := list(islice(quads, _BATCH)):
            yield batch
        prefixes.update(quads.prefixes)
    except SyntaxError as error:
        line = _line_of_xml_error(path, base) if syntax == ox.RdfFormat.RDF_XML else error.lineno
        cause = f"it is not valid {syntax.name}: {cause_of(error)}"
        raise refusal(path, None if syntax == ox.RdfFormat.JSON_LD else line, cause) from error
    except MemoryError as error:
        if "buffer" not in str(error):
            raise
        raise refusal(path, None, TOO_LONG) from error


class _Pieces:
    """A stream that never reads across the end of a piece, and counts the lines that they end."""

    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._pieces, self._piece = iter(pieces), BytesIO()
        self.line = 1

    def read(self, size: int) -> bytes:
        if text := self._piece.read(size):
            return text
        self.line += self._piece.getvalue().endswith(b"\n")
        self._piece = BytesIO(next(self._pieces, b""))
        return self._piece.read(size)


def _line_of_xml_error(path: Path, base: str) -> int | None:
    """The RDF/XML parser tells no position, so see how far it reads before it fails."""
    with opened(path) as stream:
        lines = _Pieces(line for block in in_utf8(stream, path) for line in BytesIO(block))
        try:
            for _ in ox.parse(lines, ox.RdfFormat.RDF_XML, base_iri=base, lenient=True):  # type: ignore[arg-type]
                pass
        except SyntaxError:
            return lines.line
    return None


def _run(work: Callable[[BufferedIOBase], Iterable[None]], path: Path, progress: Progress) -> None:
    """Do `work` on the content of `path`, showing how far it has come through the file."""
    with stored(path) as (file, size), decompressed(file, path) as stream:
        steps = iter(progress(range(size // _STEP_BYTES + 1), f"Reading {path.name}"))
        step = next(steps)
        for _ in work(stream):
            while step < file.tell() // _STEP_BYTES:
                step = next(steps, step + 1)
        for _ in steps:
            pass
