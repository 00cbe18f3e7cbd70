"""Runs for the pages' tests, beside the one in runs/samples.py."""

import time
from dataclasses import replace

import numpy as np

from kgalign.alignment import Alignment, Candidates, no_pairs
from kgalign.settings import Settings
from kgalign_adapters.runs import save_run
from kgalign_adapters.runs.decisions import read_decisions
from runs.samples import A, B, graph


def alignment_of(left_turtle, right_turtle, candidates, **features):
    """`candidates` are (left, right, confidence) by local name, and each feature has a value for each."""
    left, right = graph(left_turtle, A), graph(right_turtle, B)
    pairs = np.array([(left.index[A + first], right.index[B + second]) for first, second, _ in candidates])
    confidence = np.array([each[2] for each in candidates])
    order = np.lexsort([-confidence, pairs[:, 0]])
    nothing = np.empty((len(left) + len(right), 0), np.float32)
    return Alignment(
        left=left,
        right=right,
        settings=Settings(threshold=0.75),
        candidates=Candidates(
            pairs[order], confidence[order], {name: np.float32(values)[order] for name, values in features.items()}
        ),
        **dict.fromkeys(("seeds", "anchors", "forbidden", "doubted"), no_pairs()),
        duplicates=(no_pairs(), no_pairs()),
        modalities=(),
        embeddings=nothing,
        modality_weights=nothing,
        weights={},
    )


def items(count, confidence):
    """`l0` and `r0`, `l1` and `r1`, and so on. The even pairs are alike, and the odd ones are not."""
    left, right = (" ".join(f':{side}{n} label "Item {n}" .' for n in range(count)) for side in "lr")
    candidates = [(f"l{n}", f"r{n}", confidence) for n in range(count)]
    return alignment_of(left, right, candidates, likeness=[1 - n % 2 for n in range(count)])


def library(people=20, books=10):
    """Every pair is a link, but the books were linked to the people whom they are named after."""
    left = [f':l{n} a :{"Person" if n < people else "Book"} ; label "Name {n}" .' for n in range(people + books)]
    right = [f':r{n} a :Person ; label "Name {n}" .' for n in range(people + books)]
    return alignment_of(" ".join(left), " ".join(right), [(f"l{n}", f"r{n}", 0.9) for n in range(people + books)])


def catalogue():
    """A named work, and the unnamed event that made it, which is the more doubtful."""
    turtle = """
        :work a :Work ; label "König Stephan" ; :opus "Op. 117" .
        :0d6348ac-db4a-4c39-bdb3 a :Creation ; :R8_consists_of :work .
    """
    event = "0d6348ac-db4a-4c39-bdb3"
    return alignment_of(turtle, turtle, [("work", "work", 0.9), (event, event, 0.5)])


def without_candidates(alignment):
    return replace(alignment, candidates=Candidates(no_pairs(), np.empty(0), {}))


def saved(alignment, tmp_path):
    save_run(alignment, tmp_path / "saved")
    return tmp_path / "saved"


def log(folder):
    """The decisions, by local names."""
    return [(each.left.removeprefix(A), each.right.removeprefix(B), each.verdict) for each in read_decisions(folder)]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()
