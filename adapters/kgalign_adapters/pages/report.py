"""report.html. Every list on it has a fixed length and every text is clipped, so its size is bounded."""

from contextlib import closing

import numpy as np

from kgalign.alignment import Alignment, Correspondence
from kgalign.explain.usefulness import by_usefulness
from kgalign.graph import Ints
from kgalign.numerics.rows import largest
from kgalign_adapters.atomic import replacing
from kgalign_adapters.pages import charts
from kgalign_adapters.pages.rendering import render
from kgalign_adapters.runs import Run, audit, layout
from kgalign_adapters.runs.decisions import Verdicts
from kgalign_adapters.runs.explaining import explainer_of
from kgalign_adapters.runs.saving import graph_counts
from kgalign_adapters.runs.thumbnails import Thumbnails

PER_SAMPLE = 4
_CORRESPONDENCES = 20


def write_report(run: Run) -> None:
    decisions = run.decisions()
    explainer = explainer_of(run.proposed, decisions)
    alignment, graphs = explainer.reviewed, explainer.graphs
    with closing(Thumbnails(run.folder / layout.THUMBNAILS, graphs)) as thumbnails:
        page = render(
            "report.html",
            thumbnails,
            alignment=alignment,
            links=len(alignment),
            found=len(alignment.chosen()),
            precision=alignment.expected_precision(),
            audit=audit.measure(run.proposed, decisions),
            verdicts=Verdicts.of(decisions),
            manifest=run.manifest,
            graphs=[(graph, graph_counts(graph)) for graph in graphs],
            duplicate_groups=sum(map(len, alignment.duplicate_groups())),
            histogram=charts.confidence_histogram(alignment),
            curve=charts.precision_curve(alignment),
            weights=_mean_weights(alignment),
            correspondences={
                "Relations": _best_supported(alignment, edges=True),
                "Attributes": _best_supported(alignment, edges=False),
            },
            samples={
                title: [explainer.compare(left, right) for left, right in pairs.tolist()]
                for title, pairs in samples(alignment).items()
                if len(pairs)
            },
        )
    with replacing(run.folder / layout.REPORT) as draft:
        draft.write_bytes(page)


def pictured_pairs(alignment: Alignment) -> tuple[Ints, int]:
    """The pairs whose pictures the pages will want, soonest first; and how many of them the report shows."""
    shown = np.concatenate(list(samples(alignment).values()))
    if not any(len(graph.images) for graph in alignment.graphs):
        return shown, len(shown)
    asked = by_usefulness(alignment, alignment, len(alignment.candidates.pairs))
    return np.concatenate([shown, asked, alignment.seeds]), len(shown)


def samples(alignment: Alignment) -> dict[str, Ints]:
    """A few pairs from each range of confidence, none twice."""
    pairs, confidence, threshold = (
        alignment.candidates.pairs,
        alignment.candidates.confidence,
        alignment.settings.threshold,
    )
    chosen = alignment.chosen()
    size = min(PER_SAMPLE, len(chosen) // 3)
    rest, low = np.split(chosen, [len(chosen) - size])
    middle = np.sort(np.argsort(np.abs(confidence[rest[size:]] - (1 + threshold) / 2))[:size]) + size
    above = rest[: middle[0]] if size else rest
    under = np.flatnonzero((confidence < threshold) & ~np.isin(pairs[:, 0], pairs[chosen, 0]))
    return {
        "High confidence": pairs[above[:: max(len(above) // (2 * PER_SAMPLE), 1)][:PER_SAMPLE]],
        "Middle confidence": pairs[rest[middle]],
        "Low confidence": pairs[low],
        "Just under the threshold, so not linked": pairs[under[largest(confidence[under], PER_SAMPLE)]],
        "Doubted seeds": alignment.doubted[:PER_SAMPLE],
    }


def _mean_weights(alignment: Alignment) -> dict[str, float]:
    weights = alignment.modality_weights[np.r_[alignment.left.linkable, alignment.right.linkable]]
    return dict(zip(alignment.modalities, weights.mean(0).tolist(), strict=True))


def _best_supported(alignment: Alignment, *, edges: bool) -> tuple[list[Correspondence], int]:
    """The first few pairs of predicates, each in its best way of agreeing; and how many there are."""
    best: dict[object, Correspondence] = {}
    for each in sorted(alignment.correspondences, key=lambda each: -each.agreement * each.support):
        if (each.kind == "edge") == edges:
            best.setdefault((each.left, each.right), each)
    return list(best.values())[:_CORRESPONDENCES], len(best)
