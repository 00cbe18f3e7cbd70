"""Keeping the report and the file from `align -o` up to date during a review, without holding up its answers."""

import threading
from functools import partial

from kgalign.errors import InputError
from kgalign_adapters.pages.reports import reporter_for
from kgalign_adapters.runs import AnyRun
from kgalign_adapters.runs.output import output_warnings, refresh_output

_HEAD_START = 0.1
"""The seconds that the page after an answer gets, before the work begins. It is then done while that page is read."""


class Refresher:
    """Writes them in the background soon after each `request`, and a last time on `close`.

    Attributes:
        errors: What failed in the last attempt.
        warnings: What it had to leave alone.
    """

    def __init__(self, run: AnyRun) -> None:
        self.run, self.reporter = run, reporter_for(run)
        self.errors: list[str] = []
        self.warnings = output_warnings(run)
        self._wanted, self._closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def request(self) -> None:
        self._wanted.set()

    def close(self) -> None:
        self._closing.set()
        self._wanted.set()
        self._thread.join()
        self._refresh()

    def _work(self) -> None:
        while not self._closing.is_set():
            self._wanted.wait()
            if not self._closing.wait(_HEAD_START):
                self._wanted.clear()
                self._refresh()

    def _refresh(self) -> None:
        errors = []
        for write in (partial(refresh_output, self.run), self.reporter.write):
            try:
                write()
            except (InputError, OSError) as error:
                errors.append(f"A file could not be brought up to date with the decisions: {error}")
        self.errors, self.warnings = errors, output_warnings(self.run)
