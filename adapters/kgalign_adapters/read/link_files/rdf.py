"""Links as RDF triples."""

from pathlib import Path

from kgalign.errors import InputError
from kgalign_adapters.iris import guessed_base, shorten
from kgalign_adapters.read.link_files.verdicts import DIFFERENCE, IDENTITY, Claim, Verdict
from kgalign_adapters.read.rdf.collector import Collector
from kgalign_adapters.read.rdf.parsing import parse_file
from kgalign_adapters.read.streams import digest


def read_rdf_links(path: Path) -> list[Claim]:
    """The identity links, sorted, and then the differences. A bad line is refused, as it may have been either."""
    collector = Collector()
    parse_file(path, collector, base=guessed_base(digest(path)), strict=True)
    statements = collector.statements()
    claims = []
    for verdict, predicates in ((Verdict.SAME, IDENTITY), (Verdict.DIFFERENT, DIFFERENCE)):
        rows = statements.having(predicates).tolist()
        pairs = {(statements.text(left), statements.text(right)) for left, _, right in rows}
        claims += [Claim(left, right, verdict) for left, right in sorted(pairs) if left and right]
    if len(statements.triples) and not claims:
        example = shorten(statements.text(statements.triples[0, 1]))
        raise InputError(
            f"{path} has no owl:sameAs or skos:exactMatch between two IRIs, only triples such as {example!r}."
        )
    return claims
