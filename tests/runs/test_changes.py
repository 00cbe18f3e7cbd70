"""A run beside an earlier one."""

from kgalign_adapters.runs.changes import Change, compare
from runs.samples import A, B, sample


def test_links_are_added_removed_or_changed():
    now = [(A + "lyon", B + "nizza", 0.9), (A + "nice", B + "monferrato", 0.9)]
    earlier = [(A + "lyon", B + "lyon", 0.9), (A + "paris", B + "paris", 0.9)]
    assert compare(sample(candidates=now), sample(candidates=earlier)) == [
        Change("added", A + "nice", "", B + "monferrato"),
        Change("changed", A + "lyon", B + "lyon", B + "nizza"),
        Change("removed", A + "paris", B + "paris", ""),
    ]
