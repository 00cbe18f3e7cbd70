"""N-Triples and N-Quads, read so that a bad line never damages its neighbours.

A lenient parser can swallow good lines after an unclosed quote, or merge two lines without complaint. So a block is cut
into the spellings of its terms, and is accepted only if each line gives three, and each spelling not seen before parses
as one term. That also parses no term twice. Any other block is parsed a line at a time.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import BufferedIOBase
from pathlib import Path
from typing import NamedTuple

import pyoxigraph as ox

from kgalign_adapters.messages import excerpt
from kgalign_adapters.read.faults import TOO_DEEP, TOO_LONG, cause_of, refusal
from kgalign_adapters.read.limits import MAX_NESTING, MAX_TERM_LENGTH
from kgalign_adapters.read.rdf.collector import Document
from kgalign_adapters.read.streams import blocks

_START = rb"^(<[^>]{0,2000}+>|_:[^ \t<]{0,200}+)[ \t](<[^>]{0,2000}+>)[ \t](.*)"
_TRIPLE = re.compile(_START + rb"[ \t]\.\r?$", re.MULTILINE)
_QUAD = re.compile(_START + rb"[ \t]<[^<>\\\n]*+>[ \t]\.\r?$", re.MULTILINE)
_UNCLOSED_IRI = re.compile(rb":> <:> <[^<>]*+<")
_TURTLE = re.compile(rb"\s*(@prefix|@base|prefix\s|base\s)", re.IGNORECASE)
_BAD_LINES_FORGIVEN, _GOOD_LINES_PER_BAD = 100, 9
"""A file with more bad lines, which are also over a tenth of all, is in another format and not merely damaged."""
_BAD_LINES_BEFORE_THE_END = 10_000
"""With so many, and fewer good ones, the rest of the file is not worth reading."""
_LINES_NAMED = 5
"""By their numbers, in a note. The run folder lists all."""


class BadLine(NamedTuple):
    file: Path
    number: int
    cause: str
    text: str


class LineReader:
    """Reads one file. Bad lines are skipped and listed in `bad_lines`, or with `strict` end the reading."""

    def __init__(self, path: Path, syntax: ox.RdfFormat, *, strict: bool) -> None:
        self.bad_lines: list[BadLine] = []
        self._path, self._syntax, self._strict = path, syntax, strict
        self._shapes = [_QUAD, _TRIPLE] if syntax == ox.RdfFormat.N_QUADS else [_TRIPLE]
        self._lines = self._good = 0

    def read(self, stream: BufferedIOBase, document: Document) -> Iterator[None]:
        """Add the statements to `document`, pausing after each block."""
        for block in blocks(stream):
            lines = block.splitlines()
            if len(lines[-1]) > MAX_TERM_LENGTH:
                raise refusal(self._path, self._lines + len(lines), TOO_LONG)
            if not (added := self._add_whole(block, lines, document)):
                document.add(quads := list(self._one_by_one(lines)))
                added = len(quads)
            self._lines += len(lines)
            self._good += added
            if len(self.bad_lines) > max(self._good, _BAD_LINES_BEFORE_THE_END):
                raise self._unreadable()
            ends_badly = self.bad_lines and self.bad_lines[-1].number == self._lines
            if ends_badly and self._good and not block.endswith((b"\n", b"\r", b" .")):
                raise refusal(self._path, self._lines, "the file is cut short in the middle of this line")
            yield
        if len(self.bad_lines) > min(self._good, max(_BAD_LINES_FORGIVEN, self._good // _GOOD_LINES_PER_BAD)):
            raise self._unreadable()

    def quads(self, stream: BufferedIOBase) -> Iterator[ox.Quad]:
        """The statements of the good lines, in order."""
        for block in blocks(stream):
            yield from self._one_by_one(lines := block.splitlines())
            self._lines += len(lines)

    def _add_whole(self, block: bytes, lines: list[bytes], document: Document) -> int:
        """Add all the block's statements, or none if there is any doubt about them. Returns how many."""
        if b"<<(" in block:
            return 0
        for shape in self._shapes:
            triples = shape.findall(block)
            if len(triples) == len(lines) or len(triples) == sum(map(_is_statement, lines)):
                with suppress(SyntaxError):
                    document.add_spellings(triples, _parse_spellings)
                    self._shapes.sort(key=shape.__ne__)  # the next block is likely to be the same
                    return len(triples)
        return 0

    def _one_by_one(self, lines: list[bytes]) -> Iterator[ox.Quad]:
        for number, line in enumerate(lines, self._lines + 1):
            if line.count(b"<<(") > MAX_NESTING:
                raise refusal(self._path, number, TOO_DEEP)
            try:
                quads = list(ox.parse(line.removeprefix(BOM_UTF8), self._syntax, lenient=True))
            except SyntaxError as error:
                self._skip(number, cause_of(error), line)
                continue
            if any(map(_has_unclosed_iri, quads)):
                self._skip(number, "An IRI is not closed", line)
            else:
                yield from quads

    def _skip(self, number: int, cause: str, line: bytes) -> None:
        if _TURTLE.match(line):
            raise refusal(
                self._path, number, f"this is Turtle, not {self._syntax.name}. Rename the file to end in .ttl"
            )
        if self._strict:
            raise refusal(self._path, number, cause)
        self.bad_lines.append(BadLine(self._path, number, cause, excerpt(line[:2000].decode(errors="replace"), 500)))

    def _unreadable(self) -> Exception:
        first, bad = self.bad_lines[0], len(self.bad_lines)
        share = f"{bad:,} of the {bad + self._good:,} lines read are not {self._syntax.name}"
        return refusal(self._path, first.number, f"{first.cause}. The file is largely unreadable: {share}")


