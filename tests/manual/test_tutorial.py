"""The tutorial's commands, in order and as printed. Their output may differ from the page's in its numbers only."""

import re
import runpy

from manual.conftest import ROOT

NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
MAY_DIFFER = re.compile(r"\.\.\.$|\s*(The scorer counts against it|Confidence comes from)")
"""Lines that follow the scorer's weights in more than their numbers."""


def pattern_of(line):
    """Any number fits a number, and `...` stands for anything."""
    return ".*".join(NUMBER.pattern.join(map(re.escape, NUMBER.split(part))) for part in line.rstrip().split("..."))


def test_the_tutorial_runs_as_printed(tmp_path):
    tutorial = runpy.run_path(str(ROOT / "docs" / "tutorial.py"))
    steps = list(tutorial["run"](tutorial["PAGE"].read_text("utf-8"), tmp_path))
    for code, _, shown, printed in steps:
        remaining = (line.rstrip() for line in printed.splitlines())
        for line in filter(None, shown.splitlines()):
            is_printed = MAY_DIFFER.match(line) or any(re.fullmatch(pattern_of(line), each) for each in remaining)
            assert is_printed, f"{code} does not print\n{line}\nbut\n{printed}\nRun python docs/generate.py."
    everything = "".join(step.printed for step in steps)
    assert "Myanmar pays in" in everything
    assert re.search(r"(?m)^M29,Burma,.*,Myanmar,1$", everything)
