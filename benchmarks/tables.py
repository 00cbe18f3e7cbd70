"""Tables as a side: the cost of reading a large one, and F1 beside that of the same facts as RDF.

python benchmarks/tables.py speed [--rows N] [csv xlsx parquet]
python benchmarks/tables.py accuracy TASK_FOLDER...
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from kgalign import Graph, Settings, align
from kgalign.evaluation import score_links
from kgalign_adapters import load, read_links
from kgalign_adapters.read.vocabulary import local_name

FORMATS = ("csv", "xlsx", "parquet")
LOAD = """
import json, re, sys, time
from kgalign_adapters import load
start = time.perf_counter()
graph = load(sys.argv[1])
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) // 1024
figures = {"seconds": time.perf_counter() - start, "cpu_seconds": time.process_time(), "peak_mb": peak}
print(json.dumps({"graph": repr(graph)} | {name: round(value, 1) for name, value in figures.items()}))
"""


def people(count: int) -> pd.DataFrame:
    """Eight columns, of which the id, the name and the e-mail address differ in nearly every row."""
    chance = np.random.default_rng(0)
    words = np.array(["".join(chance.choice(list("aeioubdklmnrstü"), 7)).title() for _ in range(20_000)], object)
    names = chance.choice(words, count) + " " + chance.choice(words, count)
    days = pd.to_timedelta(chance.integers(0, 40_000, count), "D")
    return pd.DataFrame(
        {
            "id": [f"{number:07}" for number in chance.permutation(count)],
            "name": names,
            "email": [f"{name.replace(' ', '.').lower()}@example.org" for name in names],
            "born": pd.Timestamp("1910-01-01") + days,
            "city": chance.choice(words[:5_000], count),
            "country": chance.choice(words[:200], count),
            "postcode": chance.integers(10_000, 100_000, count),
            "height": chance.integers(140, 210, count) / 100,
        }
    )


def as_table(graph: Graph) -> pd.DataFrame:
    """A row for each entity, with its IRI, and a column for each predicate that gives names or values."""
    cells: dict[int, dict[str, str]] = {node: {"id": graph.nodes[node]} for node in graph.linkable.nonzero()[0]}
    for node, predicate, value in np.concatenate([graph.names, graph.attributes]).tolist():
        if node in cells and predicate >= 0:
            row, column, text = cells[node], local_name(graph.predicates[predicate]), graph.literals[value].text
            row[column] = f"{row[column]}|{text}" if column in row else text
    return pd.DataFrame(cells.values())


def write(table: pd.DataFrame, path: Path) -> Path:
    if path.suffix == ".xlsx":
        options = {"strings_to_urls": False, "strings_to_formulas": False}
        table.to_excel(path, index=False, engine="xlsxwriter", engine_kwargs={"options": options})
    else:
        getattr(table, f"to_{path.suffix[1:]}")(path, index=False)
    return path


def speed(rows: int, formats: list[str], folder: Path) -> None:
    for extension in formats:
        if not (path := folder / f"people-{rows}.{extension}").exists():
            write(people(rows), path)
        subprocess.run([sys.executable, "-c", LOAD, path], check=True)


def accuracy(task: Path, folder: Path) -> None:
    first, second = (next(task.glob(f"kg{side}.*")) for side in (1, 2))
    table, right, gold = as_table(load(first)), load(second), read_links(task / "gold.tsv")
    unclear = read_links(task / "ambiguous.tsv") if (task / "ambiguous.tsv").exists() else []
    figures = {}
    for path in [first, *(write(table, folder / f"{task.name}.{extension}") for extension in FORMATS)]:
        links = [link[:2] for link in align(load(path), right, settings=Settings(without=("image",)))]
        figures[path.name] = round(score_links(links, gold, seeds=unclear, complete=(task / "COMPLETE").exists()).f1, 4)
    print(json.dumps(figures))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["speed", "accuracy"])
    parser.add_argument("which", nargs="*", help="formats, or task folders")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the tables for the next time")
    arguments = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.what == "speed":
            speed(arguments.rows, arguments.which or list(FORMATS), arguments.keep or Path(scratch))
        else:
            for task in arguments.which:
                accuracy(Path(task), arguments.keep or Path(scratch))
