"""`merge`: the merged graph of a run."""

from collections.abc import Sequence
from pathlib import Path

from kgalign.clusters.result import Result
from kgalign.progress import Progress, silent
from kgalign_adapters.runs.opening import read_run
from kgalign_adapters.write.merged.graph import Merged, write_merged


def merge(
    run: Result | str | Path,
    path: str | Path,
    *,
    prefer: str | Sequence[str] = (),
    threshold: float | None = None,
    conflicts_to: str | Path | None = None,
    progress: Progress = silent,
) -> Merged:
    """Write every triple of a run's inputs to one file, with the members of each cluster under one IRI.

    >>> merged = merge("countries", "merged.trig", prefer="kg2")
    >>> merged.clusters > 200
    True

    Args:
        run: A run folder, whose review is applied, or the result itself.
        path: A .nt, .ttl, .nq or .trig file, or `-` for N-Triples on standard output. N-Quads and TriG have a named
            graph for each input.
        prefer: Whose IRIs are kept, if not the first graph's: `kg2`, an input's file name, or the start of IRIs.
            Several are tried in order.
        threshold: The confidence that a link needs, if not the run's own.
        conflicts_to: A .tsv file for the values on which members disagree.

    Raises:
        InputError: An input has changed since the run or was not a file, or a target is an input.
    """
    result = read_run(run).reviewed() if isinstance(run, str | Path) else run
    preferred = [prefer] if isinstance(prefer, str) else prefer
    return write_merged(
        result, path, prefer=preferred, threshold=threshold, conflicts_to=conflicts_to, progress=progress
    )
