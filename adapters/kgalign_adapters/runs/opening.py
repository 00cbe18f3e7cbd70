"""Reading a run folder, with no torch and none of the input files."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from kgalign.alignment import Alignment, Candidates, Correspondence
from kgalign.errors import InputError
from kgalign.graph import Graph
from kgalign.known import IriPair, locate
from kgalign.numerics.rows import among
from kgalign.settings import Settings
from kgalign_adapters.runs import layout
from kgalign_adapters.runs.arrays import graph_from
from kgalign_adapters.runs.decisions import Decision, Verdicts, decided, oriented, read_decisions
from kgalign_adapters.runs.learned import read_learned, rescored
from kgalign_adapters.runs.saving import crc32

_KINDS = {
    **dict.fromkeys(("settings", "seconds", "crc32"), dict),
    **dict.fromkeys(("inputs", "modalities", "notes", "features", "correspondences"), list),
}


def open_run(folder: str | Path) -> Alignment:
    """The alignment in a run folder, with the review's decisions applied.

    Raises:
        InputError: The folder holds no finished run, a damaged one, or one from a newer release.
    """
    return Run(folder).whole()


class Run:
    """A finished run. Its parts are read when they are first needed."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        if not (self.folder / layout.MANIFEST).is_file():
            raise InputError(self._why_no_run())
        with self._reading(layout.MANIFEST) as path:
            self.manifest: dict[str, Any] = json.loads(path.read_bytes(), object_hook=partial(_Entries, self.folder))
            if self.manifest["format"] > layout.FORMAT:
                raise InputError(
                    f"{self.folder} is in format {self.manifest['format']}, from a newer kgalign. "
                    f"This one reads up to format {layout.FORMAT}; upgrade it to open the run."
                )
            for key, kind in _KINDS.items():
                if not isinstance(self.manifest[key], kind):
                    raise ValueError(f"its entry {key!r} is of the wrong kind")

    @cached_property
    def proposed(self) -> Alignment:
        """The alignment before review. To open quickly it has no weights, and its embeddings stay on disk."""
        graphs = [self._arrays(name) for name in layout.GRAPHS]
        arrays = self._arrays(layout.ARRAYS)
        with self._reading(layout.EMBEDDINGS) as path:
            embeddings = np.load(path, mmap_mode="r", allow_pickle=False)
        with self._reading(layout.MANIFEST):
            manifest = self.manifest
            left, right = map(_described, map(graph_from, graphs), manifest["inputs"])
            features = {name: arrays[f"feature/{name}"] for name in manifest["features"]}
            return Alignment(
                left=left,
                right=right,
                settings=_settings(manifest["settings"]),
                candidates=Candidates(arrays["pairs"], arrays["confidence"], features),
                seeds=arrays["seeds"],
                anchors=arrays["anchors"],
                forbidden=arrays["forbidden"],
                doubted=arrays["doubted"],
                duplicates=(arrays["duplicates/left"], arrays["duplicates/right"]),
                modalities=manifest["modalities"],
                embeddings=embeddings,
                modality_weights=arrays["modality_weights"],
                weights={},
                correspondences=list(map(_correspondence, manifest["correspondences"])),
                basis=manifest["basis"],
                notes=manifest["notes"],
                seconds=manifest["seconds"],
                fitted={name.removeprefix("fitted/"): arrays[name] for name in arrays if name.startswith("fitted/")},
            )

    def decisions(self) -> list[Decision]:
        """As they are on disk now, oldest first."""
        return oriented(read_decisions(self.folder), self.proposed.left, self.proposed.right)

    def accepted(self) -> set[IriPair]:
        """The pairs that a reviewer's decision makes links."""
        return Verdicts.of(self.decisions()).accepted

    def scored(self) -> Alignment:
        """`proposed`, with the confidences that were learned from a review's answers, if any were."""
        return rescored(self.proposed, read_learned(self.folder, self.manifest))

    def as_start(self) -> Alignment:
        """`scored`, for a later run to start from. It forgets its decisions, which may have been revoked."""
        scored = self.scored()
        decided_then = np.array(sorted(locate(*scored.graphs, self.manifest.get("decided", []))[0]), np.int64).reshape(
            -1, 2
        )
        seeds, forbidden = (pairs[~among(pairs, decided_then)] for pairs in (scored.seeds, scored.forbidden))
        return replace(scored, seeds=seeds, forbidden=forbidden)

    def reviewed(self) -> Alignment:
        """`scored` with the decisions applied."""
        return decided(self.scored(), self.decisions())

    def whole(self) -> Alignment:
        """`reviewed`, with the model's weights and the embeddings in memory."""
        alignment = self.reviewed()
        with self._reading(layout.EMBEDDINGS) as path:
            self._verify(path)
        embeddings = np.array(alignment.embeddings, np.float32)
        return replace(alignment, embeddings=embeddings, weights=self._arrays(layout.WEIGHTS))

    def _arrays(self, name: str) -> dict[str, Any]:
        with self._reading(name) as path:
            self._verify(path)
            return load_file(path)

    def _verify(self, path: Path) -> None:
        if crc32(path) != self.manifest["crc32"].get(path.name):
            raise ValueError(f"its checksum is not the one in {layout.MANIFEST}")

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        try:
            yield self.folder / name
        except (FileNotFoundError, EOFError, ValueError, LookupError, TypeError, SafetensorError) as error:
            cause = {FileNotFoundError: "it is missing", KeyError: f"it lacks {error}"}.get(type(error), error)
            raise _damaged(self.folder, name, cause) from error

    def _why_no_run(self) -> str:
        if (self.folder / layout.UNFINISHED).is_dir():
            return f"The run in {self.folder} is not finished. The same align command carries it on."
        if self.folder.exists():
            return f"{self.folder} is not a run folder: it has no {layout.MANIFEST}."
        return f"The run folder {self.folder} does not exist."


class _Entries(dict[str, Any]):
    """An object of the manifest. Whoever asks it for a key that it lacks gets a message for the user."""

    def __init__(self, folder: Path, entries: dict[str, Any]) -> None:
        super().__init__(entries)
        self._folder = folder

    def __missing__(self, key: str) -> NoReturn:
        raise _damaged(self._folder, layout.MANIFEST, f"it lacks {key!r}")


def _damaged(folder: Path, name: str, cause: object) -> InputError:
    return InputError(f"The run in {folder} is damaged. Cannot read {name}: {cause}.")


def _described(graph: Graph, side: dict[str, Any]) -> Graph:
    """`graph` with what the manifest says of it. Where that lists no files, its source names them."""
    return replace(
        graph,
        source=side["source"],
        checksum=side["checksum"],
        notes=side["notes"],
        files=side.get("files", dict.fromkeys(side["source"].split(" + "), side["checksum"])),
        prefixes=side.get("prefixes", {}),
        row_base=side.get("row_base", ""),
        read_with=side.get("read_with", {}),
    )


def _settings(stored: dict[str, Any]) -> Settings:
    """Settings that have been retired since the run was made are passed over."""
    return Settings(**{field.name: stored[field.name] for field in fields(Settings) if field.name in stored})


def _correspondence(stored: dict[str, Any]) -> Correspondence:
    return Correspondence(
        tuple(stored["left"]), tuple(stored["right"]), stored["kind"], stored["agreement"], stored["support"]
    )
