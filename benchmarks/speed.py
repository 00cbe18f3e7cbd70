"""First runs, and where their time goes: `python benchmarks/speed.py [--again] [ROW...]`. See docs/speed.md.

A first run starts from an empty cache of vectors. The models must have been downloaded.
"""

import argparse
import os
import tempfile
from typing import NamedTuple

import tasks
from running import STAGES, TASKS, measure, print_header, print_row, stages

from kgalign.cache_folder import cache_folder


class Row(NamedTuple):
    """The seconds that a run should take at most, and those that PARIS was given with the tasks."""

    aim: int
    paris: float | None = None


ROWS = {
    "restaurants": Row(4, 0.6),
    "dblp-acm": Row(7, 1.6),
    "abt-buy": Row(7),
    "artists-30": Row(7, 1.5),
    "fr-en": Row(30, 32),
    "zh-en": Row(90),
    "emoji, seeds": Row(110, 6),
    "zh-en, seeds, no names": Row(17, 38),
    "db15k, seeds, no names": Row(19, 38),
}


def run(name: str) -> dict:
    return tasks.run(name) if name in tasks.ROWS else measure(TASKS / name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(ROWS))
    parser.add_argument("--again", action="store_true", help="also time a second run, where the first encoded anything")
    arguments = parser.parse_args()
    print_header("first run", "seconds", "aim", "PARIS", "F1", "GB", *STAGES, "second run")
    for name in arguments.rows:
        with tempfile.TemporaryDirectory() as os.environ["KGALIGN_CACHE"]:
            found = run(name)
            encoded = (cache_folder() / "vectors").exists()
            again = f"{run(name)['seconds']:.1f}" if arguments.again and encoded else ""
        aim, paris = ROWS.get(name, ("", ""))
        figures = found["f1"], f"{found['gigabytes']:.1f}", *stages(found)
        print_row(name, f"{found['seconds']:.1f}", aim, paris or "", *figures, again)
