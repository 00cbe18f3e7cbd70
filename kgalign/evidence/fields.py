"""Evidence field by field, with the weights of Fellegi and Sunter.

A field is a path with values of one kind. For two fields that correspond, each level of closeness weighs log(m / u):
m is its share among the likely pairs, leaving out the one that is judged, and u its share among random pairs. So a
difference counts against a pair as far as such pairs otherwise agree.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from typing import NamedTuple

import numpy as np

from kgalign.compare.comparison import Comparison, Prepared
from kgalign.compare.identifiers import IDENTIFIER
from kgalign.compare.points import POINT
from kgalign.compare.reading import COMPARISONS, common_kind
from kgalign.evidence.belief import MATCHED, Belief
from kgalign.evidence.paths import Path
from kgalign.evidence.source import Described, Remembered
from kgalign.evidence.values import Values, local_name
from kgalign.graph import Floats, Ints
from kgalign.numerics.matrices import counts
from kgalign.numerics.pairs import Doubles, Pairs, crossed
from kgalign.numerics.rows import distinct_rows, first_per_node, join

_VALUES = 4
"""How many of a node's values in one field are compared."""
_LIKELY_PAIRS, _RANDOM_PAIRS = 1000, 2000
"""Samples of these sizes give m and u to within a few per cent."""
_MOST_CORRESPONDENCES = 16
"""Each pair of fields is compared for every candidate, and the weakest add little."""
_LEAST_SHARING, _LEAST_SHARE = 2, 0.25
"""Fields are tried as a pair if this many likely pairs, and this share of those that have both, share a key in them."""
_LEAST_GAIN = 0.1
"""The mean weight that a true pair must get from two fields, for them to correspond."""
_PRIOR_PAIRS, _PRIOR_AGREEMENT = 2, 0.8
"""Until there are links, m is as if this many pairs had been seen, and this share of them agreed."""
_LONG_TEXT = 150
"""Fields with more letters on average are left to the comparison of whole records."""


@dataclass(frozen=True, eq=False)
class Field:
    """`rows` are (node, value), sorted."""

    path: Path
    kind: Comparison
    rows: Ints
    nodes: int

    @cached_property
    def starts(self) -> Ints:
        return np.searchsorted(self.rows[:, 0], np.arange(self.nodes + 1))

    @property
    def name(self) -> str:
        return re.sub(r"[\W_]", "", local_name(self.path[-1])).lower() if len(self.path) == 1 else ""


class FieldPair:
    """Two fields, compared by their kind if they have the same, and otherwise as text."""

    def __init__(self, left: Field, right: Field, values: Values) -> None:
        self.fields, self.kind = (left, right), common_kind(left.kind, right.kind)
        self.prepared: list[Prepared] = [self.kind.prepare(values.texts(field.rows[:, 1])) for field in self.fields]
        self._remembered = Remembered()
        random = np.random.default_rng(0)
        count = min(len(left.rows) * len(right.rows), _RANDOM_PAIRS)
        strangers = (field.rows[random.integers(len(field.rows), size=count), 0] for field in self.fields)
        tally = np.bincount(self.levels(*strangers)[0], minlength=len(self.kind.levels))
        self.u: Doubles = (tally + 0.5) / (count + 0.5 * len(tally))
        _, numbers, uses = np.unique(np.r_[left.rows[:, 1], right.rows[:, 1]], return_inverse=True, return_counts=True)
        self.frequency = ((uses - 1) / len(numbers))[numbers[: len(left.rows)]]

    @property
    def fact(self) -> Path:
        """The fields of one part, such as a catalogue number's series and figure, differ together."""
        left, right = (field.path for field in self.fields)
        return (*left[:-1], *right[:-1]) if len(left) > 1 and len(right) > 1 else (*left, *right)

    def levels(self, left: Ints, right: Ints) -> tuple[Ints, Ints]:
        """For pairs of nodes: the level of their closest values, and the left row of an equal one. -1 for none."""
        pair, *rows = crossed([field.starts for field in self.fields], (left, right))
        numbers = [field.rows[own, 1] for field, own in zip(self.fields, rows, strict=True)]
        _, first, which = np.unique(numbers[0] << 32 | numbers[1], return_index=True, return_inverse=True)
        grades = self.kind.grade(self.prepared[0][rows[0][first]], self.prepared[1][rows[1][first]])[which]
        levels, equal = np.full(len(left), len(self.kind.levels)), np.full(len(left), -1)
        np.minimum.at(levels, pair, grades)
        equal[pair[numbers[0] == numbers[1]]] = rows[0][numbers[0] == numbers[1]]
        return np.where(levels < len(self.kind.levels), levels, -1), equal

    def compare(self, pairs: Pairs) -> Described:
        return self._remembered(self._compare, pairs)

    def _compare(self, pairs: Pairs) -> Described:
        levels, equal = self.levels(pairs.left, pairs.right)
        return {"level": levels, "u": np.where(equal >= 0, self.frequency[equal], self.u[levels])}


