"""Runs `kgalign align` on a task as a user would, and scores it. The tasks are described in docs/accuracy.md."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

SHARED = Path(os.environ.get("KGALIGN_SHARED", Path(__file__).resolve().parents[2] / "shared"))
TASKS = SHARED / "tasks"
KGALIGN = str(Path(sys.executable).with_name("kgalign"))
STAGES = ("reading", "features", "training", "matching", "the rest")


def graph_file(task: Path, side: int) -> Path:
    return next(task.glob(f"kg{side}.*"))


def kgalign(*arguments: object) -> dict[str, Any]:
    """Runs a command, and gives the whole process's seconds and gigabytes, and its summary."""
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen([KGALIGN, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        log.seek(0)
        if status:
            sys.exit(log.read())
        return {"seconds": seconds, "gigabytes": usage.ru_maxrss / 2**20, "summary": log.read()}


def measure(
    task: Path,
    options: Sequence[str] = (),
    *,
    seeds: Path | None = None,
    graphs: Sequence[Path] = (),
    settings: dict[str, Any] | None = None,
    keep: Path | None = None,
) -> dict[str, Any]:
    """Aligns a task, and adds its scores and the seconds by stage. The run folder is `keep`, or is thrown away."""
    graphs = graphs or [graph_file(task, 1), graph_file(task, 2)]
    command = "dedupe" if len(graphs) == 1 else "align"
    images = ["--images", task / "images"] if (task / "images").exists() else ["--without", "image"]
    seeded = ["--seeds", seeds] if seeds else []
    with tempfile.TemporaryDirectory() as folder:
        run, config = keep or Path(folder, "run"), Path(folder, "settings.toml")
        config.write_text("".join(f"{name} = {json.dumps(value)}\n" for name, value in (settings or {}).items()))
        return {
            **kgalign(command, *graphs, "--run", run, "--config", config, *images, *seeded, *options),
            **json.loads(subprocess.check_output([sys.executable, SHARED / "score", task, run, *seeded])),
            "stages": json.loads((run / "run.json").read_bytes())["seconds"],
        }


def stages(found: dict[str, Any]) -> list[str]:
    """A run's seconds in each of `STAGES`. The rest is starting up and writing."""
    seconds = [found["stages"][stage] for stage in STAGES[:-1]]
    return [f"{each:.1f}" for each in (*seconds, found["seconds"] - sum(seconds))]


def print_row(*cells: object) -> None:
    """One line of a Markdown table."""
    print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def print_header(*cells: str) -> None:
    print_row(*cells)
    print_row(*["---"] * len(cells))
