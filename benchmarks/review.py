"""What a review gains, how quickly its page responds, and what `--previous` keeps. See docs/review.md.

    python benchmarks/review.py [--previous] [--folder DIR] [--entities N] [TASK...]

Every run is without seeds. The reviewer is a stand-in that answers from the task's gold links.
"""

import argparse
import gzip
import json
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from html import unescape
from pathlib import Path
from statistics import mean, median

import httpx
import numpy as np
import psutil
from running import TASKS, graph_file
from synthetic import word

from kgalign.alignment import Alignment, Candidates, no_pairs
from kgalign.evaluation import score_links
from kgalign.graph import Graph, Literal
from kgalign.numerics.rows import distinct_rows
from kgalign.settings import Settings
from kgalign_adapters import open_run, read_links, run_layout, save_run
from kgalign_adapters.pages.reviewing import Review
from kgalign_adapters.runs import Run
from kgalign_adapters.runs.decisions import ACCEPT, REJECT, Verdicts

KGALIGN = [sys.executable, "-m", "kgalign_cli"]
ANSWERS, DRAWS, EDITED = 30, 10, 0.01
CANDIDATES, FEATURES, SECONDS_TO_READ = 10, 50, 0.5


def align(task: Path, first: Path, folder: Path, *options: object) -> Path:
    images = ["--images", task / "images"] if (task / "images").exists() else ["--without", "image"]
    if not (folder / "run.json").exists():
        command = [*KGALIGN, "align", first, graph_file(task, 2), "--run", folder, *images, *options]
        subprocess.run(list(map(str, command)), check=True, stderr=subprocess.DEVNULL)
    return folder


class Gold:
    """Where the gold is partial, it knows nothing of a pair that has neither entity in it."""

    def __init__(self, task: Path) -> None:
        self.links, self.complete = set(read_links(task / "gold.tsv")), (task / "COMPLETE").exists()
        self.covered = {iri for link in self.links for iri in link}

    def verdict(self, iris) -> str | None:
        if not self.complete and self.covered.isdisjoint(iris):
            return None
        return ACCEPT if iris in self.links else REJECT

    def f1(self, alignment) -> float:
        return score_links((link[:2] for link in alignment), self.links, complete=self.complete).f1


def fresh_review(folder: Path) -> Review:
    for name in (run_layout.DECISIONS, run_layout.JOURNAL, run_layout.LEARNED):
        (folder / name).unlink(missing_ok=True)
    return Review(Run(folder))


def answer_and_learn(review: Review, pairs, gold: Gold) -> dict:
    """The stand-in says yes or no to each pair, skips one that the gold does not know, and never picks another."""
    for pair in pairs:
        verdict = gold.verdict(review.iris(pair))
        review.answer(pair, [(pair, verdict)] if verdict else [])
        if len(review.decisions) == ANSWERS:
            break
    answered, start = gold.f1(review.standing.reviewed), time.process_time()
    review.learn()
    seconds, learned = time.process_time() - start, review.standing.reviewed
    candidates = learned.candidates
    judged = zip(map(gold.verdict, map(review.iris, candidates.pairs.tolist())), candidates.confidence, strict=True)
    claims = [confidence - (verdict == ACCEPT) for verdict, confidence in judged if verdict]
    return {
        "answered": answered,
        "learned": gold.f1(learned),
        "overclaim": mean(claims or [0]),
        "CPU seconds to learn": seconds,
    }


def gain(folder: Path, gold: Gold) -> dict:
    """F1 after random answers, and after the page's. The page's stay in the folder."""
    draws = []
    for draw in range(DRAWS):
        review = fresh_review(folder)
        pairs = list(map(tuple, review.questions.pairs.tolist()))
        draws.append(answer_and_learn(review, random.Random(draw).sample(pairs, len(pairs)), gold))
    review = fresh_review(folder)
    figures = {
        "f1": gold.f1(review.run.proposed),
        **answer_and_learn(review, iter(review.next_pair, None), gold),
        **{f"at random, {name}": mean(draw[name] for draw in draws) for name in ("answered", "learned")},
    }
    return {name: round(value, 4) for name, value in figures.items()}


