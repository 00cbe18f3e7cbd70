"""The hook through which a run keeps its state, so that it can carry on after an interruption."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

from numpy.typing import NDArray

State = Mapping[str, NDArray[Any]]


class Checkpoints(Protocol):
    """The states of one run, by stage. Whoever provides it makes sure that inputs and settings have not changed."""

    def load(self, stage: str) -> State | None:
        """The state that was last saved for `stage`, if any."""

    def offer(self, stage: str, state: Callable[[], State]) -> None:
        """Save `state()`, whose arrays go on changing, unless the last save is too recent to be worth another."""


class NoCheckpoints:
    """Keeps nothing."""

    def load(self, stage: str) -> State | None:
        return None

    def offer(self, stage: str, state: Callable[[], State]) -> None:
        pass
