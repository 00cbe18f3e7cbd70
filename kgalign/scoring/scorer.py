"""The scorer that ships trained: a pair's inputs in, its log-odds against "no match" out, before the prior."""

import json
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load, save_file
from torch import Tensor, nn

from kgalign.errors import InputError
from kgalign.scoring.schema import CONTRADICTIONS, INPUTS

SHIPPED = Path(__file__).with_name("scorer.safetensors")
_HIDDEN = 64
"""Every candidate passes through these units in every round, so they are few."""
_WITHIN = "within."
_VOIDED = -5.0
"""The highest score of a pair whose contradictions void all that speaks for it."""


class Scorer(nn.Module):
    """One hidden layer beside a linear one. It is monotone: no input can move a score against its direction.

    That is what carries it over to data of a new kind. Half of the hidden units are convex and half concave, so that
    it can say "both of these" as well as "either".
    """

    directions: Tensor
    bends: Tensor
    voids: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("directions", torch.tensor(list(INPUTS.values())).float(), persistent=False)
        self.register_buffer("bends", torch.tensor([1.0, -1.0]).repeat(_HIDDEN // 2), persistent=False)
        voids = torch.zeros(len(INPUTS), len(CONTRADICTIONS))
        for column, (feature, contradiction) in enumerate(CONTRADICTIONS.items()):
            voids[list(INPUTS).index(feature), column] = contradiction.voids
            for excuse, share in contradiction.excuses.items():
                voids[list(INPUTS).index(excuse), column] = -share
        self.register_buffer("voids", voids, persistent=False)
        self.linear = nn.Parameter(torch.zeros(len(INPUTS)))
        self.bias = nn.Parameter(torch.zeros(()))
        self.inner = nn.Parameter(torch.zeros(len(INPUTS), _HIDDEN))
        self.inner_bias = nn.Parameter(torch.zeros(_HIDDEN))
        self.outer = nn.Parameter(torch.zeros(_HIDDEN))

    def forward(self, inputs: Tensor, columns: Tensor) -> Tensor:
        """(pairs, columns) -> (pairs,), where `columns` are places in `schema.INPUTS`."""
        return self.judge(inputs, columns)[0]

    def judge(self, inputs: Tensor, columns: Tensor) -> tuple[Tensor, Tensor]:
        """Each pair's score, and the share of what speaks for it that its contradictions void."""
        # One product for all three, as a narrow one takes about as long as a wide one.
        weights = torch.cat([self.inner * self.bends, self.linear[:, None], self.voids], 1)
        inner, linear, voids = (weights[columns].T @ inputs.T).split([_HIDDEN, 1, len(CONTRADICTIONS)])
        hidden = (inner + (self.inner_bias * self.bends)[:, None]).relu_()
        scores = linear[0] + hidden.T @ (self.outer * self.bends) + self.bias
        voided = voids.relu().sum(0).clamp(max=1)
        return scores - voided * (scores - _VOIDED).relu(), voided

    @torch.no_grad()
    def keep_monotone(self) -> None:
        """Take back to its bound each weight that a training step has moved past it."""
        self.linear.mul_(self.linear * self.directions >= 0)
        for feature, contradiction in CONTRADICTIONS.items():
            self.linear[list(INPUTS).index(feature)].clamp_(max=-contradiction.cost)
        self.inner.mul_(self.inner * self.directions[:, None] >= 0)
        self.outer.clamp_(min=0)

    def save(self, path: Path, *, within: bool = False) -> None:
        """A file holds two sets of weights. The other one is kept."""
        weights = load(path.read_bytes()) if path.exists() else {}
        weights |= self.state_dict(prefix=_WITHIN if within else "")
        save_file(weights, path, {"inputs": json.dumps(list(INPUTS))})

    @classmethod
    def load(cls, path: str | Path = SHIPPED, *, within: bool = False) -> "Scorer":
        """Refuses weights that were trained on other inputs.

        Pairs `within` one graph have weights of their own: its records are all alike in form, and a rival that is as
        good may be one more duplicate.
        """
        scorer, prefix = cls(), _WITHIN if within else ""
        try:
            with safe_open(path, "pt") as file:
                inputs = json.loads((file.metadata() or {}).get("inputs", "[]"))
                if inputs != list(INPUTS):
                    raise InputError(f"The scorer {path} was trained on other features than this release has.")
                scorer.load_state_dict({name: file.get_tensor(prefix + name) for name in scorer.state_dict()})
        except (OSError, SafetensorError) as error:
            raise InputError(f"Cannot read the scorer {path}: {error}.") from error
        return scorer
