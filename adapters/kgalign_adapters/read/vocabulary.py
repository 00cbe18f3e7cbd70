"""What the widely used vocabularies mean. Where order matters, the best comes first."""

import re

from kgalign_adapters.iris import PREFIXES, expand


def spellings(iri: str) -> list[str]:
    """`iri`, and for a schema.org term its other scheme too."""
    for start in (both := ("http://schema.org/", "https://schema.org/")):
        if iri.startswith(start):
            return [other + iri.removeprefix(start) for other in both]
    return [iri]


def terms(names: str) -> list[str]:
    return [iri for name in names.split() for iri in spellings(expand(name))]


NAMES = terms("""
    skos:prefLabel skosxl:prefLabel rdfs:label schema:name foaf:name gn:name dcterms:title dc:title vcard:fn
    schema:headline http://rdf.freebase.com/ns/type.object.name
""")
ALIASES = terms("""
    skos:altLabel skosxl:altLabel schema:alternateName schema:legalName dcterms:alternative gn:officialName
    gn:alternateName gn:shortName foaf:nick skos:hiddenLabel skosxl:hiddenLabel wdt:P1448 wdt:P1476 wdt:P1559
    wdt:P1705 wdt:P1813 http://rdf.freebase.com/ns/common.topic.alias
""")
NOT_NAMES = terms("foaf:title vcard:title")  # "Dr", "Director"
NAME_TEXTS = terms("skosxl:literalForm rdf:value rdfs:label")
"""From a node that stands for a name to its text."""

IMAGES = terms("""
    wdt:P18 foaf:img dbo:thumbnail schema:image foaf:depiction edm:isShownBy schema:photo wdt:P41 wdt:P154
    schema:logo foaf:logo wdt:P94 edm:object schema:thumbnailUrl schema:thumbnail foaf:thumbnail edm:preview
    edm:hasView vcard:hasPhoto vcard:hasLogo
""")
IMAGE_TYPES = terms("foaf:Image schema:ImageObject edm:WebResource")
DEPICTS = terms("foaf:depicts")
IMAGE_LOCATIONS = terms("schema:contentUrl la:digitally_shown_by la:access_point schema:url schema:thumbnailUrl")
"""From a node that stands for an image towards its file."""
STANDS_FOR = terms("edm:aggregatedCHO ore:proxyFor")
"""From a record to the entity whose names and images it holds."""

TYPES = terms("rdf:type wdt:P31 rdf:reifies")
SUBCLASS = terms("rdfs:subClassOf wdt:P279")
SAME_AS = terms("owl:sameAs skos:exactMatch schema:sameAs")
DIFFERENT_FROM = terms("owl:differentFrom")
ALL_DIFFERENT = terms("owl:AllDifferent")
TO_MEMBERS = terms("owl:members owl:distinctMembers")
# schema.org's properties that take a URL and no text, so that its JSON-LD context reads their strings as IRIs.
SCHEMA_REFERENCES = """
    associatedDisease colleague constraintProperty gameLocation hasMolecularFunction inCodeSet inDefinedTermSet
    isBasedOn isBasedOnUrl isInvolvedInBiologicalProcess isLocatedInSubcellularLocation isPartOf season
    afterMedia beforeMedia colorSwatch duringMedia layoutImage screenshot
"""
SCHEMA_ADDRESSES = """
    acquireLicensePage actionableFeedbackPolicy archivedAt benefitsSummaryUrl codeRepository correctionsPolicy
    discussionUrl diseasePreventionInfo diseaseSpreadStatistics diversityPolicy diversityStaffingReport documentation
    downloadUrl embedUrl ethicsPolicy gettingTestedInfo hasGS1DigitalLink hasMap healthPlanMarketingUrl installUrl
    labelDetails map maps masthead merchantReturnLink missionCoveragePrioritiesPolicy newsUpdatesAndGuidelines
    noBylinesPolicy originalMediaLink paymentUrl prescribingInfo publicTransportClosuresInfo publishingPrinciples
    quarantineGuidelines relatedLink replyToUrl schoolClosuresInfo sdLicense serviceUrl significantLink
    significantLinks speakable target targetUrl tourBookingPage trackingUrl travelBans unnamedSourcesPolicy usageInfo
    verificationFactCheckingPolicy webFeed
"""
PAGES = terms("""
    foaf:homepage foaf:page foaf:isPrimaryTopicOf foaf:mbox foaf:phone schema:url schema:mainEntityOfPage
    dbo:wikiPageExternalLink dbp:website edm:isShownAt wdt:P856
""") + [iri for name in SCHEMA_ADDRESSES.split() for iri in terms(f"schema:{name}")]
"""Their objects are addresses: values, not entities."""

