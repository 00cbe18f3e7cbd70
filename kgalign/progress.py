"""The hook through which long work reports its progress."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

T = TypeVar("T")


class Progress(Protocol):
    """Yields `steps` unchanged while showing how far they have come. `total` is for steps that have no length."""

    def __call__(self, steps: Iterable[T], label: str, total: int | None = None) -> Iterable[T]: ...


def silent(steps: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    """Show nothing."""
    return steps
