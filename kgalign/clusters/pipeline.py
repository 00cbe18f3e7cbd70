"""A run for each pair of graphs, or of one graph against itself, and then clusters from all their candidates."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TypeVar

import numpy as np

from kgalign.checkpoints import Checkpoints, NoCheckpoints, State
from kgalign.clusters.earlier import alignments_before
from kgalign.clusters.given import given
from kgalign.clusters.joining import joined
from kgalign.clusters.numbering import GraphPair, Numbering, pair_name
from kgalign.clusters.result import Clustering, Result
from kgalign.errors import InputError
from kgalign.features.pretrained import models_kept
from kgalign.graph import Graph, Ints
from kgalign.known import IriPair
from kgalign.numerics.spreading import Spread
from kgalign.pipeline import align, align_within
from kgalign.progress import Progress, silent
from kgalign.resolve.agreement import agreement_keys, rules_for
from kgalign.settings import Settings

T = TypeVar("T")


def dedupe(
    graph: Graph,
    *,
    seeds: Iterable[IriPair] | None = None,
    forbidden: Iterable[IriPair] = (),
    previous: Result | None = None,
    settings: Settings | None = None,
    progress: Progress = silent,
    checkpoints: Checkpoints | None = None,
    map: Spread | None = None,
) -> Clustering:
    """Find the entities that one graph holds more than once. The options are those of `align`.

    The graph's own owl:sameAs are seeds. No cluster holds a pair that is forbidden or stated to be different.

    >>> for members in dedupe(load("markets.csv")).clusters():
    ...     print([member.iri for member in members])
    """
    numbering, settings = Numbering([graph]), settings or Settings()
    known, keys = given(numbering, seeds, forbidden, previous), agreement_keys([graph], settings.must_agree)
    alignment = align_within(
        graph,
        seeds=numbering.named(known.seeds),
        forbidden=numbering.named(known.forbidden),
        previous=alignments_before(previous, [graph]).get((0, 0)),
        settings=settings,
        progress=progress,
        checkpoints=checkpoints,
        map=map,
    )
    return joined(numbering, {(0, 0): alignment}, settings, known, keys)


@models_kept()
def align_all(
    graphs: Sequence[Graph],
    *,
    seeds: Iterable[IriPair] | None = None,
    forbidden: Iterable[IriPair] = (),
    previous: Result | None = None,
    settings: Settings | None = None,
    progress: Progress = silent,
    checkpoints: Checkpoints | None = None,
    map: Spread | None = None,
) -> Clustering:
    """Find the entities that three or more graphs share, as clusters. The options are those of `align`.

    A cluster has one member from a graph, unless they are duplicates or seeds join them. `previous` may be a run on
    fewer graphs.

    >>> graphs = [load("kg1.ttl"), load("kg2.ttl"), load("markets.csv")]
    >>> clustering = align_all(graphs, settings=Settings(without=("image",)))
    >>> max(map(len, clustering.clusters()))
    3
    """
    if len(graphs) < 3:
        raise InputError("align_all is for three or more graphs. Use align for two, and dedupe for one.")
    numbering, settings = Numbering(graphs), settings or Settings()
    known, keys = given(numbering, seeds, forbidden, previous), agreement_keys(graphs, settings.must_agree)
    earlier, alignments = alignments_before(previous, graphs), {}
    for ends in _graph_pairs(graphs):
        left, right = graphs[ends[0]], graphs[ends[1]]
        part = _Part(pair_name(ends), progress, checkpoints or NoCheckpoints())
        alignments[ends] = align(
            left,
            right,
            seeds=numbering.named(_unambiguous(_between(numbering, ends, known.seeds))),
            forbidden=numbering.named(_between(numbering, ends, known.forbidden)),
            previous=earlier.get(ends),
            settings=_for_pair(settings, (left, right), graphs),
            progress=part,
            checkpoints=part,
            map=map,
        )
    return joined(numbering, alignments, settings, known, keys)


def _graph_pairs(graphs: Sequence[Graph]) -> Iterator[GraphPair]:
    """Which graph of a pair is on the left follows from their content, so that the order given changes nothing."""
    return combinations(sorted(range(len(graphs)), key=lambda at: (graphs[at].nodes[:1], graphs[at].checksum)), 2)


def _for_pair(settings: Settings, pair: Sequence[Graph], graphs: Sequence[Graph]) -> Settings:
    """The more graphs, the fewer `min_steps` a pair gets, or time would grow with the square of their number."""
    min_steps = math.ceil(2 * settings.min_steps / (len(graphs) - 1))
    return replace(settings, min_steps=min_steps, must_agree=rules_for(pair, graphs, settings.must_agree))


def _between(numbering: Numbering, ends: GraphPair, pairs: Ints) -> Ints:
    """The pairs that join these two graphs, with the left graph's node first."""
    either_way = np.concatenate([pairs, pairs[:, ::-1]])
    return np.compress((numbering.graph_of[either_way] == ends).all(1), either_way, 0)


def _unambiguous(seeds: Ints) -> Ints:
    """Seeds that give an entity two partners in one graph are left to the clustering."""
    return np.compress((np.bincount(seeds.ravel())[seeds] == 1).all(1), seeds, 0)


@dataclass(frozen=True)
class _Part:
    """The progress and the checkpoints of one pair of graphs, under its name."""

    name: str
    progress: Progress
    checkpoints: Checkpoints

    def __call__(self, steps: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
        return self.progress(steps, f"{self.name}: {label}", total)

    def load(self, stage: str) -> State | None:
        return self.checkpoints.load(f"{self.name}: {stage}")

    def offer(self, stage: str, state: Callable[[], State]) -> None:
        self.checkpoints.offer(f"{self.name}: {stage}", state)