class Weights(NamedTuple):
    """Two fields; and for each likely pair, its level there, or -1, and the belief with which that is counted."""

    fields: FieldPair
    levels: Ints
    counted: Floats

    @property
    def tally(self) -> Doubles:
        """The belief that lies on each level."""
        return np.bincount(self.levels + 1, self.counted, len(self.fields.u) + 1)[1:].astype(float)

    def among(self, others: Sequence["Weights"]) -> "Weights":
        """Without the pairs that differ in every other fact, or namesakes would excuse each other's differences."""
        compared, alike = np.zeros((2, len(self.levels)), bool)
        for other in others:
            if other.fields.fact != self.fields.fact:
                compared |= other.levels >= 0
                alike |= (other.levels >= 0) & (other.levels < len(other.fields.u) - 1)
        return self._replace(counted=self.counted * (alike | ~compared))

    def m(self, levels: Ints, own: Floats | float = 0) -> Doubles:
        """The share of each level, without a pair's `own` belief."""
        prior = self.fields.u * (1 - _PRIOR_AGREEMENT)
        prior[:-1] += _PRIOR_AGREEMENT * 2.0 ** -np.arange(1, len(prior))
        counted = np.maximum(self.tally[levels] - own, 0) + _PRIOR_PAIRS * prior[levels]
        shares: Doubles = counted / (self.tally.sum() - own + _PRIOR_PAIRS)
        return shares

    @property
    def gain(self) -> float:
        m = self.m(np.arange(len(self.tally)))
        return float(m @ np.log(m / self.fields.u))


@dataclass(frozen=True)
class FieldEvidence:
    """`likely` are the (n, 2) pairs that the weights were learned from."""

    weights: Sequence[Weights]
    likely: Ints

    def propose(self) -> None:
        return None

    def describe(self, pairs: Pairs) -> Described:
        if not self.weights or not len(pairs):
            return {}
        numbered = counts(self.likely[:, 0], self.likely[:, 1], pairs.shape, np.arange(len(self.likely)) + 1)
        number = pairs.sample(numbered).astype(np.int64)
        compared, support, against, worst, of_identifiers = np.zeros((5, len(pairs)), np.float32)
        by_fact: dict[Path, Floats] = defaultdict(lambda: np.zeros(len(pairs), np.float32))
        for weights in self.weights:
            found = weights.fields.compare(pairs)
            rows = np.flatnonzero(found["level"] >= 0)
            own = np.r_[np.float32(0), weights.counted][number[rows]]
            weight = np.log(weights.m(found["level"][rows].astype(np.int64), own) / found["u"][rows])
            compared[rows] += 1
            support[rows] += np.maximum(weight, 0)
            against[rows] += np.maximum(-weight, 0)
            worst[rows] = np.maximum(worst[rows], -weight)
            by_fact[weights.fields.fact][rows] += np.maximum(-weight, 0)
            if weights.fields.kind is IDENTIFIER:
                of_identifiers[rows] += np.maximum(-weight, 0) * (found["level"][rows] == len(IDENTIFIER.levels) - 1)
        return {
            "identifiers differ": np.minimum(of_identifiers, 6) / 3,
            "fields": np.log1p(np.maximum(support - against, 0) / 4),
            "fields compared": np.log1p(compared),
            "fields for": np.log1p(support / 4),
            "fields against": np.minimum(against, 12) / 3,
            "worst field": worst / 4,
            "other fields against": np.minimum(against - reduce(np.maximum, by_fact.values()), 8) / 3,
        }


