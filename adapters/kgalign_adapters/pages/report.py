"""The report of a run on two graphs."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kgalign.alignment import Alignment, Candidates
from kgalign.explain.correspondences import findings
from kgalign.explain.coverage import kind_counts, kind_pairs
from kgalign.explain.explainer import Explainer
from kgalign.figures import counted
from kgalign.graph import Ints
from kgalign.numerics.rows import largest
from kgalign.review.answers import Standing
from kgalign.review.questions import Questions
from kgalign_adapters import run_layout
from kgalign_adapters.pages import charts
from kgalign_adapters.pages.cards import card
from kgalign_adapters.pages.report_frame import PER_SAMPLE, frame_of, warnings_of, write_page
from kgalign_adapters.runs import Run
from kgalign_adapters.runs.status import LinkStatus
from kgalign_adapters.write.link_set import LinkSet

_BEST_CANDIDATES = 2 * PER_SAMPLE
"""They are all that a run without links has to show."""
_THRESHOLDS = (0.99, 0.95, 0.9, 0.75, 0.5, 0.25)
"""From links that need no check to those that need one each."""


class Threshold(NamedTuple):
    """`links` would be written at it, seeds included. `precision` is that expected of those `found`."""

    least: float
    links: int
    found: int
    precision: float | None


class Reporter:
    """Writes a run's report as often as asked. What answers hardly change is worked out once."""

    def __init__(self, run: Run) -> None:
        proposed, standing = run.proposed, LinkStatus(run).standing
        self.run, self.explainer = run, Explainer(standing)
        self.iri_warnings = LinkSet.of(standing.reviewed.links()).notes
        self.fixed = {
            **frame_of(run),
            "findings": findings(proposed),
            "weights": _mean_weights(proposed),
        }

    def write(self) -> None:
        run, explainer, status = self.run, self.explainer, LinkStatus(self.run)
        explainer.update(status.standing)
        alignment = status.standing.whole(features=False)
        links = status.standing.reviewed.linked()[0]
        write_page(
            run,
            "report.html",
            **self.fixed,
            status=status,
            alignment=alignment,
            basis=alignment.basis,
            links=len(links),
            found=len(status.standing.chosen),
            warnings=[*warnings_of(status, _duplicates(alignment)), *self.iri_warnings],
            kinds=[kind_counts(explainer, links, side) for side in (0, 1)],
            kind_pairs=kind_pairs(explainer, links),
            thresholds=_thresholds(alignment),
            histogram=charts.confidence_histogram(alignment),
            curve=charts.precision_curve(alignment),
            samples={
                title: [card(explainer, (left, right)) for left, right in pairs.tolist()]
                for title, pairs in samples(alignment).items()
                if len(pairs)
            },
        )


def pictured_pairs(alignment: Alignment) -> tuple[Ints, int]:
    """The pairs whose pictures the pages will want, soonest first; and how many of them the report shows."""
    shown = np.concatenate(list(samples(alignment).values()))
    if not any(len(graph.images) for graph in alignment.graphs):
        return shown, len(shown)
    asked = Questions(Standing(alignment)).most_doubtful_first()
    return np.concatenate([shown, alignment.doubted, asked, alignment.candidates.pairs, alignment.seeds]), len(shown)


def samples(alignment: Alignment) -> dict[str, Ints]:
    """A few pairs from each range of confidence, none twice. A run that found no link shows its best candidates."""
    pairs, confidence = alignment.candidates.pairs, alignment.candidates.confidence
    threshold, chosen = alignment.settings.threshold, alignment.chosen()
    doubted = {"Doubted seeds": alignment.doubted[:PER_SAMPLE]}
    best = np.flatnonzero(np.diff(pairs[:, 0], prepend=-1))
    under = best[(confidence[best] < threshold) & ~np.isin(pairs[best, 0], pairs[chosen, 0])]
    if not len(chosen):
        best_candidates = pairs[under[largest(confidence[under], _BEST_CANDIDATES)]]
        return {"The best candidates, none of them linked": best_candidates, **doubted}
    size = min(PER_SAMPLE, len(chosen) // 3)
    rest, low = np.split(chosen, [len(chosen) - size])
    middle = np.sort(np.argsort(np.abs(confidence[rest[size:]] - (1 + threshold) / 2))[:size]) + size
    above = rest[: middle[0]] if size else rest
    return {
        "High confidence": pairs[above[:: max(len(above) // (2 * PER_SAMPLE), 1)][:PER_SAMPLE]],
        "Middle confidence": pairs[rest[middle]],
        "Low confidence": pairs[low],
        "Just under the threshold, so not linked": pairs[under[largest(confidence[under], PER_SAMPLE)]],
        **doubted,
    }


def _thresholds(alignment: Alignment) -> list[Threshold]:
    thresholds = sorted({*_THRESHOLDS, alignment.settings.threshold}, reverse=True)
    chosen, candidates = alignment.chosen(thresholds[-1]), alignment.candidates
    confidence = candidates.confidence[chosen]
    links_alone = replace(alignment, candidates=Candidates(candidates.pairs[chosen], confidence, {}))
    rows = []
    for least in thresholds:
        found = confidence[confidence >= least]
        links = len(links_alone.linked(least)[0]) if alignment.settings.many else len(alignment.seeds) + len(found)
        rows.append(Threshold(least, links, len(found), float(found.mean()) if len(found) else None))
    return rows


def _duplicates(reviewed: Alignment) -> list[str]:
    if not (groups := sum(map(len, reviewed.duplicate_groups()))):
        return []
    linked = "Every member is linked" if reviewed.settings.many else "One member of each is linked"
    return [
        f"{counted(groups, 'group')} of entities that nothing tells apart, listed in {run_layout.DUPLICATES}. {linked}."
    ]


def _mean_weights(alignment: Alignment) -> dict[str, float]:
    weights = alignment.modality_weights[np.r_[alignment.left.linkable, alignment.right.linkable]]
    return dict(zip(alignment.modalities, weights.mean(0).tolist(), strict=True))
