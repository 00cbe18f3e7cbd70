"""Everything that can be set, with the presets. docs/reference/settings.md is generated from the fields."""

import difflib
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal, Self, get_args, get_origin

from kgalign.errors import InputError

Preset = Literal["default", "paper"]
Omission = Literal["name", "value", "image", "attribute", "relation", "graph"]
SeedSource = Literal["auto", "image", "name", "value"]
Encoded = Literal["name", "image"]
Device = Literal["auto", "cpu", "cuda"]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The settings of a run. `Settings()` is the default preset, and `Settings.of` varies any preset.

    >>> Settings.of("paper", epochs=50).width
    300
    """

    # The run
    without: tuple[Omission, ...] = ()
    """What to leave out: `name` (labels, aliases and names in IRIs), `value` (literals as evidence), `image`,
    `attribute` (which keys an entity has), `relation` (which predicate an edge has) or `graph` (who its neighbours
    are)."""
    seed_from: SeedSource = "auto"
    """Where the first pairs are looked for: `image`, `name` or `value`. `auto` uses all three. In the paper preset,
    `auto` looks only if there are no seeds, and takes the first of names, images and values that both graphs have."""
    threshold: float = 0.75
    """The least confidence of a link. At 0.75, a wrong link is taken to cost three times as much as a missing one."""
    many: bool = False
    """Link every member of a group of duplicates, not just one."""
    must_agree: tuple[str, ...] = ()
    """Predicates on which the members of a link or cluster may not differ, as `PREDICATE` or `PREDICATE=PREDICATE`."""
    device: Device = "auto"
    """`cpu`, `cuda`, or `auto` for a GPU if torch can compute on it."""
    memory_limit: float = 0
    """In GB. A job that is estimated to need more is refused; 0 is the memory of the machine or its container."""
    random_seed: int = 0
    """The same seed gives the same links on one CPU with the same number of threads."""

    # Features
    name_model: str = "sentence-transformers/LaBSE"
    """A sentence-transformers model, by hub name or folder; an empty text uses none. Static embeddings work too, and E5
    models get their prefix `query: `."""
    image_model: str = "facebook/dinov2-small"
    """A transformers vision model, by hub name or folder. Its pooled output is used: through the projection for CLIP,
    and the first token for a classifier that has no pooler."""
    encode_all: tuple[Encoded, ...] = ()
    """Encode every `name` or `image`, and not only those that cheaper evidence leaves undecided. A model other than the
    default always does, as does one that is named in an option, a settings file or `Settings.of`."""
    image_size: int = 112
    """The side of the square that a picture is padded to, in pixels."""
    trim_images: bool = True
    """Cut white margins off a picture first."""
    bag_size: int = 1000
    """How many of the commonest relations and attribute keys MEAformer sees."""
    pad_bags: bool = False
    """Start the relation and attribute layers as small as if they had `bag_size` inputs, however few the graphs
    have."""
    log_counts: bool = True
    """Give relation counts as log(1 + n)."""

    # MEAformer
    width: int = 128
    """The width of each modality's vector."""
    graph_layers: int = 2
    """Layers of the graph attention network."""
    graph_heads: int = 2
    """Heads of the graph attention network."""
    attention_heads: int = 1
    """Heads of the cross-modal attention."""
    feed_forward: int = 0
    """The inner width of the feed-forward block; 0 leaves it out."""
    dropout: float = 0.0
    """Dropout on the attention and before both residuals."""
    temperature: float = 0.1
    """The temperature of the contrastive losses; at least 0.02."""

    # Training
    epochs: int = 1
    """Passes over the pairs; 0 trains nothing."""
    min_steps: int = 60
    """More epochs are added until there are this many steps. Collective matching takes fewer, down to 8, where it has
    fewer than 1,000 sure pairs or no edges."""
    batch_size: int = 256
    """Pairs in a batch."""
    fan_out: int = 8
    """How many neighbours of an entity a step samples, in each graph layer. Only the vectors that it touches are
    updated. 0 takes all neighbours."""
    accumulation: int = 1
    """Batches in a step."""
    learning_rate: float = 5e-3
    """AdamW's peak rate."""
    weight_decay: float = 1e-4
    """AdamW's weight decay."""
    clip_norm: float = 1.0
    """The norm to which the gradient is clipped."""
    warm_up: float = 0.15
    """The share of the steps in which the rate rises. A cosine decay follows."""
    held_out: float = 0.25
    """The share of the seeds that is held out, to fit confidence. The published method does so for the first half of
    the epochs, and then trains on all. Collective matching holds out 300 to 1,500 seeds but at most half, and none if
    there are fewer than 200."""
    check_every: int = 5
    """Epochs between the passes over all entities, which serve early stopping, probation and replay."""
    patience: int = 0
    """End the epochs in which seeds are held out when their MRR has not risen for this many epochs, and keep the best
    weights; 0 never stops. It has no effect in collective matching."""
    replay: bool = False
    """Hard entity replay: train against each entity's nearest wrong partner too."""
    iterative: bool = False
    """Train for as many epochs again, at a fifth of the rate, with the new pairs that pass probation."""
    probation: int = 10
    """How many checks in a row a new pair must be mutually nearest."""

    # Matching
    collective: bool = True
    """Match collectively, or else rank by CSLS alone, as the published method does."""
    scorer: str = ""
    """A file of scorer weights from `benchmarks/train_scorer.py`, in place of the shipped ones."""
    rounds: int = 40
    """The most rounds before MEAformer is trained. They stop earlier once they settle."""
    found_seeds: int = 1000
    """How many seeds the published method takes by similarity."""
    csls_neighbours: int = 3
    """The k of CSLS."""

    def __post_init__(self) -> None:
        if faults := list(self._faults()):
            raise InputError(f"Bad settings: {'; '.join(faults)}.")
        for name in ("without", "must_agree", "encode_all"):
            object.__setattr__(self, name, tuple(sorted(set(getattr(self, name)))))

    @classmethod
    def of(cls, preset: str = "default", **changes: Any) -> Self:
        """A preset with some of its fields changed. A model that is named here encodes everything."""
        if preset not in get_args(Preset):
            raise InputError(f"There is no preset {preset!r}; choose from {', '.join(PRESETS)}.")
        known = [field.name for field in fields(cls)]
        if unknown := [_suggest(name, known) for name in changes if name not in known]:
            raise InputError(f"Unknown settings: {', '.join(unknown)}.")
        named = [kind for kind in get_args(Encoded) if changes.get(f"{kind}_model")]
        return cls(**{"encode_all": named, **PRESETS[preset], **changes})

    def defers(self, kind: Encoded) -> bool:
        """Whether names or images wait for their model until cheap evidence has been tried. Only the defaults do."""
        is_default = getattr(self, f"{kind}_model") == getattr(Settings, f"{kind}_model")
        return is_default and self.collective and kind not in self.encode_all

    def _faults(self) -> Iterator[str]:
        faults = [
            f"{field.name} must be {wanted}, not {getattr(self, field.name)!r}"
            for field in fields(self)
            if (wanted := _unmet(field.name, field.type, getattr(self, field.name)))
        ]
        yield from faults
        if not faults and self.width % self.attention_heads:
            yield "width must be a multiple of attention_heads"
        if not faults and self.seed_from in self.without:
            yield f"seeds cannot come from {self.seed_from}s in a run without {self.seed_from}s"