BUILT_IN = tuple(PREFIXES[prefix] for prefix in ("rdf", "rdfs", "owl", "xsd"))
METACLASSES = terms("owl:Class rdfs:Class")
BETWEEN_CLASSES = terms("rdfs:subClassOf wdt:P279 owl:equivalentClass owl:disjointWith")
TO_CLASSES = terms("rdfs:domain rdfs:range owl:onClass owl:someValuesFrom owl:allValuesFrom")
BETWEEN_PROPERTIES = terms("rdfs:subPropertyOf owl:equivalentProperty owl:inverseOf")
PROPERTY_TYPES = terms("""
    rdf:Property owl:ObjectProperty owl:DatatypeProperty owl:AnnotationProperty owl:FunctionalProperty
    owl:InverseFunctionalProperty owl:TransitiveProperty owl:SymmetricProperty wikibase:Property
""")
HEADER_TYPES = terms("owl:Ontology void:Dataset void:Linkset skos:ConceptScheme wikibase:Dump")
TO_HEADERS = terms("owl:imports owl:versionIRI rdfs:isDefinedBy skos:inScheme skos:topConceptOf void:inDataset")
STATEMENT_TYPES = terms("""
    rdf:Statement owl:Axiom wikibase:Statement wikibase:Reference wikibase:TimeValue wikibase:QuantityValue
    wikibase:GlobecoordinateValue
""")
FROM_STATEMENTS = terms("rdf:subject rdf:predicate rdf:object wikibase:rank")
FROM_LISTS = terms("rdf:first rdf:rest")
NIL = terms("rdf:nil")
NAME_TYPES = terms("skosxl:Label")

WIKIBASE_STATEMENT = re.compile(
    r"https?://[^/]+/(entity/statement/|(reference|value)/[0-9a-f]{32})|http://www\.wikidata\.org/(prop|\.well-known)/"
    rf"|{re.escape(PREFIXES['wikibase'])}"
)
WIKIBASE_NORMALISED = re.compile(r"https?://[^/]+/prop/direct-normalized/")
WIKIDATA = "http://www.wikidata.org/"
COMMONS_FILE = re.compile(r"https?://commons\.wikimedia\.org/(wiki/Special:FilePath|data/main)/")
FROM_PAGES = terms("schema:about foaf:primaryTopic wikibase:wikiGroup")
TO_PAGES = terms("prov:wasDerivedFrom")
WIKI_PAGE = re.compile(r"https?://[^/]+\.wik[a-z]+\.org/(wiki/|$)")

# CIDOC-CRM is published under many namespaces, so its terms are known by their local names.
CRM_NAMED_BY = re.compile(r"P(1|78|87|131|149)_is_identified_by|P102_has_title")
CRM_NAME_TEXT = re.compile(r"P190_has_symbolic_content")
CRM_IDENTIFIER = re.compile(r"E42_Identifier")
CRM_IMAGE = re.compile(r"P138i_has_representation")
CRM_DEPICTS = re.compile(r"P138_represents")

IMAGE_FILE = re.compile(r"^data:image/|\.(jpe?g|png|webp|gif|tiff?|svg)([?#]|$)", re.IGNORECASE)


def local_name(iri: str) -> str:
    return iri[max(map(iri.rfind, "/#:")) + 1 :]
