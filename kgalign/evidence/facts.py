"""Edges and values in one form: a fact says that a node reaches a target by a relation.

An edge gives a fact to each of its ends, with the other end as the target. A value gives one for each of its keys.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from kgalign.compare.comparison import WAYS
from kgalign.evidence.paths import Path, lift
from kgalign.evidence.values import Attributes, Values
from kgalign.graph import Graph, Ints, Mask
from kgalign.numerics.matrices import counts, presence
from kgalign.numerics.rows import distinct_rows, join


class Relation(NamedTuple):
    """A path, and "edge" or the way in which the values at its end are compared."""

    path: Path
    kind: str


@dataclass(frozen=True, eq=False)
class Facts:
    """Distinct (node, relation, target) rows. `bookkeeping` relations only number or date the records."""

    table: Ints
    relations: Sequence[Relation]
    bookkeeping: Mask
    nodes: int
    targets: int

    def bags(self) -> csr_array:
        """(nodes, targets) what each node reaches, by whichever relation."""
        nodes, _, targets = self.table[~self.bookkeeping[self.table[:, 1]]].T
        return presence(counts(nodes, targets, (self.nodes, self.targets)))


def edge_facts(graph: Graph, *, typed: bool = True) -> Facts:
    """The facts whose targets are nodes. Blank nodes cannot be targets, so paths run through them."""
    blank = np.arange(len(graph)) >= len(graph.index)
    paths, rows = lift(graph, [(iri,) for iri in graph.predicates], graph.edges, graph.edges[blank[graph.edges[:, 2]]])
    rows = rows[~blank[rows[:, 0]] & ~blank[rows[:, 2]] & (rows[:, 0] != rows[:, 2])]
    backward = rows[:, ::-1] + [0, len(paths), 0]
    paths += [tuple(f"^{step}" for step in reversed(path)) for path in paths]
    table = np.concatenate([rows, backward])
    if not typed:
        table[:, 1], paths = 0, [()]
    relations = [Relation(path, "edge") for path in paths]
    return Facts(distinct_rows(table), relations, np.zeros(len(paths), bool), len(graph), len(graph))


def value_facts(values: Values) -> tuple[Facts, Facts]:
    """Each graph's facts whose targets are keys."""

    def of(side: Attributes) -> Facts:
        row, key = join(side.rows[:, 2], values.keys[:, 0])
        used, relation = np.unique(side.rows[row, 1] * len(WAYS) + values.keys[key, 1], return_inverse=True)
        paths, ways = np.divmod(used, len(WAYS))
        relations = [Relation(side.paths[path], WAYS[way]) for path, way in zip(paths, ways, strict=True)]
        table = distinct_rows(np.stack([side.rows[row, 0], relation, values.keys[key, 2]], 1))
        return Facts(table, relations, side.bookkeeping[paths], side.nodes, int(values.keys[:, 2].max(initial=0)) + 1)

    return of(values.sides[0]), of(values.sides[1])