def made_up_graph(base: str, size: int, chance: np.random.Generator) -> Graph:
    """Each entity has a name, a class, four edges and two values. Some entities are hubs."""
    nodes, classes = np.arange(size), 30
    names = [" ".join(map(word, row)).title() for row in chance.integers(size // 2, size=(size, 2)).tolist()]
    texts, literals = np.unique([*names, *chance.integers(10 * size, size=2 * size).astype(str)], return_inverse=True)
    objects = (size * chance.random(4 * size) ** 4).astype(int)
    return Graph(
        nodes=[*(f"{base}entity/{node:07}" for node in nodes), *(f"{base}kind/K{kind:02}" for kind in range(classes))],
        linkable=np.arange(size + classes) < size,
        predicates=[f"{base}p{number:02}" for number in range(20)],
        literals=[Literal(text) for text in texts.tolist()],
        edges=distinct_rows(np.column_stack([nodes.repeat(4), chance.integers(3, 20, 4 * size), objects])),
        types=np.column_stack([nodes, size + nodes % classes]),
        attributes=np.column_stack([nodes.repeat(2), np.tile([1, 2], size), literals[size:]]),
        names=np.column_stack([nodes, np.zeros_like(nodes), literals[:size]]),
        source=base,
    )


def made_up_run(folder: Path, size: int) -> Path:
    """A run folder of this size with random numbers in it. About nine entities in ten have a link."""
    if (folder / run_layout.MANIFEST).exists():
        return folder
    chance = np.random.default_rng(0)
    left, right = (made_up_graph(base, size, chance) for base in ("http://a.example/", "http://b.example/"))
    lefts = np.arange(size).repeat(CANDIDATES)
    pairs = np.column_stack([lefts, (lefts + 997 * np.tile(np.arange(CANDIDATES), size)) % size])
    best = 1 - chance.random((size, 1)) ** 12 / 2
    confidence = np.column_stack([best, (1 - best) / 2 ** np.arange(1, CANDIDATES)]).ravel()
    features = {f"feature {number}": chance.random(len(pairs), np.float32) for number in range(FEATURES)}
    nothing = np.empty((len(left) + len(right), 0), np.float32)
    alignment = Alignment(
        left=left,
        right=right,
        settings=Settings(),
        candidates=Candidates(pairs, confidence, features),
        **dict.fromkeys(("seeds", "anchors", "forbidden", "doubted"), no_pairs()),
        duplicates=(no_pairs(), no_pairs()),
        modalities=(),
        embeddings=nothing,
        modality_weights=nothing,
        weights={},
    )
    save_run(alignment, folder)
    return folder


def responsiveness(folder: Path) -> dict:
    """Seconds from a request to the next page. Meanwhile, the server keeps the report up to date."""
    figures: dict = {"links": len(fresh_review(folder).links.pairs)}
    start = time.perf_counter()
    with psutil.Popen([*KGALIGN, "review", folder], stderr=subprocess.PIPE, text=True) as server:
        try:
            url = httpx.URL(server.stderr.readline().split()[-1])
            figures["start"] = round(time.perf_counter() - start, 1)
            client = httpx.Client(base_url=url, headers={"Origin": f"http://{url.host}:{url.port}"}, timeout=None)
            seconds = use_the_page(client, server)
        finally:
            server.terminate()
    for what, times in seconds.items():
        walls, cpus = zip(*times, strict=True)
        figures[what] = {"median": round(median(walls), 3), "most": round(max(walls), 3), "CPU": round(median(cpus), 3)}
    return figures


def use_the_page(client: httpx.Client, server: psutil.Process) -> dict[str, list[tuple[float, float]]]:
    seconds: dict[str, list[tuple[float, float]]] = {"answer": [], "search": [], "learn": []}

    def timed(what: str, method: str, path: str, **fields) -> str:
        time.sleep(SECONDS_TO_READ)
        wall, cpu = time.perf_counter(), sum(server.cpu_times()[:2])
        text = client.request(method, path, follow_redirects=True, **fields).raise_for_status().text
        seconds[what].append((time.perf_counter() - wall, sum(server.cpu_times()[:2]) - cpu))
        return text

    page = client.get("").text
    for number in range(ANSWERS):
        path, seen = re.search(r'action="./(left[^"]*)">\s*<input [^>]*value="([^"]*)', page).groups()
        page = timed("answer", "POST", unescape(path), data={"action": (ACCEPT, REJECT)[number % 2], "seen": seen})
    for number in range(ANSWERS // 3):
        for query in (word(number * 1000), f"http://b.example/entity/{number * 1000:07}", "no such name"):
            timed("search", "GET", "search", params={"q": query})
    timed("learn", "POST", "learn", data={"action": "learn"})
    return seconds


def costs(folder: Path) -> dict:
    run = Run(folder)
    seconds, before = run.manifest["seconds"], resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*KGALIGN, "explain", folder, run.proposed.links()[0].left], check=True, stdout=subprocess.DEVNULL)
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
    (earlier / run_layout.LEARNED).unlink()  # so that only the edit changes the links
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
        "f1 after the edit": round(gold.f1(open_run(later)), 4),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tasks", nargs="*")
    parser.add_argument("--entities", type=int, help="also time the page, with this many entities a side")
    parser.add_argument("--previous", action="store_true", help="also edit the first graph, and align again")
    parser.add_argument("--folder", type=Path, help="keep the runs here, and use those that are there")
    arguments = parser.parse_args()
    place = arguments.folder or Path(tempfile.mkdtemp())
    for name in arguments.tasks:
        task, truth = TASKS / name, Gold(TASKS / name)
        made = align(task, graph_file(task, 1), place / name)
        figures = costs(made) | gain(made, truth) | (carried_over(task, made, truth) if arguments.previous else {})
        print(json.dumps({"task": name, **figures}, indent=1), flush=True)
    if arguments.entities:
        print(json.dumps(responsiveness(made_up_run(place / str(arguments.entities), arguments.entities)), indent=1))
    if not arguments.folder:
        shutil.rmtree(place)
