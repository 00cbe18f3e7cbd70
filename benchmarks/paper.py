"""The paper preset on emoji and DBP15K: `python benchmarks/paper.py [RUN...]`. A CPU needs minutes for each."""

import re
import resource
import sys
import tempfile
import time
from pathlib import Path

from running import TASKS, graph_file, measure, print_header, print_row

EMOJI, DBP15K = TASKS / "emoji", TASKS / "dbp15k-zh-en"
PAPER = ["--preset", "paper", "--without", "value"]
NO_NAMES = [*PAPER, "--without", "name"]

RUNS = {
    "emoji": (EMOJI, NO_NAMES, {}),
    **{f"emoji-untrimmed-{seed}": (EMOJI, NO_NAMES, {"trim_images": False, "random_seed": seed}) for seed in range(3)},
    "emoji-visual-seeds": (EMOJI, [*NO_NAMES, "--seed-from", "image"], {}),
    "emoji-iterative": (EMOJI, [*NO_NAMES, "--iterative"], {}),
    "emoji-replay": (EMOJI, [*NO_NAMES, "--replay"], {}),
    "emoji-names": (EMOJI, PAPER, {}),
    "dbp15k": (DBP15K, NO_NAMES, {}),
}


def with_attribute_keys(side: int, folder: Path) -> Path:
    """A DBP15K graph and its attribute keys in one file; gzip streams can simply be joined."""
    joined = folder / f"kg{side}.nt.gz"
    joined.write_bytes(graph_file(DBP15K, side).read_bytes() + (DBP15K / f"attribute-keys{side}.nt.gz").read_bytes())
    return joined


def time_epochs(graphs: list[Path]) -> None:
    """A few epochs, with the peak memory of the whole process."""
    from kgalign import Settings, align
    from kgalign_adapters.read.graphs import load
    from kgalign_adapters.read.link_files import read_links

    def timed(steps, label, total=None):
        start = time.perf_counter()
        yield from steps
        print(f"{label}: {(time.perf_counter() - start) / len(steps):.1f} s an epoch")

    settings = Settings.of("paper", epochs=5, without=["name", "value", "image"])
    align(*map(load, graphs), seeds=read_links(DBP15K / "seeds.tsv"), settings=settings, progress=timed)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB")


def main(names: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        dbp15k = [with_attribute_keys(side, Path(folder)) for side in (1, 2)]
        if "epoch" in names:
            time_epochs(dbp15k)
        print_header("run", "Hits@1", "F1", "calibration", "GB", "training")
        for name in (name for name in names if name != "epoch"):
            task, options, settings = RUNS[name]
            seeds = None if "--seed-from" in options else task / "seeds.tsv"
            found = measure(task, options, seeds=seeds, graphs=dbp15k * (task == DBP15K), settings=settings)
            training = " ".join(re.findall(r"\d+ epochs? on.*", found["summary"]))
            print_row(
                name, found["hits_at_1"], found["f1"], found["calibration"], f"{found['gigabytes']:.1f}", training
            )


if __name__ == "__main__":
    main(sys.argv[1:] or ["epoch", *RUNS])
