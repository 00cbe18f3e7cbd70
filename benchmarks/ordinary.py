"""Ordinary jobs without seeds: `python benchmarks/ordinary.py [--left-out FOLDER] [ROW...]`. See docs/accuracy.md."""

from collections import Counter
from functools import partial
from importlib.machinery import SourceFileLoader
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

from running import SHARED, TASKS, measure, print_header, print_row
from tasks import BY_IMAGE, arguments, scorer_for

TASK_NAMES = (
    *("artists", "artists-30", "artists-5pct", "airports", "airports-wkt", "plants", "abt-buy", "amazon-google"),
    *("dblp-acm", "febrl4-hard", "musicbrainz-2-5", "dh-arch2", "dh-arch4", "dh-cult2", "dh-dhcs1", "congress"),
)
ROWS = {**{task: (task, ()) for task in TASK_NAMES}, "congress, no text": ("congress", BY_IMAGE)}
CUT = ("artists", "airports", "abt-buy", "dblp-acm", "febrl4-hard", "musicbrainz-2-5")


def small_cuts(left_out: Path | None) -> dict[str, float]:
    """Runs the tasks' own `cuts` script, each task with its scorer."""
    cuts = ModuleType("cuts")
    SourceFileLoader("cuts", str(SHARED / "cuts")).exec_module(cuts)
    settings, tally = cuts.Settings, Counter()
    with TemporaryDirectory() as folder:
        for task in CUT:
            cuts.Settings = partial(settings, **scorer_for(task, left_out))
            tally += cuts.run(TASKS / task, 0, Path(folder))
    return cuts.figures(tally)


if __name__ == "__main__":
    names, left_out = arguments(__doc__, [*ROWS, "cuts"])
    print_header("task", "links", "precision", "recall", "F1", "overclaim")
    for name in names:
        if name == "cuts":
            print(small_cuts(left_out))
        else:
            task, options = ROWS[name]
            found = measure(TASKS / task, options, settings=scorer_for(task, left_out))
            print_row(name, *(found[score] for score in ("links", "precision", "recall", "f1", "overclaim")))
