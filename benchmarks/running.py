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


def graph_file(task: Path, side: int) -> Path:
    return next(task.glob(f"kg{side}.*"))


def measure(
    task: Path,
    options: Sequence[str] = (),
    *,
    seeds: Path | None = None,
    graphs: Sequence[Path] = (),
    settings: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """The task's scores, the whole process's seconds and gigabytes, and its summary."""
    graphs = graphs or [graph_file(task, 1), graph_file(task, 2)]
    images = ["--images", task / "images"] if (task / "images").exists() else ["--without", "image"]
    seeded = ["--seeds", seeds] if seeds else []
    with tempfile.TemporaryDirectory() as folder:
        run, config, log = (Path(folder, name) for name in ("run", "settings.toml", "log"))
        config.write_text("".join(f"{name} = {json.dumps(value)}\n" for name, value in (settings or {}).items()))
        command = [KGALIGN, "align", *graphs, "--run", run, "--config", config, *images, *seeded, *options]
        start = time.perf_counter()
        with log.open("w") as errors:
            _, status, usage = os.wait4(subprocess.Popen(command, stderr=errors).pid, 0)
        seconds = time.perf_counter() - start
        if status:
            sys.exit(log.read_text())
        return {
            **json.loads(subprocess.check_output([sys.executable, SHARED / "score", task, run, *seeded])),
            "seconds": seconds,
            "gigabytes": usage.ru_maxrss / 2**20,
            "summary": log.read_text(),
        }


def print_row(*cells: object) -> None:
    """One line of a Markdown table."""
    print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def print_header(*cells: str) -> None:
    print_row(*cells)
    print_row(*["---"] * len(cells))