class Fields:
    """Finds the fields that correspond: by their values on the likely pairs and, before that, by having one name."""

    def __init__(self, values: Values) -> None:
        self.values = values
        fields, self.rows = zip(*(_fields(values, side) for side in (0, 1)), strict=True)
        self.pair = cache(lambda left, right: FieldPair(fields[0][left], fields[1][right], values))
        names: dict[tuple[str, Comparison], int] = {}
        for place, field in enumerate(fields[1]):
            if field.name or field.kind is POINT:
                names.setdefault(("" if field.kind is POINT else field.name, field.kind), place)
        self.presumed = [
            (place, names[key])
            for place, field in enumerate(fields[0])
            if (key := ("" if field.kind is POINT else field.name, field.kind)) in names
        ][:_MOST_CORRESPONDENCES]

    def fit(self, belief: Belief) -> FieldEvidence:
        entries = belief.each_once
        step = entries.nnz // _LIKELY_PAIRS + 1
        likely, probability = np.stack(entries.coords, 1).astype(np.int64)[::step], entries.data[::step]
        tried = {}
        for places in dict.fromkeys([*self._sharing_keys(likely[probability > MATCHED]), *self.presumed]):
            fields = self.pair(*places)
            tried[places] = Weights(fields, fields.levels(*likely.T)[0], probability)

        # A field that has a better partner would only say the same again.
        chosen: dict[tuple[int, int], Weights] = {}
        for (left, right), weights in sorted(tried.items(), key=lambda item: -item[1].gain * (1 + item[1].tally.sum())):
            if weights.gain > _LEAST_GAIN and not any(left == first or right == second for first, second in chosen):
                chosen[left, right] = weights
        best = list(chosen.values())[:_MOST_CORRESPONDENCES]
        return FieldEvidence([weights.among(best) for weights in best], likely)

    def _sharing_keys(self, likely: Ints) -> list[tuple[int, int]]:
        """The pairs of fields in which the likely pairs most often have a key in common."""
        keys, tables, uses = self.values.keys, [], []
        for side, rows in enumerate(self.rows):
            pair, row = join(likely[:, side], rows[:, 0])
            entry, key = join(rows[row, 2], keys[:, 0])
            tables.append(distinct_rows(np.c_[pair[entry] << 32 | keys[key, 2], rows[row[entry], 1]]))
            uses.append(np.bincount(distinct_rows(np.c_[pair, rows[row, 1]])[:, 1]))
        left, right = join(tables[0][:, 0], tables[1][:, 0])
        sharing = distinct_rows(np.c_[tables[0][left, 1], tables[1][right, 1], tables[0][left, 0] >> 32])
        places, tally = np.unique(sharing[:, :2], axis=0, return_counts=True)
        enough = np.maximum(_LEAST_SHARE * np.minimum(uses[0][places[:, 0]], uses[1][places[:, 1]]), _LEAST_SHARING)
        order = np.argsort(-tally, kind="stable")
        return [
            (left, right)
            for left, right in places[order[(tally >= enough)[order]]][: 3 * _MOST_CORRESPONDENCES].tolist()
        ]


def _fields(values: Values, side: int) -> tuple[list[Field], Ints]:
    """One graph's fields, its names aside; and their (node, field, value) rows."""
    attributes = values.sides[side]
    nodes, paths, numbers = attributes.describing[~attributes.naming[attributes.describing[:, 1]]].T
    table = distinct_rows(np.c_[paths * len(COMPARISONS) + values.kinds[numbers], nodes, numbers])
    fields: list[Field] = []
    tables = [np.empty((0, 3), np.int64)]
    for rows in np.split(table, np.flatnonzero(np.diff(table[:, 0])) + 1) if len(table) else []:
        path, kind = divmod(int(rows[0, 0]), len(COMPARISONS))
        if np.mean([len(text) for text in values.texts(rows[:: len(rows) // 50 + 1, 2])]) <= _LONG_TEXT:
            own = first_per_node(rows[:, 1:], _VALUES)
            tables.append(np.insert(own, 1, len(fields), axis=1))
            fields.append(Field(attributes.paths[path], COMPARISONS[kind], own, attributes.nodes))
    return fields, np.concatenate(tables)
