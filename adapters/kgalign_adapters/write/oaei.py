"""The Alignment format of the Ontology Alignment Evaluation Initiative.

Its readers match tag names, so it is written in its usual shape and not by an RDF serialiser.
"""

from xml.sax.saxutils import escape, quoteattr

from kgalign_adapters.iris import PREFIXES, expand
from kgalign_adapters.write.link_set import SAME_AS, LinkSet

_EQUIVALENCES = (SAME_AS, expand("skos:exactMatch"))
_DOCUMENT = """\
<?xml version="1.0" encoding="utf-8"?>
<rdf:RDF xmlns="http://knowledgeweb.semanticweb.org/heterogeneity/alignment#" xmlns:rdf="{rdf}">
  <Alignment>
    <xml>yes</xml>
    <level>0</level>
    <type>??</type>
{cells}  </Alignment>
</rdf:RDF>
"""
_CELL = """\
    <map>
      <Cell>
        <entity1 rdf:resource={left}/>
        <entity2 rdf:resource={right}/>
        <relation>{relation}</relation>
        <measure rdf:datatype="http://www.w3.org/2001/XMLSchema#float">{confidence:.6g}</measure>
      </Cell>
    </map>
"""


def alignment_xml(link_set: LinkSet) -> str:
    relation = "=" if link_set.predicate in _EQUIVALENCES else escape(link_set.predicate)
    cells = (
        _CELL.format(left=quoteattr(left), right=quoteattr(right), relation=relation, confidence=confidence)
        for left, right, confidence in link_set.links
    )
    return _DOCUMENT.format(rdf=PREFIXES["rdf"], cells="".join(cells))
