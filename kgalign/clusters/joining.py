"""From the runs on pairs of graphs to clusters."""

import re
import time
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from kgalign.alignment import Alignment, no_pairs
from kgalign.clusters.given import Given
from kgalign.clusters.numbering import GraphPair, Numbering, pair_name
from kgalign.clusters.result import Clustering
from kgalign.figures import counted
from kgalign.graph import Ints
from kgalign.known import described, locate, resolve
from kgalign.numerics.rows import among, distinct_rows, first_rows, pair_codes
from kgalign.resolve.clustering import Rules, cluster
from kgalign.settings import Settings

Alignments = Mapping[GraphPair, Alignment]


def joined(
    numbering: Numbering, alignments: Alignments, settings: Settings, given: Given, keys: Sequence[Ints]
) -> Clustering:
    """Cluster the candidates of all the alignments. `keys` are the values on which members must agree."""
    start, (seeds, forbidden, notes) = time.perf_counter(), given
    doubted = _gathered(numbering, {ends: each.doubted for ends, each in alignments.items()})
    kept = _gathered(numbering, {ends: np.r_[each.seeds, each.anchors] for ends, each in alignments.items()})
    stated, mentions = _identities_within(numbering), _mentions(numbering, alignments)
    rules = Rules(
        together=_distinct(seeds[~among(seeds, doubted)], kept, stated, mentions),
        apart=_distinct(forbidden, numbering.different),
        sources=_sources(numbering, mentions[:, 1]),
        duplicates=_duplicates(numbering, alignments),
        keys=keys,
    )
    pairs, confidence = candidates_of(numbering, alignments)
    partition = cluster(len(numbering), pairs, confidence, rules, settings.threshold)
    seconds: dict[str, float] = {}
    for stage, spent in (item for each in alignments.values() for item in each.seconds.items()):
        seconds[stage] = seconds.get(stage, 0) + spent
    return Clustering(
        numbering=numbering,
        settings=settings,
        alignments=alignments,
        pairs=pairs,
        confidence=confidence,
        rules=rules,
        partition=partition,
        seeds=seeds,
        forbidden=forbidden,
        doubted=doubted,
        notes=[*notes, *_notes(numbering, alignments)],
        seconds=seconds | {"clustering": time.perf_counter() - start},
    )


def candidates_of(numbering: Numbering, alignments: Alignments) -> tuple[Ints, NDArray[np.float64]]:
    """Each candidate pair once, the best first."""
    pairs = np.concatenate([numbering.across(ends, each.candidates.pairs) for ends, each in alignments.items()])
    confidence = np.concatenate([each.candidates.confidence for each in alignments.values()])
    order = np.argsort(-confidence, kind="stable")
    pairs = np.sort(pairs[order], 1)
    distinct = first_rows(pair_codes(pairs))
    return pairs[distinct], confidence[order[distinct]]


def _gathered(numbering: Numbering, tables: Mapping[GraphPair, Ints]) -> Ints:
    return _distinct(*(numbering.across(ends, pairs) for ends, pairs in tables.items()))


def _distinct(*tables: Ints) -> Ints:
    return distinct_rows(np.sort(np.concatenate([no_pairs(), *tables]), 1))


def _duplicates(numbering: Numbering, alignments: Alignments) -> Ints:
    sides = (side for ends, each in alignments.items() for side in zip(ends, each.duplicates, strict=True))
    return _distinct(*(pairs + numbering.starts[graph] for graph, pairs in sides))


def _identities_within(numbering: Numbering) -> Ints:
    """The identity links that one of several graphs states between its own entities, which no pair of graphs sees."""
    tables = {}
    for number, graph in enumerate(numbering.graphs if len(numbering.graphs) > 1 else ()):
        pairs = np.array(list(locate(graph, graph, graph.same_as)[0]), np.int64).reshape(-1, 2)
        tables[number, number] = pairs[graph.linkable[pairs].all(1)]
    return _gathered(numbering, tables)


def _mentions(numbering: Numbering, alignments: Alignments) -> Ints:
    """(n, 2) an entity, and the node of another graph that has its IRI and merely refers to it."""
    tables = [no_pairs()]
    for ends, each in alignments.items():
        if ends[0] != ends[1]:
            pairs = resolve(*each.graphs, None, ()).mentions
            is_in_left = described(each.left)[pairs[:, :1]]
            pairs = numbering.across(ends, pairs)
            tables.append(np.where(is_in_left, pairs, pairs[:, ::-1]))
    return np.concatenate(tables)


def _sources(numbering: Numbering, mentions: Ints) -> Ints | None:
    """A mention does not take its graph's place in a cluster."""
    if len(numbering.graphs) == 1:
        return None
    sources = numbering.graph_of.copy()
    sources[mentions] = len(numbering.graphs) + mentions
    return sources


def _notes(numbering: Numbering, alignments: Alignments) -> list[str]:
    """Each names its pair of graphs. Of those that differ only in graphs and figures, the first stands for the rest."""
    if len(alignments) == 1:
        return [note for each in alignments.values() for note in each.notes]
    sources = sorted((graph.source for graph in numbering.graphs), key=len, reverse=True)
    particulars = re.compile("|".join([*map(re.escape, sources), r"[\d,.]+"]))
    alike: dict[str, list[str]] = {}
    for ends in sorted(alignments, key=sorted):
        for note in alignments[ends].notes:
            alike.setdefault(particulars.sub("", note), []).append(f"{pair_name(ends)}: {note}")
    return [
        f"{first} Likewise for {counted(len(rest), 'more pair')} of graphs." if rest else first
        for first, *rest in alike.values()
    ]
