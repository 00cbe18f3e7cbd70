"""The confidences that were learned from a review's answers. They lie beside the run's own, which stay as they are."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from kgalign.alignment import Alignment, Candidates
from kgalign.errors import InputError
from kgalign.figures import counted
from kgalign.review.answers import Answers
from kgalign_adapters import run_layout
from kgalign_adapters.atomic import replacing


class Learned(NamedTuple):
    """A new `confidence` for each of the run's candidates, and the `answers` that it was learned from."""

    confidence: NDArray[np.float64]
    answers: Answers


def read_learned(folder: Path, manifest: Mapping[str, Any]) -> Learned | None:
    """What was learned for the run that `manifest` describes, if anything was."""
    path = folder / run_layout.LEARNED
    try:
        arrays = load_file(path)
        if arrays["run"].item() != manifest["crc32"][run_layout.ARRAYS]:
            return None
        return Learned(arrays["confidence"], Answers(arrays["accepted"], arrays["rejected"]))
    except FileNotFoundError:
        return None
    except (SafetensorError, KeyError) as error:
        raise InputError(f"{path} is damaged. Delete it, and learn from the answers again.") from error


def write_learned(folder: Path, manifest: Mapping[str, Any], learned: Learned | None) -> None:
    """With None, the run's own confidences count again."""
    if learned is None:
        (folder / run_layout.LEARNED).unlink(missing_ok=True)
        return
    run = np.array([manifest["crc32"][run_layout.ARRAYS]])
    with replacing(folder / run_layout.LEARNED) as draft:
        draft.write_bytes(save({"run": run, "confidence": learned.confidence, **learned.answers._asdict()}))


def rescored(proposed: Alignment, learned: Learned | None) -> Alignment:
    """`proposed` with the learned confidences, and each entity's candidates in their new order."""
    if learned is None:
        return proposed
    candidates = proposed.candidates
    order = np.lexsort([-learned.confidence, candidates.pairs[:, 0]])
    features = {name: values[order] for name, values in candidates.features.items()}
    basis = (
        f"The run's confidences were corrected by learning from {counted(learned.answers.total, 'decision')}. "
        "They are estimates, and only an audit measures them."
    )
    return replace(
        proposed, candidates=Candidates(candidates.pairs[order], learned.confidence[order], features), basis=basis
    )
