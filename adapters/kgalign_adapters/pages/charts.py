"""The report's two plots, as coordinates from 0 to 1 with the origin at the bottom left."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgalign.alignment import Alignment

_BINS = 20
"""The usual thresholds fall on their edges."""
_POINTS = 200
"""A point for every two pixels of the curve."""
_LEAST_CONFIDENCE = 0.05
"""The curve ends here, as nobody exports less likely links."""

Ticks = list[tuple[float, str]]


class Bar(NamedTuple):
    start: float
    end: float
    height: float
    entities: int


class Histogram(NamedTuple):
    bars: list[Bar]
    x_ticks: Ticks
    y_ticks: Ticks


class Curve(NamedTuple):
    """`mark` is where the threshold lies, if any link passes it."""

    points: list[tuple[float, float]]
    mark: tuple[float, float] | None
    x_ticks: Ticks
    y_ticks: Ticks


def confidence_histogram(alignment: Alignment) -> Histogram:
    """Each left entity's best confidence."""
    candidates = alignment.candidates
    return histogram(candidates.confidence[np.diff(candidates.pairs[:, 0], prepend=-1) > 0])


def histogram(confidence: NDArray[np.float64]) -> Histogram:
    """Heights are square roots, since most entities lie at the two ends."""
    counts, _ = np.histogram(confidence.clip(0, 1), _BINS, (0, 1))
    top = _round_up(counts.max())
    bars = [
        Bar(index / _BINS, (index + 1) / _BINS, math.sqrt(count / top), count)
        for index, count in enumerate(counts.tolist())
    ]
    y_ticks = [(math.sqrt(count / top), f"{count:,}") for count in {0, top // 10, top // 2, top}]
    return Histogram(bars, [(step / 4, f"{step / 4:g}") for step in range(5)], sorted(y_ticks))


def precision_curve(alignment: Alignment) -> Curve | None:
    """The expected precision of the n most confident links."""
    confidence = alignment.candidates.confidence[alignment.chosen(min(_LEAST_CONFIDENCE, alignment.settings.threshold))]
    if not len(confidence):
        return None
    precision = confidence.cumsum() / np.arange(1, len(confidence) + 1)
    most, lowest = _round_up(len(confidence)), min(math.floor(precision[-1] * 10) / 10, 0.9)

    def point(links: int) -> tuple[float, float]:
        return links / most, float(precision[links - 1] - lowest) / (1 - lowest)

    found = int((confidence >= alignment.settings.threshold).sum())
    return Curve(
        [point(links) for links in np.unique(np.linspace(1, len(confidence), _POINTS).astype(int)).tolist()],
        point(found) if found else None,
        [(links / most, f"{links:,}") for links in (0, most // 2, most)],
        [(step / 2, f"{lowest + (1 - lowest) * step / 2:.0%}") for step in range(3)],
    )


def _round_up(count: int) -> int:
    """To a multiple of a tenth of its size or so, and to at least 10."""
    step: int = max(10 ** (len(str(count)) - 1) // 2, 10)
    return max(math.ceil(count / step), 1) * step
