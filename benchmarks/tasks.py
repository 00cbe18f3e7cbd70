"""The research pairs: `python benchmarks/tasks.py [--left-out FOLDER] [ROW...]`. See docs/accuracy.md."""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from running import TASKS, measure, print_header, print_row

NO_NAMES = ("--without", "name")
NO_TEXT = (*NO_NAMES, "--without", "value")
BY_IMAGE = (*NO_TEXT, "--seed-from", "image")


class Row(NamedTuple):
    task: str
    seeds: str | None = None
    options: tuple[str, ...] = ()


ROWS = {
    "zh-en, seeds, no names": Row("dbp15k-zh-en", "seeds.tsv", NO_NAMES),
    "fr-en, seeds, no names": Row("dbp15k-fr-en", "seeds.tsv", NO_NAMES),
    "fr-en, 1% seeds, no names": Row("dbp15k-fr-en", "seeds-1pct.tsv", NO_NAMES),
    "srprs, seeds, no names": Row("srprs-en-fr", "seeds.tsv", NO_NAMES),
    "openea, seeds, no names": Row("openea-d-w-v1", "seeds.tsv", NO_NAMES),
    "db15k, seeds, no names": Row("db15k-fb15k", "seeds.tsv", NO_NAMES),
    "ga16k, seeds": Row("ga16k", "seeds.tsv"),
    "zh-en, seeds": Row("dbp15k-zh-en", "seeds.tsv"),
    "zh-en": Row("dbp15k-zh-en"),
    "fr-en": Row("dbp15k-fr-en"),
    "emoji, seeds": Row("emoji", "seeds.tsv"),
    "emoji": Row("emoji"),
    "emoji, seeds, no text": Row("emoji", "seeds.tsv", NO_TEXT),
    "emoji, no text": Row("emoji", None, BY_IMAGE),
    "countries": Row("countries"),
    "countries, no text": Row("countries", None, BY_IMAGE),
    "doremus-ht": Row("doremus-ht"),
    "doremus-4het": Row("doremus-4het"),
    "restaurants": Row("restaurants"),
    "spimbench": Row("spimbench"),
    "low-overlap, seeds": Row("low-overlap", "seeds.tsv"),
    "low-overlap": Row("low-overlap"),
    "no-overlap": Row("no-overlap"),
}
SCORES = ("hits_at_1", "f1_at_half", "calibration", "sure_right", "links", "precision", "f1", "overclaim")
FAMILIES = {
    "artists": ("artists",),
    "places": ("airports", "plants"),
    "products": ("abt-buy", "amazon-google"),
    "papers": ("dblp-acm",),
    "people": ("febrl",),
    "music": ("musicbrainz",),
    "thesauri": ("dh-",),
    "congress": ("congress",),
    "countries": ("countries",),
    "emoji": ("emoji",),
    "catalogues": ("restaurants", "doremus", "spimbench"),
}
"""How the names of each family's tasks start. The rest are encyclopedias."""


def run(name: str, *options: str, **changes: object) -> dict:
    """One row, with further options and settings."""
    task, seeds, own = ROWS[name]
    return measure(TASKS / task, [*own, *options], seeds=TASKS / task / seeds if seeds else None, settings=changes)


def scorer_for(task: str, left_out: Path | None) -> dict[str, str]:
    """The setting that names the scorer which has seen nothing of the task's family."""
    family = next((name for name, starts in FAMILIES.items() if task.startswith(starts)), "encyclopedias")
    return {"scorer": str(left_out / f"without-{family}.safetensors")} if left_out else {}


def arguments(description: str, rows: Iterable[str]) -> tuple[list[str], Path | None]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("rows", nargs="*", default=list(rows))
    parser.add_argument("--left-out", type=Path, help="the folder that train_scorer.py filled")
    given = parser.parse_args()
    return given.rows, given.left_out


if __name__ == "__main__":
    names, left_out = arguments(__doc__, ROWS)
    print_header("run", "Hits@1", "F1 at ½", "calibration", "sure", "links", "precision", "F1", "overclaim")
    for name in names:
        found = run(name, **scorer_for(ROWS[name].task, left_out))
        print_row(name, *(found[score] for score in SCORES))
