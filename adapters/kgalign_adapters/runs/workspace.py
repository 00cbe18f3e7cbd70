"""A run in progress: who may write to its folder, and what it keeps so as to carry on after an interruption."""

import hashlib
import json
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from filelock import FileLock, Timeout

from kgalign.checkpoints import State
from kgalign.errors import InputError
from kgalign_adapters import run_layout
from kgalign_adapters.atomic import replacing
from kgalign_adapters.runs.folder import RunFolder
from kgalign_adapters.runs.saving import refuse_to_overwrite

Request = Mapping[str, str]
"""Everything that a run's result depends on, as text or digests, by what a message would call it."""

_REQUEST = "request.json"
_LOCK = ".lock"
_CHECKPOINT = ".checkpoint"
_WORK_PER_SAVE = 50
"""A checkpoint is due after this many times the time that the last one took, so that saving costs about 2%."""


def check_folder(folder: Path, *, overwrite: bool) -> None:
    """Refuse at once what can be refused without reading the graphs."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"The run folder {folder} is a file.")
    if not overwrite and not (folder / run_layout.MANIFEST).exists() and not (folder / run_layout.UNFINISHED).exists():
        refuse_to_overwrite(folder, "add --overwrite")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other commands that write from `folder`. The system lifts the lock of a process that is killed."""
    try:
        with FileLock(folder / _LOCK, blocking=False):
            try:
                yield
            finally:
                with suppress(OSError):
                    (folder / _LOCK).unlink()
    except Timeout:
        raise InputError(f"Another kgalign align or review is working in {folder}. Let it end, or stop it.") from None


@contextmanager
def workspace(wanted: Path | None) -> Iterator["Workspace"]:
    """The folder `wanted`, or a new one, for this process alone. A failure leaves only what is worth resuming."""
    place = wanted or run_layout.DEFAULT_PARENT
    made = [path for path in (place, *place.parents) if not path.exists()]
    space = Workspace(wanted or run_layout.new_folder())
    space.folder.mkdir(parents=True, exist_ok=True)
    try:
        with locked(space.folder):
            try:
                yield space
            finally:
                if not space.resumable:
                    space.finish()
    finally:
        with suppress(OSError):  # the first folder that is not empty ends the tidying
            if not wanted:
                space.folder.rmdir()
                if made and len(list(place.iterdir())) == 1:
                    (place / ".gitignore").unlink()
            for path in made:
                path.rmdir()


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder, self.unfinished = folder, folder / run_layout.UNFINISHED

    @property
    def resumable(self) -> bool:
        return any(self.unfinished.glob(f"*{_CHECKPOINT}"))

    def begin(self, request: Request, *, overwrite: bool) -> bool:
        """Get ready for `request`, and tell whether its alignment is still to be made."""
        started = self._started()
        if started == request:
            return True
        if not overwrite and (self.folder / run_layout.MANIFEST).exists():
            self._refuse_changes("a run", RunFolder(self.folder).manifest.get("request"), request)
            return False
        if not overwrite and self.resumable:
            self._refuse_changes("an unfinished run", started, request)
        self.finish()
        self.unfinished.mkdir()
        with replacing(self.unfinished / _REQUEST) as draft:
            draft.write_text(json.dumps(request, indent=1), "utf-8")
        return True

    def finish(self) -> None:
        shutil.rmtree(self.unfinished, ignore_errors=True)

    def _started(self) -> Request | None:
        try:
            return dict(json.loads((self.unfinished / _REQUEST).read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return None

    def _refuse_changes(self, what: str, before: Request | None, now: Request) -> None:
        if before == now:
            return
        changed = [name for name in now if before and before.get(name) != now[name]]
        since = f", and these have changed since: {', '.join(changed)}" if changed else ""
        raise InputError(
            f"{self.folder} already holds {what}{since}. Choose another --run, or add --overwrite to replace it."
        )


class DiskCheckpoints:
    """One file for each stage.

    Args:
        context: What else a state depends on, which is known only once training starts.
    """

    def __init__(self, folder: Path, context: Callable[[], bytes] = bytes) -> None:
        self.folder, self.context = folder, context
        self.resumed: list[str] = []
        self._due = 0.0

    def load(self, stage: str) -> State | None:
        """A damaged checkpoint counts as none."""
        try:
            with self._path(stage).open("rb") as file, np.load(file) as stored:
                state = dict(stored)
        except (OSError, EOFError, ValueError, BadZipFile):
            return None
        self.resumed.append(stage)
        return state

    def offer(self, stage: str, state: Callable[[], State]) -> None:
        if (start := time.monotonic()) < self._due:
            return
        with replacing(self._path(stage)) as draft, draft.open("wb") as file:
            np.savez(file, allow_pickle=False, **state())  # it streams, and checksums each array
        self._due = start + _WORK_PER_SAVE * (time.monotonic() - start)

    def _path(self, stage: str) -> Path:
        return self.folder / (hashlib.sha256(self.context() + stage.encode()).hexdigest()[:16] + _CHECKPOINT)
