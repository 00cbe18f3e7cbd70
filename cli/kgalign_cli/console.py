"""What the terminal shows. Messages and progress go to standard error, results to standard output."""

import json
import logging
import sys
import time
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from kgalign.figures import counted as counted
from kgalign.figures import duration as duration
from kgalign.progress import Progress

if TYPE_CHECKING:
    from rich.console import Console

T = TypeVar("T")
_SECONDS_BETWEEN_LINES = 10
"""Often enough to show that a run is alive, and seldom enough to keep a log short."""


def say(text: str = "", *, style: str = "") -> None:
    """One line on standard error. Whatever it holds is shown as text, never as markup or escape codes."""
    _line(text, style, stderr=True)


def show(text: str = "", *, style: str = "") -> None:
    """As `say`, on standard output."""
    _line(text, style, stderr=False)


def show_json(value: object) -> None:
    print(json.dumps(value, indent=1))


class _Saying(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), style="yellow" if record.levelno >= logging.WARNING else "")


def say_what_jobs_log() -> None:
    """Their messages go to the terminal, and nowhere else. The rest of the log repeats what summaries tell."""
    log = logging.getLogger("kgalign_adapters.jobs")
    log.handlers, log.propagate = [_Saying()], False
    log.setLevel(logging.INFO)


@contextmanager
def progress_display() -> Iterator[Progress]:
    """Bars with the time left on a terminal; elsewhere a line now and then."""
    if not sys.stderr.isatty():
        yield _lines
        return

    from rich import progress as rich

    from kgalign_adapters.messages import printable

    bars = rich.Progress(
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.MofNCompleteColumn(),
        rich.TimeElapsedColumn(),
        rich.TimeRemainingColumn(),
        console=_console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )

    def progress(steps: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
        task = bars.add_task(printable(label), total=_total(steps, total))
        try:
            for step in steps:
                yield step
                bars.advance(task)
        finally:
            bars.remove_task(task)

    with bars:
        yield progress


def _lines(steps: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    total, start = _total(steps, total), time.monotonic()
    due = start + _SECONDS_BETWEEN_LINES
    say(f"{label} ...")
    for done, step in enumerate(steps, 1):
        yield step
        if (now := time.monotonic()) >= due and done != total:
            rest = f" of {total:,}, {duration((now - start) * max(total - done, 0) / done)} left" if total else ""
            say(f"{label}: {done:,}{rest}")
            due = now + _SECONDS_BETWEEN_LINES


def _total(steps: Iterable[T], total: int | None) -> int | None:
    return len(steps) if isinstance(steps, Sized) else total


def _console(*, stderr: bool) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def _line(text: str, style: str, *, stderr: bool) -> None:
    from kgalign_adapters.messages import printable

    console = _console(stderr=stderr)
    encodable = printable(text).encode(console.encoding, "backslashreplace").decode(console.encoding)
    console.print(encodable, style=style or None, soft_wrap=True)
