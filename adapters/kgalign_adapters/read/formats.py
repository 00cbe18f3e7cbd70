"""The format of an input, by its name, and a refusal that names the real one where the content is another's."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path

from pyoxigraph import RdfFormat

from kgalign.errors import InputError
from kgalign_adapters.read.faults import refusal
from kgalign_adapters.read.streams import STANDARD_INPUT, extension, opened

SYNTAXES = {
    **dict.fromkeys((".nt", ".ntriples"), RdfFormat.N_TRIPLES),
    **dict.fromkeys((".nq", ".nquads"), RdfFormat.N_QUADS),
    **dict.fromkeys((".ttl", ".turtle", ".n3"), RdfFormat.TURTLE),
    ".trig": RdfFormat.TRIG,
    **dict.fromkeys((".rdf", ".rdfs", ".owl", ".xml"), RdfFormat.RDF_XML),
    **dict.fromkeys((".jsonld", ".json", ".jsonl", ".ndjson"), RdfFormat.JSON_LD),
}
TEXT_TABLES = (".csv", ".tsv", ".tab")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLES = (*TEXT_TABLES, *WORKBOOKS, ".parquet")
UTF16_MARKS = (BOM_UTF16_LE, BOM_UTF16_BE)

_IN_ANY_SYNTAX = (".rdf", ".rdfs", ".owl")
"""Ontology editors give these names to whatever they save."""

_COMMENTS = r"\s*+(?:#[^\r\n]*+\s*+)*+"
_XML_PROLOG = r"\s*+(?:(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\])?\s*>)\s*+)*+"
_RESOURCE = r"(?:<[^<>\s]*>|_:\S+)"
_LOOKS = {
    RdfFormat.RDF_XML: r"\s*<(?:\?xml|!|[\w:.-]+\s+[\w:.-]+\s*=)",
    RdfFormat.JSON_LD: r'\s*(?:\[\s*)?\{\s*"',
    RdfFormat.N_QUADS: rf'{_COMMENTS}(?:{_RESOURCE} ){{2}}(?:{_RESOURCE}|"(?:[^"\\\n]|\\.)*"\S*) {_RESOURCE} \.',
    RdfFormat.TRIG: rf"{_COMMENTS}(?:@?(?i:prefix\s+\S*:\s*<|base\s+<)|{_RESOURCE} +(?:<|a |\{{))",
}
_CONVERT = "Save it as Turtle or RDF/XML, as Protégé can"
_OTHER_FORMATS = {
    r"\x1f\x8b": "compressed with gzip. Unpack it, or add .gz to its name",
    r"BZh[1-9]1AY": "compressed with bzip2. Unpack it, or add .bz2 to its name",
    r"\xfd7zXZ": "compressed with xz. Unpack it, or add .xz to its name",
    r"\(\xb5/\xfd": "compressed with Zstandard. Unpack it, or add .zst to its name",
    r"PK\x03\x04": "a zip archive or a workbook. End its name in .zip, .xlsx or .ods",
    r"\xd0\xcf\x11\xe0": "an old Excel workbook, or one with a password. End its name in .xls, or save it again",
    r"PAR1[\x00-\x1f]": "a Parquet table. End its name in .parquet",
    r"7z\xbc\xaf|Rar!\x1a|.{257}ustar": "a tar, 7z or RAR archive. Unpack it, and give the folder",
    r"\$HDT": "HDT. Write it out as N-Triples, as hdt2rdf does",
    r"%PDF-": "a PDF document",
    r"version https://git-lfs": "a Git LFS pointer. Fetch the file itself with git lfs pull",
    rf"(?i:{_XML_PROLOG}<html[\s>]|\s*<!DOCTYPE html)": "an HTML page, as a failed download leaves",
    rf"{_XML_PROLOG}<(?:owl:)?Ontology\s(?![^>]*rdf:about)": f"OWL/XML, which is not RDF. {_CONVERT}",
    rf"{_XML_PROLOG}<(?i:trix)\s": "TriX. Convert it to TriG or N-Quads",
    rf'{_XML_PROLOG}<sparql\s|\s*\{{\s*"head"\s*:': "a SPARQL result. Save it as CSV, or CONSTRUCT a graph",
    rf"{_COMMENTS}(?:Prefix|Ontology)\(": f"OWL's functional syntax, which is not RDF. {_CONVERT}",
    rf"{_COMMENTS}(?:Prefix|Ontology): ": f"OWL's Manchester syntax, which is not RDF. {_CONVERT}",
    r"format-version: ": f"an OBO file, which is not RDF. {_CONVERT}",
    r'(?!.*"@context")\s*[\[{].{0,300}?"type"\s*:\s*"(?:item|property|lexeme)"\s*,.{0,100}?"id"\s*:\s*"[QPL]\d': (
        "Wikidata's own JSON, which is not JSON-LD. Use its RDF dump, in .nt or .ttl"
    ),
}
_START_BYTES = 2**14
"""Enough to get past a file's opening comments and prefixes, to what shows its syntax."""


def is_table(path: Path) -> bool:
    return _look_of(_start(path)) is None if path == STANDARD_INPUT else extension(path) in TABLES


def syntax_of(path: Path) -> RdfFormat:
    """The RDF syntax in which to read `path`."""
    start, named = _start(path), SYNTAXES.get(extension(path))
    seen = _look_of(start)
    if seen and (path == STANDARD_INPUT or extension(path) in _IN_ANY_SYNTAX):
        return seen
    if named is None:
        hint = f" Its content looks like {_called(seen)}." if seen else ""
        raise InputError(
            f"Cannot tell the format of {path} from its name. It must end in .nt, .nq, .ttl, .trig, .rdf, .owl, "
            f".jsonld, .csv, .tsv, .xlsx, .parquet or .zip; .gz, .bz2, .xz or .zst may follow.{hint}"
        )
    if seen and not _may_be(seen, named):
        raise refusal(path, None, f"it is {_called(seen)}, not {named.name}. Give it that format's extension")
    return named


def check_text_table(path: Path) -> None:
    """Refuse a file that is named as a table, and is something else."""
    seen = _look_of(_start(path))
    if seen in (RdfFormat.RDF_XML, RdfFormat.JSON_LD):
        raise refusal(path, None, f"it is {'XML' if seen == RdfFormat.RDF_XML else 'JSON'}, not a table")


def _start(path: Path) -> str:
    """The first characters of `path`, unless they show a format that kgalign does not read."""
    with opened(path) as stream:
        content = stream.read(_START_BYTES)
    is_wide = content.startswith(UTF16_MARKS)
    start = content.decode("utf-16" if is_wide else "latin-1", "replace")
    for pattern, what in _OTHER_FORMATS.items():
        if re.match(pattern, start, re.DOTALL):
            raise refusal(path, None, f"it is {what}")
    if is_wide and _look_of(start) != RdfFormat.RDF_XML:
        raise refusal(path, None, "it is UTF-16 text. Save it as UTF-8")
    return start


def _look_of(start: str) -> RdfFormat | None:
    """TriG stands for Turtle and N-Triples too, which are parts of it."""
    return next((syntax for syntax, pattern in _LOOKS.items() if re.match(pattern, start)), None)


def _may_be(seen: RdfFormat, named: RdfFormat) -> bool:
    return seen == named or (seen == RdfFormat.TRIG and named not in (RdfFormat.RDF_XML, RdfFormat.JSON_LD))


def _called(seen: RdfFormat) -> str:
    return "Turtle" if seen == RdfFormat.TRIG else seen.name