def _parse_spellings(spellings: list[bytes]) -> list[object]:
    lines = b"".join([b"<:> <:> %b .\n" % spelling for spelling in spellings])
    terms: list[object] = [triple.object for triple in ox.parse(lines, ox.RdfFormat.N_TRIPLES, lenient=True)]
    if not len(terms) == len(spellings) == lines.count(b"\n") or _UNCLOSED_IRI.search(lines):
        raise SyntaxError("a spelling is not one term")
    return terms


def _is_statement(line: bytes) -> bool:
    return line.lstrip()[:1] not in (b"", b"#")


def _has_unclosed_iri(quad: ox.Quad) -> bool:
    last = quad.object.datatype if isinstance(quad.object, ox.Literal) else quad.object
    return any(isinstance(term, ox.NamedNode) and " <" in term.value for term in (quad.subject, quad.predicate, last))


def are_damaged_triples(bad_lines: Sequence[BadLine]) -> bool:
    """Whether the bad lines of a Turtle file are N-Triples gone wrong, and none is a part of other Turtle."""
    numbers = {line.number for line in bad_lines}
    statement = ""
    for line in bad_lines:
        follows = line.number - 1 in numbers
        if not (follows or line.text.startswith(("<", "_:"))) or line.text.endswith((";", ",")):
            return False
        statement = f"{statement}\n{line.text}" if follows and not statement.endswith(".") else line.text
        if _is_turtle(statement):
            return False
    return True


def _is_turtle(text: str) -> bool:
    try:
        list(ox.parse(text, ox.RdfFormat.TRIG, base_iri="http://base.invalid/"))
    except SyntaxError:
        return False
    return True


def describe(bad_lines: list[BadLine]) -> str:
    """One file's bad lines in a sentence."""
    first = bad_lines[0]
    numbers = ", ".join(str(line.number) for line in bad_lines[:_LINES_NAMED])
    if len(bad_lines) > _LINES_NAMED:
        numbers += ", ..."
    count = "1 bad line was" if len(bad_lines) == 1 else f"{len(bad_lines):,} bad lines were"
    return f"{count} skipped in {first.file.name}: line {numbers} (the first: {first.cause})."
