"""XML for the RDF/XML parser: in UTF-8, and checked for what that lets through, such as a cut or an entity bomb."""

import re
from collections.abc import Iterator
from io import BufferedIOBase, TextIOWrapper
from pathlib import Path
from xml.parsers import expat

from kgalign_adapters.read.faults import TOO_DEEP, TOO_LONG, refusal
from kgalign_adapters.read.formats import UTF16_MARKS
from kgalign_adapters.read.limits import MAX_ENTITY_LENGTH, MAX_NESTING, MAX_TERM_LENGTH
from kgalign_adapters.read.streams import opened

_CUT_SHORT = (expat.errors.XML_ERROR_NO_ELEMENTS, expat.errors.XML_ERROR_UNCLOSED_TOKEN)
_DECLARATION = re.compile(r"""\A(<\?xml[^>]*?\sencoding\s*=\s*["'])([\w.:-]+)""")
_DECLARATION_BYTES = 200
"""More than an XML declaration takes."""
_BLOCK = 2**20
"""Characters decoded at once, which bounds the memory."""


def in_utf8(stream: BufferedIOBase, path: Path) -> Iterator[bytes]:
    """The document in blocks, decoded as it declares, with the line endings that XML demands."""
    start = stream.read(_DECLARATION_BYTES)
    stream.seek(0)
    declared = _DECLARATION.match(start.decode("latin-1"))
    encoding = "UTF-16" if start.startswith(UTF16_MARKS) else declared[2] if declared else "UTF-8"
    try:
        text = TextIOWrapper(stream, encoding)  # type: ignore[type-var]
        yield _DECLARATION.sub(r"\1UTF-8", text.read(_BLOCK)).encode()
        while block := text.read(_BLOCK):
            yield block.encode()
        text.detach()
    except LookupError as error:
        raise refusal(path, 1, f"it declares the encoding {encoding}, which is unknown. Save it as UTF-8") from error
    except UnicodeError as error:
        raise refusal(path, None, f"it is not {encoding} text. Its first line must declare its encoding") from error


def check_xml(path: Path) -> None:
    """Refuse `path` unless it is whole, well-formed and within the limits."""
    parser = expat.ParserCreate()
    parser.buffer_text = True
    depth = length = 0
    prolog = bytearray()

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth, length
        depth, length = depth + 1, 0
        if depth > MAX_NESTING:
            raise refusal(path, parser.CurrentLineNumber, TOO_DEEP)
        if attributes and max(map(len, attributes.values())) > MAX_TERM_LENGTH:
            raise refusal(path, parser.CurrentLineNumber, TOO_LONG)

    def text(characters: str) -> None:
        nonlocal length
        length += len(characters)
        if length > MAX_TERM_LENGTH:
            raise refusal(path, parser.CurrentLineNumber, TOO_LONG)

    def end(name: str) -> None:
        nonlocal depth, length
        depth, length = depth - 1, 0

    def declare(name: str, is_parameter: bool, value: str | None, *rest: object) -> None:
        if value is None:
            raise refusal(path, parser.CurrentLineNumber, f"the XML entity {name} is external, and is not loaded")

    def check_entities() -> None:
        if _longest_expansion(bytes(prolog[: parser.CurrentByteIndex])) > MAX_ENTITY_LENGTH:
            cause = f"an XML entity may expand to more than {MAX_ENTITY_LENGTH:,} bytes, which is the limit"
            raise refusal(path, parser.CurrentLineNumber, cause)

    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, text
    parser.EntityDeclHandler, parser.EndDoctypeDeclHandler = declare, check_entities
    try:
        with opened(path) as stream:
            fed = 0
            for block in in_utf8(stream, path):
                if not depth:
                    prolog += block
                parser.Parse(block)
                fed += len(block)
                if fed - parser.CurrentByteIndex > 4 * MAX_TERM_LENGTH:  # one tag that has still not ended
                    raise refusal(path, parser.CurrentLineNumber, TOO_LONG)
            parser.Parse(b"", True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        cause = "the file is cut short" if cause in _CUT_SHORT else f"it is not well-formed XML: {cause}"
        raise refusal(path, error.lineno, cause) from error


def _longest_expansion(prolog: bytes) -> int:
    """An upper bound, from the raw text: the RDF/XML parser also expands repeated and commented-out declarations."""
    longest = 0
    for declaration in prolog.split(b"<"):
        if b"!ENTITY" in declaration and longest <= MAX_ENTITY_LENGTH:
            longest = max(longest, len(declaration) + declaration.count(b"&") * longest)
    return longest
