"""Graphs come out as the entities that a person would name."""

import pytest

from inputs.graphs import EX, edges, entities, images, names, turtle, values
from kgalign.errors import InputError
from kgalign_adapters.read.limits import MAX_IMAGES_PER_ENTITY
from kgalign_adapters.read.meaning.iri_names import names_from_iris

DBR = "http://dbpedia.org/resource/"
WD = "http://www.wikidata.org/entity/"
COMMONS = "http://commons.wikimedia.org/wiki/Special:FilePath/"


def test_dbpedia():
    graph = turtle(f"""
        @prefix dbr: <{DBR}> .
        <{DBR}AC/DC> a dbo:Band ; dbo:hometown dbr:Sydney ; dbo:genre dbr:Hard_rock ; dbp:name "" ;
            foaf:depiction <{COMMONS}Café.jpg> ; dbo:thumbnail <{COMMONS}Caf%C3%A9.jpg?width=300> ;
            foaf:homepage <http://acdc.example/> ; owl:sameAs wd:Q27593 ;
            prov:wasDerivedFrom <http://en.wikipedia.org/wiki/AC/DC?oldid=1> .
        <{COMMONS}Café.jpg> a foaf:Image ; dc:rights <http://en.wikipedia.org/wiki/File:Café.jpg> ;
            foaf:thumbnail <{COMMONS}Caf%C3%A9.jpg?width=300> .
        dbr:Sydney rdfs:label "Sydney "@en ; dbp:title dbr:Lord_Mayor . dbr:Lord_Mayor rdfs:label "Lord Mayor"@en .
    """)
    assert {entity.removeprefix(DBR): names(graph)[entity] for entity in entities(graph)} == {
        "AC/DC": ["AC/DC"],
        "Sydney": ["Sydney "],
        "Hard_rock": ["Hard rock"],
        "Lord_Mayor": ["Lord Mayor"],
    }
    assert names(graph)["http://dbpedia.org/ontology/Band"] == ["Band"]
    assert images(graph) == {f"{DBR}AC/DC": [f"{COMMONS}Caf%C3%A9.jpg?width=300"]}
    assert values(graph) == {(f"{DBR}AC/DC", ""), (f"{DBR}AC/DC", "http://acdc.example/")}
    assert graph.same_as == [(f"{DBR}AC/DC", f"{WD}Q27593")]
    assert not any("jpg" in node for node in graph.nodes)


MANY_LABELS = ", ".join(f'"n{n}"@aa-x-{n}' for n in range(300))
WIKIDATA = f"""
    @prefix p: <http://www.wikidata.org/prop/> . @prefix ps: <http://www.wikidata.org/prop/statement/> .
    @prefix wds: <{WD}statement/> .
    wd:Q42 a wikibase:Item ; wdt:P31 wd:Q5 ; wdt:P19 wd:Q350 ; p:P19 wds:Q42-1 ; wdt:P18 <{COMMONS}Adams.jpg> ;
        p:P18 wds:Q42-2 ; skos:altLabel "DNA"@en ; schema:name "Douglas Adams"@en ;
        rdfs:label "Douglas Adams"@en, "Douglas Adams"@de, "ダグラス"@ja, {MANY_LABELS} .
    wds:Q42-1 a wikibase:Statement ; ps:P19 wd:Q350 ;
        prov:wasDerivedFrom <http://www.wikidata.org/reference/{"a1" * 20}> .
    wds:Q42-2 ps:P18 <{COMMONS}Adams.jpg> .
    wd:Q350 a wikibase:Item ; wdt:P31 wd:Q515 ; rdfs:label "Cambridge"@en, "ケンブリッジ"@ja .
    wd:Q515 a wikibase:Item ; wdt:P279 wd:Q486972 .
    wd:P19 a wikibase:Property ; wikibase:directClaim wdt:P19 ; wikibase:claim p:P19 .
    <https://en.wikipedia.org/wiki/Douglas_Adams> a schema:Article ; schema:about wd:Q42 ;
        schema:isPartOf <https://en.wikipedia.org/> ; schema:name "Douglas Adams"@en .
    <https://www.wikidata.org/wiki/Special:EntityData/Q42> a schema:Dataset ; schema:about wd:Q42 .
"""


def test_wikidata():
    graph = turtle(WIKIDATA)
    assert entities(graph) == {f"{WD}Q42", f"{WD}Q350"}
    assert names(graph)[f"{WD}Q42"][:2] == ["Douglas Adams", "ダグラス"]
    assert names(graph)[f"{WD}Q42"][-1] == "DNA"
    assert images(graph) == {f"{WD}Q42": [f"{COMMONS}Adams.jpg"]}
    assert not any("/wiki/" in node for node in graph.nodes)
    assert f"{WD}Q5" not in names(graph)


