"""Evidence from dates and points, which mean the same under any attribute, and so count from the first pair on."""

import numpy as np

from kgalign.compare.dates import DATE
from kgalign.compare.points import POINT, kilometres
from kgalign.evidence.source import Described, Static
from kgalign.evidence.values import Values
from kgalign.evidence.views import View
from kgalign.graph import Floats
from kgalign.numerics.pairs import Pairs, Shortlists, crossed
from kgalign.numerics.rows import first_per_node

_DATES = 4
"""How many of a node's dates are compared."""
_NEAR, _FAR = 0.1, 5000.0
"""The kilometres between which closeness falls from nearly 1 to 0, on a log scale."""


class Dates(Static):
    def __init__(self, values: Values) -> None:
        super().__init__()
        tables = [first_per_node(values.nearest(side, DATE), _DATES) for side in (0, 1)]
        self.dates = [DATE.parts(values.texts(table[:, 1])) for table in tables]
        self.starts = [
            np.searchsorted(table[:, 0], np.arange(side.nodes + 1))
            for table, side in zip(tables, values.sides, strict=True)
        ]

    def compare(self, pairs: Pairs) -> Described:
        pair, *rows = crossed(self.starts, pairs.sides)
        left, right = (dates[own] for dates, own in zip(self.dates, rows, strict=True))
        years = np.log1p(np.abs(left[:, 0] - right[:, 0]).clip(max=100), dtype=np.float32) / 2
        to_the_day = (left[:, 2] > 0) & (right[:, 2] > 0)
        differing = (left != right).sum(1)

        def any_of(flags: np.ndarray) -> Floats:
            return np.minimum(np.bincount(pair, flags, len(pairs)), 1).astype(np.float32)

        # For each date of one end, the gap to the nearest date of the other. One end may state more than the other.
        least, greatest = np.full(len(pairs), np.inf, np.float32), []
        np.minimum.at(least, pair, years)
        for starts, nodes, own in zip(self.starts, pairs.sides, rows, strict=True):
            nearest = np.full(len(pairs) * _DATES, np.inf, np.float32)
            np.minimum.at(nearest, pair * _DATES + own - starts[nodes[pair]], years)
            greatest.append(np.nan_to_num(nearest, posinf=0).reshape(-1, _DATES).max(1))
        return {
            "dates known": np.isfinite(least).astype(np.float32),
            "least gap in years": np.nan_to_num(least, posinf=0),
            "greatest gap in years": np.minimum(*greatest),
            "years in common": np.log1p(np.minimum(np.bincount(pair, years == 0, len(pairs)), 2)),
            "same day": any_of(to_the_day & (differing == 0)),
            "days differ": any_of(to_the_day) - any_of(to_the_day & (differing <= 1)),
        }


class Places(View):
    """How near each node's first point is to the other's."""

    def __init__(self, values: Values) -> None:
        tables = [first_per_node(values.nearest(side, POINT), 1) for side in (0, 1)]
        self.points = [np.zeros((side.nodes, 3)) for side in values.sides]
        for points, table in zip(self.points, tables, strict=True):
            points[table[:, 0]] = POINT.prepare(values.texts(table[:, 1]))
        super().__init__("closeness", (np.any(self.points[0], 1), np.any(self.points[1], 1)))

    def search(self, count: int) -> Shortlists:
        from scipy.spatial import KDTree  # slow to import, and most graphs have no points

        nodes = [np.flatnonzero(side) for side in self.present]
        lists = [np.full((len(side), count), -1, np.int32) for side in self.present]
        for own, other in ((0, 1), (1, 0)):
            _, found = KDTree(self.points[other][nodes[other]]).query(self.points[own][nodes[own]], count)
            lists[own][nodes[own]] = np.append(nodes[other], -1)[found]
        return Shortlists(lists[0], lists[1])

    def similarity(self, pairs: Pairs) -> Floats:
        distance = kilometres(self.points[0][pairs.left], self.points[1][pairs.right])
        closeness = np.maximum(1 - np.log1p(distance / _NEAR) / np.log1p(_FAR / _NEAR), 0)
        known = self.present[0][pairs.left] & self.present[1][pairs.right]
        return np.where(known, closeness, 0).astype(np.float32)
