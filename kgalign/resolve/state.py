"""What one round of matching hands to the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kgalign.alignment import Correspondence
from kgalign.evidence.belief import Belief
from kgalign.evidence.source import Source
from kgalign.graph import Ints
from kgalign.numerics.pairs import Doubles
from kgalign.resolve.calibration import Calibration
from kgalign.resolve.constraint import Assignment
from kgalign.resolve.given import Given
from kgalign.resolve.overlap import Overlap
from kgalign.scoring.adaptation import Adapted
from kgalign.scoring.inputs import Inputs

FLOOR = 0.07
"""The belief that a pair needs in order to count as evidence for others."""
_TENTATIVE_FLOOR = 0.68
"""The same where the overlap is only assumed, as neighbours that support each other turn a guess into a certainty."""


@dataclass(frozen=True)
class State:
    """What passes from round to round.

    Attributes:
        latest: The last round's probabilities.
        belief: Follows them with some inertia, and is what evidence rests on.
        embedding: MEAformer's view, once it is trained.
        taught: The pairs that it was trained on.
        adapting: Whether the scorer still learns. One from an earlier run is kept, so that links do not flip by chance.
        tentative: Whether the overlap is only assumed. Then only sure pairs count as evidence for others.
    """

    latest: Belief
    belief: Belief
    given: Given
    overlap: Overlap
    scorer: Adapted
    taught: Ints
    embedding: Source | None = None
    tentative: bool = False
    adapting: bool = True
    calibration: Calibration = Calibration()  # noqa: RUF009 - a tuple

    @property
    def floor(self) -> float:
        return _TENTATIVE_FLOOR if self.tentative else FLOOR


class Scored(NamedTuple):
    """A round's candidates. `scores` include the prior."""

    inputs: Inputs
    scores: Doubles
    assignment: Assignment
    correspondences: Sequence[Correspondence]
