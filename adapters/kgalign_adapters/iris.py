"""IRIs: writing them safely, and the prefixes that options and reports may use."""

import re
from urllib.parse import quote

from pyoxigraph import NamedNode

PREFIXES = {
    "column": "urn:kgalign:column:",
    "crm": "http://www.cidoc-crm.org/cidoc-crm/",
    "dbo": "http://dbpedia.org/ontology/",
    "dbp": "http://dbpedia.org/property/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "dcterms": "http://purl.org/dc/terms/",
    "edm": "http://www.europeana.eu/schemas/edm/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "gn": "http://www.geonames.org/ontology#",
    "la": "https://linked.art/ns/terms/",
    "ore": "http://www.openarchives.org/ore/terms/",
    "owl": "http://www.w3.org/2002/07/owl#",
    "prov": "http://www.w3.org/ns/prov#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "schema": "http://schema.org/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "skosxl": "http://www.w3.org/2008/05/skos-xl#",
    "vcard": "http://www.w3.org/2006/vcard/ns#",
    "void": "http://rdfs.org/ns/void#",
    "wd": "http://www.wikidata.org/entity/",
    "wdt": "http://www.wikidata.org/prop/direct/",
    "wikibase": "http://wikiba.se/ontology#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
GUESSED_BASE = re.compile(r"^http://[0-9a-f]{12}\.relative\.invalid/")
_PARTS = re.compile(rf"({SCHEME.pattern}(?://[^/?#]*)?)?([^#]*)(#?)(.*)", re.DOTALL)
_SUSPECT = re.compile(r"%(?![0-9A-Fa-f]{2})|[^A-Za-z0-9\-._~:/?@!$&'()*+,;=%]")


def expand(name: str) -> str:
    """The IRI that a user means by `rdfs:label`, `<http://...>` or a bare IRI."""
    name = name.strip().removeprefix("<").removesuffix(">")
    prefix, colon, local = name.partition(":")
    return PREFIXES[prefix] + local if colon and prefix in PREFIXES else name


def shorten(iri: str) -> str:
    """`iri` with a well-known prefix, if it has one."""
    short = (f"{prefix}:{iri.removeprefix(start)}" for prefix, start in PREFIXES.items() if iri.startswith(start))
    return next(short, iri)


def guessed_base(digest: str) -> str:
    """The base of an input that states none. It tells no local path, and no other input has it."""
    return f"http://{digest[:12]}.relative.invalid/"


def record_iri(identifier: str, base: str) -> str:
    """A web address or URN is an IRI itself. Any other identifier is put after `base`."""
    is_iri = identifier.startswith(("http://", "https://", "urn:")) and is_valid(identifier)
    return identifier if is_iri else base + quote(identifier, safe="")


def is_valid(iri: str) -> bool:
    """Whether every strict parser takes `iri`."""
    try:
        NamedNode(iri)
    except ValueError:
        return False
    return True


def valid_iri(iri: str) -> str:
    """`iri` itself if it is valid, else with the offending characters percent-encoded.

    `valid_iri(iri) != iri` tells that it had to change.
    """
    if is_valid(iri):
        return iri
    parts = _PARTS.fullmatch(iri)
    assert parts
    origin, path, hash_sign, fragment = parts.groups("")
    rest = _escape(path) + hash_sign + _escape(fragment)
    for mended in (origin + rest, _escape(origin) + rest):
        if is_valid(mended):
            return mended
    return "urn:kgalign:invalid:" + _percent_encode(iri)


def iri_term(iri: str) -> str:
    """`iri` as an N-Triples, Turtle or SPARQL term that parses strictly, whatever it holds. See `valid_iri`."""
    return f"<{valid_iri(iri)}>"


def _escape(text: str) -> str:
    def escape(match: re.Match[str]) -> str:
        allowed = not match[0].isascii() and is_valid("a:" + match[0])
        return match[0] if allowed else _percent_encode(match[0])

    return _SUSPECT.sub(escape, text)


def _percent_encode(text: str) -> str:
    return quote(text, safe="", errors="surrogatepass")
