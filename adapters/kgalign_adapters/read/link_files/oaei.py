"""The Alignment format of the Ontology Alignment Evaluation Initiative."""

from pathlib import Path
from xml.etree import ElementTree

from pyoxigraph import RdfFormat

from kgalign.errors import InputError
from kgalign_adapters.read.formats import syntax_of
from kgalign_adapters.read.link_files.verdicts import Claim, Verdict, verdict_of
from kgalign_adapters.read.rdf.xml import check_xml, in_utf8
from kgalign_adapters.read.streams import opened

_EQUIVALENCE = ("", "fr.inrialpes.exmo.align.impl.rel.EquivRelation")


def is_alignment(path: Path) -> bool:
    return syntax_of(path) == RdfFormat.RDF_XML and _root(path).find(".//{*}Alignment") is not None


def read_alignment(path: Path) -> list[Claim]:
    """The cells that state an equivalence or rule it out. Tags go by name, as the namespace has several spellings."""
    claims = []
    for number, cell in enumerate(_root(path).iterfind(".//{*}Cell"), 1):
        relation = cell.findtext("{*}relation", "").strip()
        verdict = Verdict.SAME if relation in _EQUIVALENCE else verdict_of(relation)
        left, right = (_iri(cell.find(f"{{*}}{end}")) for end in ("entity1", "entity2"))
        if verdict and left and right:
            claims.append(Claim(left, right, verdict))
        elif verdict is Verdict.SAME:
            raise InputError(f"Cell {number} of {path} does not name two entities.")
    return claims


def _root(path: Path) -> ElementTree.Element:
    """An element that holds the document's root, whichever that is."""
    check_xml(path)
    holder = ElementTree.Element("document")
    with opened(path) as stream:
        try:
            holder.append(ElementTree.fromstringlist(list(in_utf8(stream, path))))
        except ElementTree.ParseError as error:
            raise InputError(f"Cannot read {path}: {error}.") from error
    return holder


def _iri(entity: ElementTree.Element | None) -> str:
    """From `rdf:resource`, or from `rdf:about` on a child as in EDOAL."""
    elements = [] if entity is None else [entity, *entity]
    return next(
        (iri for element in elements for key, iri in element.items() if key.endswith(("resource", "about"))), ""
    )
