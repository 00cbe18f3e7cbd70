"""Iterative training's new pairs: probation, and alignment editing (Sun et al. 2018)."""

import torch
from torch import Tensor
from torch.nn import functional

from kgalign.numerics.neighbours import mutual_nearest


class Probation:
    """Promotes pairs that stay mutual nearest neighbours for `rounds` reviews in a row.

    Promoted entities stay in the search. A later pair that conflicts with a promoted one is closer by definition, as
    its entities are each other's nearest, and so replaces it once it has served its own probation.
    """

    def __init__(self, lefts: Tensor, rights: Tensor, rounds: int) -> None:
        """`lefts` and `rights` are the entities outside the given training pairs."""
        self.lefts, self.rights, self.rounds = lefts, rights, rounds
        # For each of `lefts`: its candidate, that candidate's streak, and its promoted partner; -1 is none.
        self.table = torch.full((3, len(lefts)), -1, device=lefts.device)

    @property
    def pairs(self) -> Tensor:
        """(n, 2) the promoted pairs."""
        partner = self.table[2]
        return torch.stack([self.lefts[partner >= 0], partner[partner >= 0]], 1)

    def review(self, embedding: Tensor) -> None:
        """Hold one round on the embedding of all entities."""
        if not len(self.lefts) or not len(self.rights):
            return
        candidate, streak, partner = self.table
        mutual, _ = mutual_nearest(*(functional.normalize(embedding[side]) for side in (self.lefts, self.rights)))
        current = torch.full_like(candidate, -1)
        current[mutual[:, 0]] = self.rights[mutual[:, 1]]
        streak = torch.where(current == candidate, streak + 1, 1)
        passed = (current >= 0) & (streak >= self.rounds)
        partner = partner.masked_fill(torch.isin(partner, current[passed]), -1)
        self.table = torch.stack([current, streak, torch.where(passed, current, partner)])