def test_languages_can_be_preferred():
    assert names(turtle(WIKIDATA, languages=["JA"]))[f"{WD}Q350"] == ["ケンブリッジ", "Cambridge"]


def test_the_type_filter_follows_subclasses_and_can_link_classes():
    assert entities(turtle(WIKIDATA, types=["wd:Q5"])) == {f"{WD}Q42"}
    assert entities(turtle(WIKIDATA, types=[f"<{WD}Q486972>"])) == {f"{WD}Q350"}
    ontology = ":City rdfs:subClassOf :Place, [ a owl:Restriction ] . :bonn a :City . :near a owl:ObjectProperty ."
    assert entities(turtle(ontology, types=["owl:Class"])) == {"City", "Place"}
    assert names(turtle(ontology, types=["owl:ObjectProperty"]))["near"] == ["near"]
    with pytest.raises(InputError, match=r"nothing of the type wd:Q6\. .*wikibase:Item"):
        turtle(WIKIDATA, types=["wd:Q6"])


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_schema_org(scheme):
    graph = turtle(f"""
        @prefix s: <{scheme}://schema.org/> .
        :b1 a s:Book ; s:name "Emma" ; s:alternateName "A Novel" ; s:url <http://shop.example/emma> ;
            s:logo "logo.png" ; s:image [ a s:ImageObject ; s:contentUrl :cover.jpg ; s:url :page ; s:name "Cover" ] ;
            s:sameAs "{WD}Q223880" ; s:offers [ s:price 12 ] .
        :b2 s:image :photo . :photo s:url "http://example.org/p?id=2" .
    """)
    assert entities(graph) == {"b1", "b2"}
    assert names(graph)["b1"] == ["Emma", "A Novel"]
    assert images(graph) == {"b1": ["cover.jpg", "logo.png"], "b2": ["p?id=2"]}
    assert values(graph) == {("b1", "http://shop.example/emma"), ("_:0", "12")}
    assert graph.same_as == [(f"{EX}b1", f"{WD}Q223880")]


RECORDS = """
    [] a schema:Book ; schema:name "Emma" ; schema:isbn "1 2" ; schema:url "http://shop.example/1" ; :shelf "A" .
    [] a schema:Book ; schema:name "Emma" ; schema:isbn "34" ; schema:url "http://shop.example/2" ; :shelf "A" .
"""


def test_records_without_iris_are_refused_or_noted_with_advice():
    with pytest.raises(InputError, match=r"2 named records have no IRI.*--identify-by.*schema:isbn, schema:url"):
        turtle(RECORDS)
    assert "2 named records have no IRI" in turtle(RECORDS + ":shop :open true .").notes[0]


def test_records_can_be_identified_by_a_predicate():
    assert entities(turtle(RECORDS, identify_by=["schema:url"])) == {"http://shop.example/1", "http://shop.example/2"}
    by_isbn = entities(turtle(RECORDS, identify_by=["schema:isbn"]))
    assert {iri.rpartition("/")[2] for iri in by_isbn} == {"1%202", "34"}
    with pytest.raises(InputError, match="no IRI"):
        turtle(RECORDS, identify_by=[f"{EX}shelf"])  # a value that both have merges nothing


def test_skos():
    graph = turtle("""
        :scheme a skos:ConceptScheme ; skos:hasTopConcept :c1 .
        :c1 a skos:Concept ; skos:inScheme :scheme ; skosxl:altLabel :l2 ; skosxl:prefLabel :l1 ;
            skos:exactMatch wd:Q1 .
        :l1 skosxl:literalForm "maize"@en ; dcterms:created "2001" . :l2 skosxl:literalForm "corn"@en .
        :c2 skos:prefLabel "sweetcorn"@en ; skos:broader :c1 ; :see ( :c1 ) .
    """)
    assert entities(graph) == {"c1", "c2"}
    assert names(graph)["c1"] == ["maize", "corn"]
    assert graph.same_as == [(f"{EX}c1", f"{WD}Q1")]


