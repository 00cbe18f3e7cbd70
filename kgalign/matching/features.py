"""What the sources say about the candidates. Leads over rivals are worked out a block at a time, and never kept."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from kgalign.graph import Floats, Ints
from kgalign.matching.pairs import Pairs
from kgalign.numerics.kernels import leads, margins, two_best
from kgalign.numerics.spreading import on_threads

_LEADS = (", lead in row", ", lead in column")


class Column(NamedTuple):
    """A feature's value for each pair."""

    family: str
    name: str
    values: Floats


class Features:
    """The rows of `take` are the columns `compared`, their leads on each of the first `sides` sides, then `context`."""

    def __init__(self, pairs: Pairs, compared: Sequence[Column], context: Sequence[Column], *, sides: int) -> None:
        self.pairs, self.compared, self.context = pairs, compared, context

        def best_by_side(column: Column) -> list[Floats]:
            return [two_best(column.values, pairs.sides[side], pairs.shape[side]) for side in range(sides)]

        self._best = list(zip(*on_threads(best_by_side, compared), strict=True))
        led = [column._replace(name=column.name + lead) for lead in _LEADS[:sides] for column in compared]
        self.names = [column.name for column in (*compared, *led, *context)]
        self.families = [column.family for column in (*compared, *led, *context)]

    def own(self) -> dict[str, Floats]:
        """The columns by name, less the leads."""
        return {column.name: column.values for column in (*self.compared, *self.context)}

    def take(self, wanted: Ints, out: Floats, rivals: tuple[int, Ints] | None = None) -> None:
        """Fill `out` (features, wanted pairs).

        `rivals` is a side and a group for each wanted pair. Leads on that side are then taken within the groups.
        """
        count = len(self.compared)
        for row, column in enumerate(self.compared):
            out[row] = column.values[wanted]
        for side, best in enumerate(self._best):
            nodes = self.pairs.sides[side][wanted]
            for row in range(count):
                if rivals and rivals[0] == side:
                    out[(side + 1) * count + row] = margins(out[row], rivals[1], rivals[1].max(initial=0) + 1)
                else:
                    out[(side + 1) * count + row] = leads(out[row], nodes, best[row])
        end = (len(self._best) + 1) * count
        led = torch.from_numpy(out[count:end])
        led.copy_(led.abs().mul_(10).add_(1).log_().copysign_(led).div_(2))  # a scale that opens up the close calls
        for row, column in enumerate(self.context, end):
            out[row] = column.values[wanted]


def columns(family: str, features: dict[str, Floats]) -> list[Column]:
    """A source's features as columns."""
    return [Column(family, name, np.ascontiguousarray(values, np.float32)) for name, values in features.items()]
