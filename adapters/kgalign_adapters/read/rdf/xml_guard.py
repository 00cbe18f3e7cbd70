"""A first pass over XML, for what the RDF/XML parser lets through: a file cut short, deep nesting, entity bombs."""

from pathlib import Path
from xml.parsers import expat

from kgalign_adapters.limits import MAX_ENTITY_LENGTH, MAX_NESTING
from kgalign_adapters.read.rdf.faults import TOO_DEEP, refusal
from kgalign_adapters.read.rdf.files import opened

_CUT_SHORT = (expat.errors.XML_ERROR_NO_ELEMENTS, expat.errors.XML_ERROR_UNCLOSED_TOKEN)


def check_xml(path: Path) -> str:
    """Refuse `path` unless it is whole, well-formed and within the limits. Returns the name of its root."""
    parser = expat.ParserCreate()
    depth, root = 0, ""

    def start(name: str, attributes: object) -> None:
        nonlocal depth, root
        depth, root = depth + 1, root or name
        if depth > MAX_NESTING:
            raise refusal(path, parser.CurrentLineNumber, TOO_DEEP)

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1

    def declare(name: str, is_parameter: bool, value: str | None, *rest: object) -> None:
        if value is None:
            raise refusal(path, parser.CurrentLineNumber, f"the XML entity {name} is external, and is not loaded")

    def check_entities() -> None:
        with opened(path) as stream:
            if _longest_expansion(stream.read(parser.CurrentByteIndex)) > MAX_ENTITY_LENGTH:
                cause = f"an XML entity may expand to more than {MAX_ENTITY_LENGTH:,} bytes, which is the limit"
                raise refusal(path, parser.CurrentLineNumber, cause)

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler, parser.EndDoctypeDeclHandler = declare, check_entities
    try:
        with opened(path) as stream:
            while block := stream.read(2**20):
                parser.Parse(block)
            parser.Parse(b"", True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        cause = "the file is cut short" if cause in _CUT_SHORT else f"it is not well-formed XML: {cause}"
        raise refusal(path, error.lineno, cause) from error
    except (ValueError, LookupError) as error:
        raise refusal(path, 1, "its encoding is not supported. Save it as UTF-8") from error
    return root


def _longest_expansion(prolog: bytes) -> int:
    """An upper bound, from the raw text: the RDF/XML parser also expands repeated and commented-out declarations."""
    longest = 0
    for declaration in prolog.split(b"<"):
        if b"!ENTITY" in declaration and longest <= MAX_ENTITY_LENGTH:
            longest = max(longest, len(declaration) + declaration.count(b"&") * longest)
    return longest
