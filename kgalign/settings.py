"""Everything that can be set, with the presets. docs/settings.md describes each field."""

import difflib
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal, Self, get_args, get_origin

from kgalign.errors import InputError

Preset = Literal["default", "paper"]
Omission = Literal["name", "value", "image", "attribute", "relation", "graph"]
SeedSource = Literal["auto", "image", "name", "value"]
Device = Literal["auto", "cpu", "cuda"]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The settings of a run. `Settings()` is the default preset; `Settings.of("paper", epochs=50)` varies another."""

    without: tuple[Omission, ...] = ()
    seed_from: SeedSource = "auto"
    threshold: float = 0.75
    many: bool = False
    must_agree: tuple[str, ...] = ()
    device: Device = "auto"
    memory_limit: float = 0
    random_seed: int = 0

    # Features
    name_model: str = "sentence-transformers/LaBSE"
    image_model: str = "facebook/dinov2-small"
    image_size: int = 112
    trim_images: bool = True
    bag_size: int = 1000
    pad_bags: bool = False
    log_counts: bool = True

    # MEAformer
    width: int = 128
    graph_layers: int = 2
    graph_heads: int = 2
    attention_heads: int = 1
    feed_forward: int = 0
    dropout: float = 0.0
    temperature: float = 0.1

    # Training
    epochs: int = 1
    min_steps: int = 60
    batch_size: int = 256
    fan_out: int = 8
    accumulation: int = 1
    learning_rate: float = 5e-3
    weight_decay: float = 1e-4
    clip_norm: float = 1.0
    warm_up: float = 0.15
    held_out: float = 0.25
    check_every: int = 5
    patience: int = 0
    replay: bool = False
    iterative: bool = False
    probation: int = 10

    # Matching
    collective: bool = True
    scorer: str = ""
    rounds: int = 40
    found_seeds: int = 1000
    csls_neighbours: int = 3

    def __post_init__(self) -> None:
        if faults := list(self._faults()):
            raise InputError(f"Bad settings: {'; '.join(faults)}.")
        for name in ("without", "must_agree"):
            object.__setattr__(self, name, tuple(sorted(set(getattr(self, name)))))

    @classmethod
    def of(cls, preset: str = "default", **changes: Any) -> Self:
        """A preset with some of its fields changed."""
        if preset not in get_args(Preset):
            raise InputError(f"There is no preset {preset!r}; choose from {', '.join(PRESETS)}.")
        known = [field.name for field in fields(cls)]
        if unknown := [_suggest(name, known) for name in changes if name not in known]:
            raise InputError(f"Unknown settings: {', '.join(unknown)}.")
        return cls(**{**PRESETS[preset], **changes})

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
