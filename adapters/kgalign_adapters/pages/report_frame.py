"""What every report.html has. Its lists have fixed lengths and its texts are clipped, so its size is bounded."""

import shlex
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from datetime import datetime
from typing import Any

from kgalign.figures import counted
from kgalign.settings import Settings
from kgalign_adapters import run_layout
from kgalign_adapters.atomic import replacing
from kgalign_adapters.pages.rendering import render
from kgalign_adapters.runs import AnyRun
from kgalign_adapters.runs.manifest import graph_counts
from kgalign_adapters.runs.status import Status
from kgalign_adapters.runs.thumbnails import Thumbnails

PER_SAMPLE = 4
"""The cards under one heading: two rows of two."""


def write_page(run: AnyRun, template: str, **values: Any) -> None:
    with closing(Thumbnails(run.folder / run_layout.THUMBNAILS, run.proposed.graphs)) as thumbnails:
        page = render(template, thumbnails, **values)
    with replacing(run.folder / run_layout.REPORT) as draft:
        draft.write_bytes(page)


def frame_of(run: AnyRun) -> dict[str, Any]:
    """The values for report_frame.html that no answer changes."""
    return {
        "name": run.folder.resolve().name,
        "folder": shlex.quote(f"./{run.folder.resolve().name}"),
        "date": _date(run),
        "options": _options(run),
        "manifest": run.manifest,
        "graphs": run.proposed.graphs,
        "counts": [graph_counts(graph) for graph in run.proposed.graphs],
    }


def warnings_of(status: Status, own: Sequence[str] = ()) -> list[str]:
    """All that the review, the run and its inputs gave cause to say, with one kind of report's `own` warnings."""
    reviewed, warnings = status.standing.reviewed, status.warnings()
    if doubted := len(reviewed.doubted):
        warnings.append(f"The evidence is against {counted(doubted, 'seed')}, listed in {run_layout.DOUBTED}.")
    warnings += [*own, *status.run.manifest.get("warnings", [])]
    warnings += [f"{graph.source}: {note}" for graph in reviewed.graphs for note in graph.notes]
    return list(dict.fromkeys([*warnings, *reviewed.notes]))


def _date(run: AnyRun) -> str:
    """A run that was saved from Python has no date of its own."""
    saved = datetime.fromtimestamp((run.folder / run_layout.ARRAYS).stat().st_mtime).astimezone()
    return str(run.manifest.get("date") or saved.strftime("%Y-%m-%d %H:%M %Z"))


def _options(run: AnyRun) -> dict[str, str]:
    """The threshold, and whatever else is not as by default."""
    defaults, settings = asdict(Settings()), asdict(run.proposed.settings)
    changed = {name: value for name, value in settings.items() if name == "threshold" or value != defaults[name]}
    texts = {
        name: ", ".join(value) if isinstance(value, list | tuple) else str(value) for name, value in changed.items()
    }
    texts |= run.manifest.get("options", {})
    texts.pop("download", None)  # it follows from `without`
    return {name.replace("_", " "): text for name, text in texts.items() if text}
