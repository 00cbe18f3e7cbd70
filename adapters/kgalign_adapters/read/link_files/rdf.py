"""Links as RDF triples."""

from pathlib import Path

from kgalign.errors import InputError
from kgalign_adapters.iris import guessed_base, shorten
from kgalign_adapters.meaning import vocabulary
from kgalign_adapters.read.rdf.collector import Collector
from kgalign_adapters.read.rdf.files import checksum
from kgalign_adapters.read.rdf.parsing import parse_file

IDENTITY = vocabulary.SAME_AS + vocabulary.terms("owl:equivalentClass owl:equivalentProperty")


def read_rdf_links(path: Path) -> list[tuple[str, str]]:
    """The identity links, sorted. A bad line is refused, as it may have been a link."""
    collector = Collector()
    parse_file(path, collector, base=guessed_base(checksum([path])), strict=True)
    statements = collector.statements()
    pairs = {(statements.text(left), statements.text(right)) for left, _, right in statements.having(IDENTITY).tolist()}
    links = sorted(pair for pair in pairs if all(pair))
    if len(statements.triples) and not links:
        example = shorten(statements.text(statements.triples[0, 1]))
        raise InputError(
            f"{path} has no owl:sameAs or skos:exactMatch between two IRIs, only triples such as {example!r}."
        )
    return links
