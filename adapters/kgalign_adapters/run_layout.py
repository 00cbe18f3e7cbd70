"""The names in a run folder."""

import time
from itertools import count
from pathlib import Path

LINKS_FORMAT, CLUSTERS_FORMAT = 1, 2
"""A run has the oldest format that can hold it, so that older releases open what they can, and misread nothing."""
FORMAT = CLUSTERS_FORMAT
"""The newest. Every release opens every earlier format."""

MANIFEST = "run.json"
LINKS = "sameas.nt"
CLUSTERS = "clusters.tsv"
CANDIDATES = "candidates.tsv"
DOUBTED = "doubted-seeds.tsv"
DUPLICATES = "duplicates.tsv"
BAD_LINES = "bad-lines.tsv"
CHANGES = "changes.tsv"
REPORT = "report.html"
GRAPHS = ("left.safetensors", "right.safetensors")
ALL_GRAPHS = "graphs.safetensors"
ARRAYS = "alignment.safetensors"
EMBEDDINGS = "embeddings.npy"
WEIGHTS = "weights.safetensors"
THUMBNAILS = "thumbnails.zip"
DECISIONS = "decisions.tsv"
LEARNED = "learned.safetensors"
JOURNAL = "review.json"
UNFINISHED = ".unfinished"

RESULTS = (
    *(LINKS, CLUSTERS, CANDIDATES, DOUBTED, DUPLICATES, BAD_LINES, CHANGES, REPORT, LEARNED, JOURNAL),
    *(*GRAPHS, ALL_GRAPHS, ARRAYS, EMBEDDINGS, WEIGHTS, THUMBNAILS, MANIFEST),
)
"""What a new run replaces, in the order in which it is put in place. Decisions are never replaced."""

DEFAULT_PARENT = Path("kgalign-runs")


def new_folder(parent: Path = DEFAULT_PARENT) -> Path:
    """Make a folder named after the present time, in a `parent` that git ignores."""
    parent.mkdir(exist_ok=True)
    if not (parent / ".gitignore").exists():
        (parent / ".gitignore").write_text("*\n", "utf-8")
    now, number = time.strftime("%Y%m%d-%H%M%S"), count(2)
    folder = parent / now
    while True:
        try:
            folder.mkdir()
        except FileExistsError:
            folder = parent / f"{now}-{next(number)}"
        else:
            return folder