PRESETS: Mapping[str, Mapping[str, Any]] = {
    "default": {},
    "paper": {
        "pad_bags": True,
        "log_counts": False,
        "width": 300,
        "feed_forward": 400,
        "dropout": 0.1,
        "epochs": 250,
        "min_steps": 0,
        "batch_size": 3500,
        "fan_out": 0,
        "learning_rate": 5e-4,
        "held_out": 0.1,
        "collective": False,
    },
}

# Other integers are at least 1, and other numbers at least 0.
_RANGES: Mapping[str, tuple[float, float]] = {
    "threshold": (0, 1),
    "random_seed": (0, 2**32 - 1),
    "image_size": (28, 1024),
    "feed_forward": (0, math.inf),
    "dropout": (0, 0.9),
    "temperature": (0.02, math.inf),  # exp(1 / temperature) must fit a float32, with room for sums
    "epochs": (0, math.inf),
    "fan_out": (0, math.inf),
    "min_steps": (0, math.inf),
    "warm_up": (0, 1),
    "held_out": (0, 0.5),
    "patience": (0, math.inf),
}


def _unmet(name: str, kind: Any, value: Any) -> str | None:
    """What the value should have been, or None if it will do."""
    if kind == tuple[str, ...]:
        fits = isinstance(value, list | tuple | set) and all(isinstance(item, str) for item in value)
        return None if fits else "a list of texts"
    if get_origin(kind) is tuple:
        choices = get_args(get_args(kind)[0])
        fits = isinstance(value, list | tuple | set) and all(item in choices for item in value)
        return None if fits else f"a list out of {', '.join(choices)}"
    if get_origin(kind) is Literal:
        return None if value in get_args(kind) else f"one of {', '.join(get_args(kind))}"
    if kind in (bool, str):
        return None if isinstance(value, kind) else "true or false" if kind is bool else "text"
    low, high = _RANGES.get(name, (1 if kind is int else 0, math.inf))
    if isinstance(value, int | kind) and not isinstance(value, bool) and low <= value <= high and value < math.inf:
        return None
    bounds = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
    return f"a {'whole ' if kind is int else ''}number {bounds}"


def _suggest(name: str, known: list[str]) -> str:
    close = difflib.get_close_matches(name, known, n=1)
    return f"{name} (did you mean {close[0]}?)" if close else name
