"""Clusters: `python benchmarks/clusters.py [--left-out FOLDER] [ROW...]`. See docs/clusters.md.

Besides the tasks, ROW may be `calibration`, `order` or `sources`, which are all on musicbrainz-20k.
"""

import csv
import gzip
import zlib
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from running import TASKS, measure, print_header, print_row
from tasks import arguments, scorer_for

from kgalign_adapters import read_links

ROWS = {
    "febrl3": "dedupe",
    "cora": "dedupe",
    "plants-dedup": "dedupe",
    "musicbrainz-20k": "align",
    "plants-dirty": "align --many",
}
MUSIC = TASKS / "musicbrainz-20k"
BINS = (0, 0.9, 0.99, 0.999, 1.001)
RECORDS, SOURCES = 10_000, (3, 4, 5, 10)


def graphs_of(task: Path) -> list[Path]:
    return sorted(task.glob("kg*"))


def true_clusters(task: Path) -> dict[str, str]:
    """Each gold entity's lowest fellow. The gold lists every pair."""
    lowest: dict[str, str] = {}
    for pair in read_links(task / "gold.tsv"):
        lowest |= {iri: min(lowest.get(iri, iri), *pair) for iri in pair}
    return lowest


def table(names: list[str], left_out: Path | None) -> None:
    print_header("task", "run", "precision", "recall", "F1", "seconds")
    for name in names:
        task, options = TASKS / name, ROWS[name].split()[1:]
        found = measure(task, options, graphs=graphs_of(task), settings=scorer_for(name, left_out))
        scores = (f"{found[score]:.4f}" for score in ("precision", "recall", "f1"))
        print_row(name, f"`{ROWS[name]}`", *scores, round(found["seconds"]))


def calibration(settings: dict[str, str]) -> None:
    """A member is right if at least half of its fellows are truly the same as it."""
    with TemporaryDirectory() as folder:
        measure(MUSIC, graphs=graphs_of(MUSIC), settings=settings, keep=Path(folder, "run"))
        with Path(folder, "run", "clusters.tsv").open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file, delimiter="\t"))
    truth = true_clusters(MUSIC)
    keys = [(row["cluster"], truth.get(row["iri"], row["iri"])) for row in rows]
    sizes, shared = Counter(cluster for cluster, _ in keys), Counter(keys)
    right = np.array([2 * (shared[key] - 1) >= sizes[key[0]] - 1 for key in keys])
    confidence = np.array([float(row["confidence"]) for row in rows])
    print_header("confidence from", "members", "mean confidence", "right")
    bins = np.digitize(confidence, BINS) - 1
    for label, own in [*((BINS[each], bins == each) for each in np.unique(bins)), ("all", bins >= 0)]:
        print_row(str(label), int(own.sum()), f"{confidence[own].mean():.4f}", f"{right[own].mean():.4f}")


def order(settings: dict[str, str]) -> None:
    print_header("order", "F1")
    for numbers in ("12345", "54321", "35142"):
        graphs = [graphs_of(MUSIC)[int(number) - 1] for number in numbers]
        print_row(numbers, f"{measure(MUSIC, graphs=graphs, settings=settings)['f1']:.4f}")


def dealt(count: int, folder: Path) -> list[Path]:
    """About `RECORDS` records, whole clusters at a time, in `count` graphs. Beyond five, the sources are split."""
    truth, records = true_clusters(MUSIC), defaultdict(list)
    for source, path in enumerate(graphs_of(MUSIC)[:count]):
        with gzip.open(path, "rt", encoding="utf-8") as file:
            for line in file:
                records[source, line.split()[0].strip("<>")].append(line)
    graphs = defaultdict(list)
    for source, iri in sorted(records, key=lambda key: zlib.crc32(truth.get(key[1], key[1]).encode()))[:RECORDS]:
        graphs[folder / f"{source}-{zlib.adler32(iri.encode()) % max(count // 5, 1)}.nt"] += records[source, iri]
    for path, lines in graphs.items():
        path.write_text("".join(lines), "utf-8")
    return sorted(graphs)


def sources(settings: dict[str, str]) -> None:
    """Run it twice to leave out the first encoding of the names."""
    print_header("graphs", "seconds", "seconds a graph")
    for count in SOURCES:
        with TemporaryDirectory() as folder:
            graphs = dealt(count, Path(folder))
            seconds = measure(MUSIC, graphs=graphs, settings=settings)["seconds"]
        print_row(len(graphs), round(seconds), f"{seconds / count:.1f}")


if __name__ == "__main__":
    names, left_out = arguments(__doc__, ROWS)
    if tasks := [name for name in names if name in ROWS]:
        table(tasks, left_out)
    for name in (name for name in names if name not in ROWS):
        {"calibration": calibration, "order": order, "sources": sources}[name](scorer_for(MUSIC.name, left_out))
