"""What a review gains, what `--previous` keeps, and what explanations and the report cost. See docs/review.md.

    python benchmarks/review.py [--previous] [--folder DIR] TASK...

Every run is without seeds. The reviewer is a stand-in that answers from the task's gold links, which must be complete.
"""

import argparse
import gzip
import json
import random
import resource
import shutil
import subprocess
import tempfile
from pathlib import Path
from statistics import mean

import numpy as np
from running import KGALIGN, TASKS, graph_file

from kgalign.evaluation import score_links
from kgalign_adapters import open_run, read_links
from kgalign_adapters.pages.reviewing import Review
from kgalign_adapters.runs import Run
from kgalign_adapters.runs.decisions import ACCEPT, REJECT, Decision, Verdicts, decided

ANSWERS, DRAWS, EDITED = 100, 20, 0.01


def align(task: Path, first: Path, folder: Path, *options: object) -> Path:
    images = ["--images", task / "images"] if (task / "images").exists() else ["--without", "image"]
    if not (folder / "run.json").exists():
        command = [KGALIGN, "align", first, graph_file(task, 2), "--run", folder, *images, *options]
        subprocess.run(list(map(str, command)), check=True, stderr=subprocess.DEVNULL)
    return folder


def f1(alignment, gold) -> float:
    return round(score_links((link[:2] for link in alignment), gold, complete=True).f1, 4)


def answer(alignment, pair, gold) -> Decision:
    iris = alignment.left.nodes[pair[0]], alignment.right.nodes[pair[1]]
    return Decision(*iris, ACCEPT if iris in gold else REJECT)


def at_random(proposed, pairs, gold) -> float:
    """The mean F1 after answers on pairs drawn from `pairs`."""
    draws = (random.Random(draw).sample(pairs.tolist(), ANSWERS) for draw in range(DRAWS))
    return round(mean(f1(decided(proposed, [answer(proposed, p, gold) for p in draw]), gold) for draw in draws), 4)


def gain(folder: Path, gold) -> dict:
    """Reviews the run. The stand-in says yes or no to the pair on show, and never picks another candidate."""
    (folder / "decisions.tsv").unlink(missing_ok=True)
    review = Review(Run(folder))
    proposed = review.run.proposed
    for _ in range(ANSWERS):
        pair = review.next_pair()
        review.decide(pair, pair, answer(proposed, pair, gold).verdict)
    pairs = proposed.candidates.pairs
    return {
        "f1": f1(proposed, gold),
        "after the most useful pairs": f1(open_run(folder), gold),
        "after random best candidates": at_random(proposed, pairs[np.unique(pairs[:, 0], return_index=True)[1]], gold),
        "after random links": at_random(proposed, pairs[proposed.chosen()], gold),
    }


def costs(folder: Path) -> dict:
    run = Run(folder)
    seconds, before = run.manifest["seconds"], resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([KGALIGN, "explain", folder, run.proposed.links()[0].left], check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {
        "explain, CPU seconds": round(sum(after[:2]) - sum(before[:2]), 2),
        "report, kB": (folder / "report.html").stat().st_size // 1000,
        "report and thumbnails, share": round((seconds["report"] + seconds["thumbnails"]) / sum(seconds.values()), 4),
    }


def edit(source: Path, target: Path) -> set[str]:
    """Of 1% of the triples, drop half and give the rest another object of their predicate. Returns the IRIs touched."""
    triples = [line.split(" ", 2) for line in gzip.decompress(source.read_bytes()).decode().split("\n") if line]
    objects: dict[str, list[str]] = {}
    for _, predicate, rest in triples:
        objects.setdefault(predicate, []).append(rest)
    chance, touched = random.Random(0), set()
    for number, index in enumerate(chance.sample(range(len(triples)), round(EDITED * len(triples)))):
        subject, predicate, old = triples[index]
        new = chance.choice(objects[predicate])
        triples[index] = [subject, predicate, new] if number % 2 else []
        touched |= {term[1 : term.index(">")] for term in (subject, old, *triples[index][2:]) if term[0] == "<"}
    target.write_text("".join(" ".join(triple) + "\n" for triple in triples if triple), "utf-8")
    return touched


def carried_over(task: Path, earlier: Path, gold) -> dict:
    edited = earlier.with_suffix(".nt")
    touched = edit(graph_file(task, 1), edited)
    later = align(task, edited, earlier.with_name(f"{earlier.name}-edited"), "--previous", earlier)
    before, after = ({link.left: link.right for link in open_run(folder)} for folder in (earlier, later))
    accepted, rejected = Verdicts.of(Run(earlier).decisions())
    changed = [left for left in (before.keys() | after.keys()) - touched if before.get(left) != after.get(left)]
    return {
        "decisions kept": len(accepted & after.items()) + len(rejected - after.items()),
        "untouched links": len(before.keys() - touched),
        "untouched links changed": len(changed),
        "f1 after the edit": f1(open_run(later), gold),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tasks", nargs="+")
    parser.add_argument("--previous", action="store_true", help="also edit the first graph, and align again")
    parser.add_argument("--folder", type=Path, help="keep the runs here, and use those that are there")
    arguments = parser.parse_args()
    place = arguments.folder or Path(tempfile.mkdtemp())
    for name in arguments.tasks:
        task, truth = TASKS / name, set(read_links(TASKS / name / "gold.tsv"))
        made = align(task, graph_file(task, 1), place / name)
        figures = costs(made) | gain(made, truth) | (carried_over(task, made, truth) if arguments.previous else {})
        print(json.dumps({"task": name, **figures}, indent=1), flush=True)
    if not arguments.folder:
        shutil.rmtree(place)
