"""What one round of matching hands to the next."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from kgalign.alignment import Correspondence
from kgalign.evidence.belief import Belief
from kgalign.evidence.source import Source
from kgalign.graph import Ints
from kgalign.numerics.pairs import Doubles
from kgalign.resolve.calibration import Calibration
from kgalign.resolve.constraint import Assignment
from kgalign.resolve.given import ENOUGH_SEEDS, Given
from kgalign.resolve.overlap import Overlap
from kgalign.scoring.adaptation import Adapted
from kgalign.scoring.inputs import Inputs

FLOOR = 0.07
"""The belief that a pair needs in order to count as evidence for others."""
_LATE_FLOOR = 0.02
"""The same in the last rounds of a run that seeds keep honest. A long shot is then all that some nodes can go by."""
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
        if self.tentative:
            return _TENTATIVE_FLOOR
        return _LATE_FLOOR if self.embedding and len(self.given.links) >= ENOUGH_SEEDS else FLOOR

    def with_all_seeds(self) -> "State":
        """None is held out any more, and those that are not in doubt count as evidence at once."""
        latest, belief = (each.with_links(self.given.checks) for each in (self.latest, self.belief))
        return replace(self, given=self.given.revealed(), latest=latest, belief=belief)


class Scored(NamedTuple):
    """A round's candidates. `scores` include the prior."""

    inputs: Inputs
    scores: Doubles
    assignment: Assignment
    correspondences: Sequence[Correspondence]
