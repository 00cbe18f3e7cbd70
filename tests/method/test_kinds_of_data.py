"""Short catalogues, thesauri and registers of the kind that users type."""

import pytest

from kgalign import Settings, align, dedupe

from .worlds import found, turtle

PLAIN = Settings(without=("image",), name_model="")
SKOS = "@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix dct: <http://purl.org/dc/terms/> ."


def graph_of(rows, form, side):
    return turtle(SKOS + "".join(f":{key} {form.format(*row)} ." for key, row in rows.items()), side)


def assert_equal_keys_are_linked(left, right, forms):
    links = found(align(graph_of(left, forms[0], "a"), graph_of(right, forms[1], "b"), settings=PLAIN))
    keys = {tuple(end.rpartition("/")[2] for end in link) for link in links}
    assert keys == {(key, key) for key in left.keys() & right.keys()}


def test_a_variant_is_not_linked_for_want_of_a_better_partner():
    ours = {
        "oasis": ("Kindle Oasis 8GB", "Amazon"),
        "pixel": ("Pixel 7 128GB", "Google"),
        "switch": ("Switch Lite", "Nintendo"),
        "quiet": ("QuietComfort 45", "Bose"),
        "charge": ("JBL Charge 5", "Harman"),
        "hero": ("HERO11 Black", "GoPro"),
    }
    theirs = {
        "paperwhite": ("Kindle Paperwhite 8GB", "Amazon"),
        "pixel": ("Pixel 7 (128GB)", "Google"),
        "switch": ("Switch Lite", "Nintendo"),
        "quiet": ("Quietcomfort 45", "Bose"),
        "flip": ("JBL Flip 5", "Harman"),
        "hero": ("HERO11 Black", "GoPro"),
    }
    assert_equal_keys_are_linked(ours, theirs, ['s:name "{}" ; :brand "{}"'] * 2)


def test_a_model_number_links_titles_that_are_worded_otherwise():
    ours = {
        "drill": ("Makita 18V Cordless Combi Drill, Body Only - DHP484Z", 119),
        "saw": ("Bosch Professional Circular Saw With Case - GKS190X", 139),
        "sander": ("DeWalt 125mm Random Orbit Sander - DWE6423", 95),
        "router": ("Makita Quarter Inch Router And Trimmer - RT0700C", 129),
        "planer": ("Ryobi Corded Planer, 82mm - EPN7582N", 74),
    }
    theirs = {
        "drill": ("Makita DHP484Z LXT brushless hammer driver", 112),
        "saw": ("Bosch GKS-190X 1400W saw", 149),
        "sander": ("DEWALT DWE6423 palm sander 240V", 89),
        "driver": ("Makita DTD153Z 18V cordless impact driver, body only", 109),
        "grinder": ("Bosch GWS-750 professional angle grinder", 59),
    }
    assert_equal_keys_are_linked(ours, theirs, ['s:name "{}" ; :price {}', 's:name "{}" ; :cost {}'])


@pytest.mark.parametrize("entry", ["", '; dct:created "{1}" ; dct:creator "{2}" ; dct:modified "{1}"'])
def test_when_and_by_whom_a_concept_was_entered_does_not_count(entry):
    shared = ["weaving", "pottery", "glass blowing", "basketry", "bookbinding", "tanning"]
    sides = [*shared, "dry stone walling", "thatching", "coopering"], [*shared, "lace making", "enamelling", "gilding"]
    left, right = (
        {label.replace(" ", ""): (label, f"{year}-0{place + 1}-1{place}", editor) for place, label in enumerate(labels)}
        for labels, year, editor in zip(sides, (2009, 2023), ("M. Okafor", "admin"), strict=True)
    )
    assert_equal_keys_are_linked(left, right, ['a skos:Concept ; skos:prefLabel "{0}"@en' + entry] * 2)


def test_a_household_stays_apart_and_a_mistyped_member_is_found():
    members = {
        "peter": ("Peter Müller", "1961-03-14", "Lindenweg 4", "Kassel"),
        "peter2": ("P. Mueller", "1961-03-14", "Lindenweg 4", "Kassel"),
        "anna": ("Anna Müller", "1964-11-02", "Lindenweg 4", "Kassel"),
        "olga": ("Olga Sokolova", "1988-07-21", "Am Markt 19", "Fulda"),
        "olga2": ("Olga Sokolowa", "1988-07-21", "Am Mrakt 19", "Fulda"),
        "deniz": ("Deniz Yilmaz", "1975-01-30", "Bahnhofstr. 2", "Kassel"),
        "karl": ("Karl Becker", "1950-09-09", "Gartenstr. 77", "Marburg"),
        "ines": ("Ines Hartmann", "1992-05-17", "Uferweg 8", "Giessen"),
    }
    graph = graph_of(members, 's:name "{}" ; :born "{}" ; :street "{}" ; :town "{}"', "a")
    clusters = [sorted(each.iri.rpartition("/")[2] for each in own) for own in dedupe(graph, settings=PLAIN).clusters()]
    assert sorted(clusters) == [["olga", "olga2"], ["peter", "peter2"]]


def test_telephone_numbers_tell_neighbours_apart_however_they_are_grouped():
    ours = {
        "joe": ("Joe's Pizza", "New York", "212-555-0182"),
        "katz": ("Katz's Delicatessen", "New York", "212-555-0146"),
        "mary": ("St. Mary's Primary School", "Leeds", "0113 496 0123"),
        "north": ("Garden Inn Chicago North", "Chicago", "312-555-0100"),
        "moma": ("Museum of Modern Art", "New York", "212-555-0194"),
    }
    theirs = {
        "joe": ("Joes Pizza", "New York City", "(212) 555-0182"),
        "katz": ("Katz Deli", "New York", "(212) 555-0146"),
        "peter": ("St. Peter's Primary School", "Leeds", "0113 496 0711"),
        "south": ("Garden Inn Chicago South", "Chicago", "(312) 555-0157"),
        "moma": ("The Museum of Modern Art (MoMA)", "New York", "(212) 555-0194"),
    }
    forms = 's:name "{}" ; :city "{}" ; :phone "{}"', 's:name "{}" ; :town "{}" ; :tel "{}"'
    assert_equal_keys_are_linked(ours, theirs, forms)
