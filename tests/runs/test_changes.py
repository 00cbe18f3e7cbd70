"""A run beside an earlier one."""

import pytest

from kgalign_adapters.runs.changes import Change, compare, steadied
from runs.samples import LEFT, A, B, sample


def confidence_of_paris(turtle, fresh):
    """Its confidence was 0.98 in the earlier run."""
    alignment = steadied(sample(turtle, [(A + "paris", B + "paris", fresh)]), sample())
    return alignment.candidates.confidence.item()


@pytest.mark.parametrize("edit", ["", ':aachen label "Aachen" ; :address [ :street "Markt" ] .', ":metz :code 1 ."])
def test_an_untouched_pair_keeps_its_confidence_unless_that_moves_far(edit):
    assert confidence_of_paris(LEFT + edit, 0.7) == pytest.approx(0.98)
    assert confidence_of_paris(LEFT + edit, 0.01) == 0.01


@pytest.mark.parametrize(
    "turtle",
    [
        LEFT.replace("FR-75", "FR-74"),
        LEFT.replace('"Paris"', '"Lutetia"'),
        LEFT.replace("Rivoli", "Rennes"),
        LEFT.replace("paris.png", "louvre.png"),
        LEFT + ":metz :near :paris .",
        LEFT + ":paris :near :metz .",
        LEFT + ":paris a :Capital .",
    ],
)
def test_any_changed_fact_frees_the_pair(turtle):
    assert confidence_of_paris(turtle, 0.7) == 0.7


def test_links_are_added_removed_or_changed():
    now = [(A + "lyon", B + "nizza", 0.9), (A + "nice", B + "monferrato", 0.9)]
    earlier = [(A + "lyon", B + "lyon", 0.9), (A + "paris", B + "paris", 0.9)]
    assert compare(sample(candidates=now), sample(candidates=earlier)) == [
        Change("added", A + "nice", "", B + "monferrato"),
        Change("changed", A + "lyon", B + "lyon", B + "nizza"),
        Change("removed", A + "paris", B + "paris", ""),
    ]
