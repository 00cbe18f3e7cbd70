"""What every finished run has, whether it holds links or clusters: a manifest and checked files."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from kgalign.errors import InputError
from kgalign.graph import Floats
from kgalign_adapters import run_layout
from kgalign_adapters.runs.saving import crc32

_KINDS: dict[str, type] = {
    **dict.fromkeys(("settings", "seconds", "crc32"), dict),
    **dict.fromkeys(("inputs", "modalities", "notes"), list),
}


class RunFolder:
    """A run's manifest, and the means to read its other files with a clear message if one is damaged."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        if not (self.folder / run_layout.MANIFEST).is_file():
            raise InputError(self._why_no_run())
        with self._reading(run_layout.MANIFEST) as path:
            self.manifest: dict[str, Any] = json.loads(path.read_bytes(), object_hook=partial(_Entries, self.folder))
            if self.manifest["format"] > run_layout.FORMAT:
                raise InputError(
                    f"{self.folder} is in format {self.manifest['format']}, from a newer kgalign. "
                    f"This one reads up to format {run_layout.FORMAT}; upgrade it to open the run."
                )
            own = ("alignments",) if self.has_clusters else ("features", "correspondences")
            for key, kind in (_KINDS | dict.fromkeys(own, list)).items():
                if not isinstance(self.manifest[key], kind):
                    raise ValueError(f"its entry {key!r} is of the wrong kind")

    @property
    def has_clusters(self) -> bool:
        return bool(self.manifest["format"] == run_layout.CLUSTERS_FORMAT)

    def _embeddings(self, *, checked: bool = False) -> Floats:
        """They stay on disk."""
        with self._reading(run_layout.EMBEDDINGS) as path:
            if checked:
                self._verify(path)
            embeddings: Floats = np.load(path, mmap_mode="r", allow_pickle=False)
        return embeddings

    def _arrays(self, name: str) -> dict[str, Any]:
        with self._reading(name) as path:
            self._verify(path)
            return load_file(path)

    def _verify(self, path: Path) -> None:
        if crc32(path) != self.manifest["crc32"].get(path.name):
            raise ValueError(f"its checksum is not the one in {run_layout.MANIFEST}")

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        try:
            yield self.folder / name
        except (FileNotFoundError, EOFError, ValueError, LookupError, TypeError, SafetensorError) as error:
            cause = {FileNotFoundError: "it is missing", KeyError: f"it lacks {error}"}.get(type(error), error)
            raise _damaged(self.folder, name, cause) from error

    def _why_no_run(self) -> str:
        if (self.folder / run_layout.UNFINISHED).is_dir():
            return f"The run in {self.folder} is not finished. The same command carries it on."
        if self.folder.exists():
            return f"{self.folder} is not a run folder: it has no {run_layout.MANIFEST}."
        return f"The run folder {self.folder} does not exist."


class _Entries(dict[str, Any]):
    """An object of the manifest. Whoever asks it for a key that it lacks gets a message for the user."""

    def __init__(self, folder: Path, entries: dict[str, Any]) -> None:
        super().__init__(entries)
        self._folder = folder

    def __missing__(self, key: str) -> NoReturn:
        raise _damaged(self._folder, run_layout.MANIFEST, f"it lacks {key!r}")


def _damaged(folder: Path, name: str, cause: object) -> InputError:
    return InputError(f"The run in {folder} is damaged. Cannot read {name}: {cause}.")