def test_cidoc_crm():
    graph = turtle("""
        :o1 a crm:E22_Human-Made_Object ; crm:P1_is_identified_by :n1, :i1 ; crm:P138_represents :p1 ;
            crm:P138i_has_representation [ la:digitally_shown_by [ la:access_point :iiif1 ] ] .
        :n1 a crm:E41_Appellation ; crm:P190_has_symbolic_content "The Night Watch" .
        :i1 a crm:E42_Identifier ; crm:P190_has_symbolic_content "SK-C-5" .
        :p1 <http://erlangen-crm.org/current/P131_is_identified_by> [ rdf:value "Banninck Cocq" ] .
        :portrait.jpg crm:P138_represents :p1 .
    """)
    assert entities(graph) == {"o1", "p1"}
    assert (names(graph)["o1"], names(graph)["p1"]) == (["The Night Watch"], ["Banninck Cocq"])
    assert images(graph) == {"o1": ["iiif1"], "p1": ["portrait.jpg"]}
    assert values(graph) == {("i1", "SK-C-5")}
    assert edges(graph) == {("o1", "i1"), ("o1", "p1")}


def test_europeana_records_lend_their_names_and_images():
    graph = turtle("""
        :aggregation edm:aggregatedCHO :o1 ; edm:isShownBy :full ; edm:object :small .
        :proxy ore:proxyFor :o1 ; dc:title "Mona Lisa" .
    """)
    assert entities(graph) == {"o1"}
    assert (names(graph), images(graph)) == ({"o1": ["Mona Lisa"]}, {"o1": ["full", "small"]})


def test_private_vocabularies():
    graph = turtle("""
        :e1 a :Product ; :has_name "Tea" ; :officialName "Black tea" ; :makerName "Acme" ; foaf:title "Dr" ;
            :pic :1.JPG ; :rendering "Tea"@en, "Thé"@fr, "Tee"@de ; :keyword "Tea"@en, "hot"@en, "drink"@en .
        :e2 a :Product ; :productName "Coffee" .
    """)
    assert names(graph)["e1"][0] == "Tea"
    assert set(names(graph)["e1"]) == {"Tea", "Black tea", "Thé", "Tee"}
    assert names(graph)["e2"] == ["Coffee"]
    assert images(graph) == {"e1": ["1.JPG"]}
    assert {text for _, text in values(graph)} == {"Acme", "Dr", "Tea", "hot", "drink"}


def test_each_choice_can_be_overridden():
    roles = {
        "rdfs:label": "attribute",
        f"{EX}bez": "name",
        f"{EX}scan": "image",
        "foaf:img": "relation",
        f"{EX}x": "ignore",
        f"{EX}typo": "name",
    }
    graph = turtle(':e1 rdfs:label "row 1" ; :bez "Tee" ; :scan :s1 ; foaf:img :e2 ; :x :e3 .', roles=roles)
    assert (names(graph), images(graph)) == ({"e1": ["Tee"]}, {"e1": ["s1"]})
    assert (values(graph), edges(graph), entities(graph)) == ({("e1", "row 1")}, {("e1", "e2")}, {"e1", "e2"})
    assert f"{EX}typo" in graph.notes[0]


def test_an_entity_misused_as_an_image_stays_an_entity():
    graph = turtle(":a foaf:depiction :software ; :makes :software . :b :makes :software .")
    assert entities(graph) == {"a", "b", "software"} and not images(graph)


def test_images_are_capped():
    graph = turtle(f":a foaf:depiction {', '.join(f':{n}.png' for n in range(20))} .")
    assert len(images(graph)["a"]) == MAX_IMAGES_PER_ENTITY
    assert "12 image links" in graph.notes[0]


def test_entities_need_no_relations():
    assert entities(turtle(':a :weight 3 . :b rdfs:label "B" . :c foaf:img :c.png . :d a :Thing .')) == set("abcd")


@pytest.mark.parametrize(
    "local_names",
    [
        ["Q42", "Q5"],
        ["m.0fy91", "m.023t0q", "m.0bwfn"],
        ["00942829fdbeb8", "abcdefabcdef", "0015c662e499"],
        ["007834fc-3ebc-3f2d-a6f4-8a167d814e3d"],
        ["17#id", "18/", "row_19", "shop1-Item20"],
        ["cb11900422m", "xK9f3Qz1"],
        ["_766647e4", "_0ce6cef8"],
    ],
)
def test_codes_are_not_names(local_names):
    assert names_from_iris(EX + name for name in local_names) == {}


def test_short_names_survive_among_readable_ones():
    expected = {
        "U2": "U2",
        "1984": "1984",
        "C#": "C#",
        "%22Heroes%22_": '"Heroes"',
        "東京": "東京",
        "Face/Off": "Face/Off",
        "Oslo#this": "Oslo",
    }
    assert names_from_iris(DBR + name for name in expected) == {DBR + local: name for local, name in expected.items()}
