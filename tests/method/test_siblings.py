"""Names that agree only in part, in lists that have little else to go by."""

import numpy as np
import pytest

from kgalign import Settings, align, dedupe
from kgalign.compare.name_parts import read_parts
from kgalign.evidence.belief import Belief
from kgalign.evidence.names import Labels, Names
from kgalign.evidence.siblings import Siblings
from kgalign.numerics.pairs import Pairs

from .worlds import turtle

PLAIN = Settings(without=("image",), name_model="")
SHARED = ["Casablanca", "Switch Lite", "Salt Lake City", "Grace Hopper"]
MARKED = [
    ("iPhone 13", "iPhone 13 Pro"),
    ("Galaxy S21", "Galaxy S21+"),
    ("Xbox Series X", "Xbox Series S"),
    ("Sudan", "South Sudan"),
    ("North Korea", "South Korea"),
    ("Toy Story", "Toy Story 2"),
    ("Henry VII", "Henry VIII"),
    ("Sammy Davis", "Sammy Davis Jr."),
]
REWORDED = [
    ("The Dark Knight", "The Dark Knight Rises"),
    ("University of Michigan", "University of Chicago"),
    ("HDMI to VGA adapter", "VGA to HDMI adapter"),
]
LOOKALIKES = [
    ("Austria", "Australia"),
    ("Iran", "Iraq"),
    ("Gambia", "Zambia"),
    ("Paraguay", "Uruguay"),
    ("Maria Lopez", "Mario Lopez"),
    ("Iceland", "Ireland"),
    ("Bolton", "Boston"),
]
RESPELLED = [
    ("Phillipines", "Philippines"),
    ("Untied Kingdom", "United Kingdom"),
    ("Jhon Smith", "John Smith"),
    ("John Kennedy", "John F. Kennedy"),
    ("Apple", "Apple Inc."),
    ("Dr. Strangelove", "Dr. Strangelove (film)"),
    ("Pittsburg", "Pittsburgh"),
    ("Kazakhstan", "Kasakhstan"),
    ("Coupe de France 2009-2010", "2009–10 Coupe de France"),
    ("Galaxy S21+", "Galaxy S21 Plus"),
    ("Martin Luther King Jr.", "King, Martin Luther, Junior"),
]


def listing(names, side, facts=lambda place: ""):
    return turtle("".join(f':n{place} s:name "{name}" {facts(place)} .' for place, name in enumerate(names)), side)


def place_of(iri):
    return int(iri.rpartition("/n")[2])


def linked(left, right, **facts):
    alignment = align(listing(left, "a", **facts), listing(right, "b", **facts), settings=PLAIN)
    return {(place_of(link.left), place_of(link.right)) for link in alignment.links()}


def diagonal(count):
    return {(place, place) for place in range(count)}


@pytest.mark.parametrize(("ours", "theirs"), MARKED + REWORDED + LOOKALIKES)
def test_siblings_stay_apart_where_the_other_links_are_worded_alike(ours, theirs):
    assert linked([*SHARED, ours, "Quartz Lantern"], [*SHARED, theirs, "Mellow Hedge"]) == diagonal(4)


@pytest.mark.parametrize(("ours", "theirs"), RESPELLED)
def test_another_spelling_is_no_sibling(ours, theirs):
    assert linked([*SHARED, ours, "Quartz Lantern"], [*SHARED, theirs, "Mellow Hedge"]) == diagonal(5)


def test_siblings_do_not_excuse_each_other():
    ours, theirs = zip(("Sudan", "South Sudan"), ("Toy Story", "Toy Story 2"), ("iPad", "iPad Air"), strict=True)
    assert linked([*SHARED, *ours], [*SHARED, *theirs]) == diagonal(4)


@pytest.mark.parametrize("padding", ["{} 128GB", "{} smartphone"])
def test_a_source_may_pad_every_name(padding):
    phones = ["Pixel Fold", "Galaxy Note", "Xperia Compact", "Redmi Turbo", "Nord Edge", "Aquos Sense"]
    assert linked(phones, [padding.format(name) for name in phones]) == diagonal(6)


def test_lookalikes_are_linked_where_one_source_mistypes_many_names():
    ours = ["Casablanca", "Manchester", "Montevideo", "Copenhagen", "Wellington", "Marseille", "Stockholm", "Edinburgh"]
    theirs = ["Casablanca", "Manchster", "Montevidoe", "Copenhagn", "Welington", "Marseile", "Stokolm", "Edinborough"]
    assert linked(ours, theirs) == diagonal(8)


@pytest.mark.parametrize(("ours", "theirs"), [("Wolfgang Mozart", "Wolfgang Amadeus Mozart"), ("Jon Dee", "John Dee")])
def test_a_birthday_outweighs_another_word(ours, theirs):
    def born(place):
        return f'; :born "{1750 + 31 * place}-0{place + 1}-1{place}"'

    people = ["Marie Curie", "Alan Turing", "Grace Hopper", "Niels Bohr"]
    assert linked([*people, ours], [*people, theirs], facts=born) == diagonal(5)


@pytest.mark.parametrize(("first", "second"), [*MARKED, *REWORDED, *LOOKALIKES, ("Clara Schumann", "Robert Schumann")])
def test_siblings_are_no_duplicates(first, second):
    names = [*SHARED, "Paper Moon", "Rear Window", first, second, "Pittsburg", "Pittsburgh"]
    clusters = dedupe(listing(names, "a"), settings=PLAIN).clusters()
    assert [sorted(place_of(member.iri) for member in members) for members in clusters] == [[8, 9]]


def test_a_difference_counts_less_the_more_links_have_one():
    def doubt(theirs):
        graphs = listing([*SHARED, "Heat", "Crash", "Solaris", "Dune"], "a"), listing([*SHARED, *theirs], "b")
        labels, every = [Labels.of(graph, from_parts=False) for graph in graphs], np.array(sorted(diagonal(8)))
        evidence = Siblings(Names(labels, (8, 8)), graphs).fit(Belief.of(every, 1, (8, 8)))
        return evidence.describe(Pairs.union([every], (8, 8)))["unusual word"][-1]

    # With n other such links beyond the first, their share is (n + 1/4) / 8. The doubt is (1 - 4 share) / (1 + n / 30).
    assert doubt(["Heat", "Crash", "Solaris", "Dune"]) == 0
    assert doubt(["Heat", "Crash", "Solaris", "Dune Messiah"]) == pytest.approx(7 / 8)
    assert doubt(["Heat", "Crash Site", "Solaris Bay", "Dune Messiah"]) == pytest.approx(3 / 8 * 30 / 31)
    assert doubt(["Heat Wave", "Crash Site", "Solaris Bay", "Dune Messiah"]) == 0


@pytest.mark.parametrize(
    ("name", "telling", "marks"),
    [
        ("The Godfather, Part II", ["godfather", "2"], {"2"}),
        ("Pixel 7a 128GB (black)", ["pixel", "7", "a", "128", "gb"], {"7", "128"}),
        ("Vitamin D", ["vitamin", "d"], {"d"}),
        ("Kennedy, John F.", ["kennedy", "john"], set()),
        ("(?)", [], set()),
    ],
)
def test_the_parts_of_a_name(name, telling, marks):
    parts = read_parts(name)
    assert (parts.telling, set(parts.marks)) == (telling, marks)
