"""The report of a run that gives clusters."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgalign.clusters.result import Clustering
from kgalign.explain.cluster_coverage import bases, coverage, overlaps
from kgalign.explain.cluster_explainer import ClusterExplainer
from kgalign.explain.correspondences import findings
from kgalign.graph import Ints
from kgalign.numerics.rows import first_rows, largest, pair_codes
from kgalign.review.cluster_questions import ClusterQuestions
from kgalign_adapters.pages import charts
from kgalign_adapters.pages.cards import Profile, card, profile
from kgalign_adapters.pages.report_frame import PER_SAMPLE, frame_of, warnings_of, write_page
from kgalign_adapters.runs import ClusterRun
from kgalign_adapters.runs.status import ClusterStatus
from kgalign_adapters.write.link_set import LinkSet

_MEMBERS = 6
"""The members that fit on a card."""
_GRAPH_PAIRS = 10
"""All the pairs of five graphs."""
_SIZE_STEPS = (2, 3, 4, 5, 6, 11, 21, 101)
"""The least size in each bar. Most clusters are small."""


class ClusterCard(NamedTuple):
    """Some of a cluster's `size` members, the least sure among them, each with its confidence."""

    size: int
    members: list[tuple[Profile, float]]


class ClusterReporter:
    """Writes a run's report as often as asked. What answers hardly change is worked out once."""

    def __init__(self, run: ClusterRun) -> None:
        standing = ClusterStatus(run).standing
        self.run, self.explainer = run, ClusterExplainer(standing)
        self.iri_warnings = LinkSet.of(standing.reviewed.links()).notes
        alignments = list(run.proposed.alignments.items())[:_GRAPH_PAIRS]
        self.fixed = {**frame_of(run), "parts": [(ends, each.basis, findings(each)) for ends, each in alignments]}

    def write(self) -> None:
        run, explainer, status = self.run, self.explainer, ClusterStatus(self.run)
        explainer.update(status.standing)
        reviewed = status.standing.reviewed
        write_page(
            run,
            "cluster_report.html",
            **self.fixed,
            status=status,
            basis=" ".join(bases(reviewed)),
            links=len(reviewed),
            found=len(reviewed.found()[0]),
            warnings=[*warnings_of(status), *self.iri_warnings],
            sizes=reviewed.sizes(),
            size_counts=_size_counts(reviewed.sizes()),
            coverage=coverage(reviewed),
            overlaps=overlaps(reviewed).tolist(),
            histogram=charts.histogram(_best_confidence(reviewed)),
            clusters={
                title: [self._card(first) for first in firsts.tolist()]
                for title, firsts in cluster_samples(reviewed).items()
            },
            samples={
                title: [card(explainer, (left, right)) for left, right in pairs.tolist()]
                for title, pairs in pair_samples(reviewed).items()
            },
        )

    def _card(self, first: int) -> ClusterCard:
        reviewed = self.explainer.reviewed
        confidence = reviewed.partition.confidence
        shown = [(profile(self.explainer, 0, node), float(confidence[node])) for node in _shown(reviewed, first)]
        return ClusterCard(len(reviewed.fellows(first)), shown)


def cluster_samples(clustering: Clustering) -> dict[str, Ints]:
    """The first members of a few clusters of each sort, none twice."""
    nodes, firsts = clustering.members().T
    least_sure_first = firsts[np.argsort(clustering.partition.confidence[nodes], kind="stable")]
    ranked = least_sure_first[first_rows(least_sure_first)]
    doubtful, rest = np.split(ranked, [min(PER_SAMPLE, len(ranked) // 2)])
    sizes = np.bincount(firsts)[rest].astype(float)
    large = rest[sizes > 2][largest(sizes[sizes > 2], min(2, len(rest) // 2))]
    rest = rest[~np.isin(rest, large)]
    samples = {
        "Typical clusters": rest[
            np.unique(np.linspace(0, len(rest), 2 * PER_SAMPLE + 1)[1::2].astype(int))[: len(rest)]
        ],
        "The largest clusters": large,
        "The least sure clusters": doubtful,
    }
    return {title: firsts for title, firsts in samples.items() if len(firsts)}


def pair_samples(clustering: Clustering) -> dict[str, Ints]:
    """A few pairs that are not in one cluster, each between two other clusters; and a few doubted seeds."""
    apart = ~clustering.is_joined(clustering.pairs)
    likely = clustering.confidence >= clustering.settings.threshold

    def best(pairs: Ints) -> Ints:
        between = np.sort(clustering.partition.labels[pairs], 1)
        return pairs[first_rows(pair_codes(between))[:PER_SAMPLE]]

    samples = {
        "Likely pairs that were kept apart": best(clustering.pairs[apart & likely]),
        "Under the threshold, so not joined": best(clustering.pairs[apart & ~likely]),
        "Doubted seeds": clustering.doubted[:PER_SAMPLE],
    }
    return {title: pairs for title, pairs in samples.items() if len(pairs)}


def pictured(clustering: Clustering) -> tuple[Ints, int]:
    """A column for each graph, with the nodes whose pictures are wanted, soonest first; and how many are on show."""
    numbering = clustering.numbering
    if not any(len(graph.images) for graph in numbering.graphs):
        return np.empty((0, len(numbering.graphs)), np.int64), 0
    firsts = (first for sample in cluster_samples(clustering).values() for first in sample.tolist())
    shown = [node for first in firsts for node in _shown(clustering, first)]
    shown += [node for pairs in pair_samples(clustering).values() for node in pairs.ravel().tolist()]
    questions = ClusterQuestions(clustering)
    nodes = np.r_[np.array(shown, np.int64), questions.pairs[np.argsort(-questions.doubt, kind="stable")].ravel()]
    in_graph = numbering.graph_of[nodes, None] == np.arange(len(numbering.graphs))
    return np.where(in_graph, nodes[:, None] - numbering.starts, -1), len(shown)


def _shown(clustering: Clustering, first: int) -> list[int]:
    """The surest members and the least sure."""
    members = clustering.fellows(first)
    ranked: list[int] = members[np.argsort(-clustering.partition.confidence[members], kind="stable")].tolist()
    return list(dict.fromkeys([*ranked[: _MEMBERS // 2], *ranked[-_MEMBERS // 2 :]]))


def _size_counts(sizes: Ints) -> dict[str, int]:
    counts, _ = np.histogram(sizes, [*_SIZE_STEPS, np.inf])
    ranges = [f"{low}" if low + 1 == high else f"{low} to {high - 1}" for low, high in pairwise(_SIZE_STEPS)]
    labels = [*ranges, f"over {_SIZE_STEPS[-1] - 1}"]
    return {f"{label} members": count for label, count in zip(labels, counts.tolist(), strict=True) if count}


def _best_confidence(clustering: Clustering) -> NDArray[np.float64]:
    """Of each member, its confidence; of each other entity that has a candidate, that of its best."""
    best = np.full(len(clustering.numbering), -1.0)
    np.maximum.at(best, clustering.pairs, clustering.confidence[:, None])
    members = clustering.members()[:, 0]
    best[members] = clustering.partition.confidence[members]
    return best[best >= 0]
