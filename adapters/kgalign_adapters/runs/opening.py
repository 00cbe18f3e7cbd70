"""Reading a run folder, with no torch and none of the input files."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from kgalign.alignment import Alignment
from kgalign.clusters.result import Clustering, Result
from kgalign.errors import InputError
from kgalign.known import IriPair, locate
from kgalign.numerics.rows import among
from kgalign_adapters import run_layout
from kgalign_adapters.runs.arrays import graph_from
from kgalign_adapters.runs.decisions import Decision, Verdicts, decided, oriented, read_decisions
from kgalign_adapters.runs.folder import RunFolder
from kgalign_adapters.runs.learned import read_learned, rescored
from kgalign_adapters.runs.manifest import described, settings_from
from kgalign_adapters.runs.result_arrays import alignment_from, clustering_from, under


def open_run(folder: str | Path) -> Result:
    """The `Alignment` or `Clustering` in a run folder, with the review's decisions applied.

    >>> open_run("countries")
    <Alignment of ...kg1.ttl and ...kg2.ttl: ... links>

    Raises:
        InputError: The folder holds no finished run, a damaged one, or one from a newer release.
    """
    return read_run(folder).whole()


def read_run(folder: str | Path) -> "AnyRun":
    """The run in a folder, of whichever kind it is."""
    return ClusterRun(folder) if RunFolder(folder).has_clusters else Run(folder)


class Run(RunFolder):
    """A finished run on two graphs. Its parts are read when they are first needed."""

    @cached_property
    def proposed(self) -> Alignment:
        """The alignment before review. To open quickly it has no weights, and its embeddings stay on disk."""
        if self.has_clusters:
            raise InputError(f"The run in {self.folder} gives clusters. This is only for a run on two graphs.")
        stored = [self._arrays(name) for name in run_layout.GRAPHS]
        arrays, embeddings = self._arrays(run_layout.ARRAYS), self._embeddings()
        with self._reading(run_layout.MANIFEST):
            graphs = list(map(described, map(graph_from, stored), self.manifest["inputs"]))
            return alignment_from(arrays, self.manifest, graphs, settings_from(self.manifest["settings"]), embeddings)

    def decisions(self) -> list[Decision]:
        """As they are on disk now, oldest first."""
        return oriented(read_decisions(self.folder), *self.proposed.graphs)

    def accepted(self) -> set[IriPair]:
        """The pairs that a reviewer's decision makes links."""
        return Verdicts.of(self.decisions()).accepted

    def scored(self) -> Alignment:
        """`proposed`, with the confidences that were learned from a review's answers, if any were."""
        return rescored(self.proposed, read_learned(self.folder, self.manifest))

    def as_start(self) -> Alignment:
        """`scored`, for a later run to start from. It forgets its decisions, which may have been revoked."""
        scored = self.scored()
        located = locate(*scored.graphs, self.manifest.get("decided", []))[0]
        decided_then = np.array(sorted(located), np.int64).reshape(-1, 2)
        seeds, forbidden = (pairs[~among(pairs, decided_then)] for pairs in (scored.seeds, scored.forbidden))
        return replace(scored, seeds=seeds, forbidden=forbidden)

    def reviewed(self) -> Alignment:
        """`scored` with the decisions applied."""
        return decided(self.scored(), self.decisions())

    def whole(self) -> Alignment:
        """`reviewed`, with the model's weights and the embeddings in memory."""
        alignment, embeddings = self.reviewed(), np.array(self._embeddings(checked=True), np.float32)
        return replace(alignment, embeddings=embeddings, weights=self._arrays(run_layout.WEIGHTS))


class ClusterRun(RunFolder):
    """A finished run that gives clusters, with the methods of `Run`."""

    @cached_property
    def proposed(self) -> Clustering:
        stored, arrays, embeddings = (
            self._arrays(run_layout.ALL_GRAPHS),
            self._arrays(run_layout.ARRAYS),
            self._embeddings(),
        )
        with self._reading(run_layout.MANIFEST):
            inputs = enumerate(self.manifest["inputs"])
            graphs = [described(graph_from(under(number, stored)), entries) for number, entries in inputs]
            return clustering_from(arrays, self.manifest, graphs, embeddings)

    def decisions(self) -> list[Decision]:
        return oriented(read_decisions(self.folder))

    def accepted(self) -> set[IriPair]:
        """Either way round, as a link may be."""
        accepted = Verdicts.of(self.decisions(), one_to_one=False).accepted
        return accepted | {(second, first) for first, second in accepted}

    def as_start(self) -> Clustering:
        proposed = self.proposed
        decided_then = proposed.numbering.pairs(self.manifest.get("decided", []))
        seeds, forbidden = (pairs[~among(pairs, decided_then)] for pairs in (proposed.seeds, proposed.forbidden))
        return replace(proposed, seeds=seeds, forbidden=forbidden)

    def reviewed(self) -> Clustering:
        return decided(self.proposed, self.decisions())

    def whole(self) -> Clustering:
        clustering, weights = self.reviewed(), self._arrays(run_layout.WEIGHTS)
        self._embeddings(checked=True)
        alignments = {
            ends: replace(each, embeddings=np.array(each.embeddings, np.float32), weights=under(number, weights))
            for number, (ends, each) in enumerate(clustering.alignments.items())
        }
        return replace(clustering, alignments=alignments)


AnyRun = Run | ClusterRun
