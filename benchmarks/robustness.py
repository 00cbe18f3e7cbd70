"""The default preset on spoilt copies of the tasks: `python benchmarks/robustness.py [CASE...]`."""

import gzip
import random
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from running import TASKS, graph_file, measure, print_header, print_row

Edit = Callable[[list[str], random.Random], list[str]]


def rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text("utf-8").split("\n") if line]


def write_rows(path: Path, table: list[list[str]]) -> Path:
    path.write_text("".join("\t".join(row) + "\n" for row in table), "utf-8")
    return path


def edited(task: str, folder: Path, edit: Edit) -> list[Path]:
    """Both graphs of a task, with their lines edited."""
    for side in (1, 2):
        lines = gzip.decompress(graph_file(TASKS / task, side).read_bytes()).decode().strip().split("\n")
        (folder / f"kg{side}.nt").write_text("\n".join(edit(lines, random.Random(side))) + "\n", "utf-8")
    return [folder / "kg1.nt", folder / "kg2.nt"]


def numbered(lines: list[str], chance: random.Random) -> list[str]:
    subjects = sorted({line.split()[0] for line in lines})
    chance.shuffle(subjects)
    return lines + [f'{subject} <http://example.org/row> "{row}" .' for row, subject in enumerate(subjects, 1)]


def shuffled(lines: list[str], chance: random.Random) -> list[str]:
    return chance.sample(lines, len(lines))


def duplicated(lines: list[str], chance: random.Random) -> list[str]:
    """A tenth of the restaurants once more, under IRIs that sort after the originals."""
    records = sorted({line.split()[0] for line in lines if "#Restaurant>" in line})
    copied = set(chance.sample(records, len(records) // 10))
    return lines + [line.replace(">", "-copy>", 1) for line in lines if line.split()[0] in copied]


def with_edit(task: str, edit: Edit) -> Callable[[Path], dict]:
    return lambda folder: measure(TASKS / task, graphs=edited(task, folder, edit))


def swapped(name: str, seeded: bool, *options: str) -> Callable[[Path], dict]:
    def run(folder: Path) -> dict:
        task = TASKS / name
        for path in task.iterdir():
            if path.suffix == ".tsv":
                write_rows(folder / path.name, [row[::-1] for row in rows(path)])
            else:
                (folder / re.sub("^kg([12])", lambda side: f"kg{3 - int(side[1])}", path.name)).symlink_to(path)
        return measure(folder, options, seeds=folder / "seeds.tsv" if seeded else None)

    return run


def wrong_seeds(folder: Path) -> dict:
    """One seed in twenty gets the partner of a gold pair that is no seed, which costs both entities their link."""
    task, chance = TASKS / "dbp15k-zh-en", random.Random(0)
    seeds = rows(task / "seeds.tsv")
    others = sorted({right for _, right in rows(task / "gold.tsv")} - {right for _, right in seeds})
    count = len(seeds) // 20
    for seed, partner in zip(chance.sample(seeds, count), chance.sample(others, count), strict=True):
        seed[1] = partner
    return measure(task, ["--without", "name"], seeds=write_rows(folder / "seeds.tsv", seeds))


def unrelated(folder: Path) -> dict:
    shutil.copy(TASKS / "no-overlap" / "COMPLETE", folder)
    write_rows(folder / "gold.tsv", [])
    return measure(folder, graphs=[graph_file(TASKS / "restaurants", 1), graph_file(TASKS / "countries", 2)])


CASES = {
    "countries, row numbers": with_edit("countries", numbered),
    "emoji, row numbers": with_edit("emoji", numbered),
    "restaurants, duplicates": with_edit("restaurants", duplicated),
    "countries, shuffled": with_edit("countries", shuffled),
    "countries, swapped": swapped("countries", False),
    "doremus-4het, swapped": swapped("doremus-4het", False),
    "restaurants, swapped": swapped("restaurants", False),
    "zh-en, seeds, no names, swapped": swapped("dbp15k-zh-en", True, "--without", "name"),
    "zh-en, no names, 5% wrong seeds": wrong_seeds,
    "restaurants against countries": unrelated,
}

if __name__ == "__main__":
    print_header("run", "F1 at ½", "links", "precision", "F1", "remark in the summary")
    for name in sys.argv[1:] or CASES:
        with tempfile.TemporaryDirectory() as scratch:
            found = CASES[name](Path(scratch))
        remarks = re.findall(r"(?i)^.*(?:doubt|duplicate|convincing).*$", found["summary"], re.MULTILINE)
        print_row(name, *(found[score] for score in ("f1_at_half", "links", "precision", "f1")), *remarks[:1] or [""])
