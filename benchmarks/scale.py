"""Aligns synthetic pairs of growing size and awkward shape: `python benchmarks/scale.py FOLDER [SHAPE...]`.

Each task and its run stay in FOLDER, for `interfaces.py`. See docs/speed.md.
"""

import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from running import STAGES, measure, print_header, print_row, stages
from synthetic import Shape, write_task

SHAPES = {
    "1k": Shape(1000),
    "10k": Shape(10_000),
    "100k": Shape(100_000),
    "1m": Shape(1_000_000),
    "hub": Shape(100_000, hub=100_000),
    "predicates": Shape(10_000, predicates=5000),
    "texts": Shape(10_000, words=1000),
    "unequal": Shape(100_000, smaller=100),
}


def estimate(run: Path) -> float:
    """The gigabytes that kgalign expects the run to take."""
    from kgalign.footprint import memory
    from kgalign_adapters.runs import Run

    alignment = Run(run).proposed
    return memory(alignment.graphs, alignment.settings) / 2**30


if __name__ == "__main__":
    print_header("synthetic pair", "precision", "F1", "seconds", "GB", "estimated GB", *STAGES)
    for name in sys.argv[2:] or SHAPES:
        task = Path(sys.argv[1], name)
        shutil.rmtree(task / "run", ignore_errors=True)
        # A child's peak memory starts at its parent's, so this process stays small.
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as aside:
            if not (task / "COMPLETE").exists():
                aside.submit(write_task, task, SHAPES[name]).result()
            found = measure(task, seeds=task / "seeds.tsv", keep=task / "run")
            sizes = (f"{size:.1f}" for size in (found["gigabytes"], aside.submit(estimate, task / "run").result()))
        print_row(name, found["precision"], found["f1"], round(found["seconds"]), *sizes, *stages(found))
