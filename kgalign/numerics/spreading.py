"""Runs a function over many items at once: on this machine's cores, or wherever a caller's `Spread` sends them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import Protocol, TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")


class Spread(Protocol):
    """Works like `map`. The function and the items can be pickled, and a call may be repeated without harm."""

    def __call__(self, function: Callable[[Item], Result], items: Iterable[Item], /) -> Iterator[Result]: ...


class GpuJob(partial[Result]):
    """A function that uses a GPU where there is one, so a cluster should reserve one for it."""


def on_threads(function: Callable[[Item], Result], items: Iterable[Item], /) -> Iterator[Result]:
    """Gives each of torch's threads an item of its own, which is faster than sharing out every operation."""
    threads = torch.get_num_threads()
    card = torch.cuda.current_device() if torch.cuda.is_initialized() else None
    pool = ThreadPoolExecutor(threads, initializer=_start_thread, initargs=(card,))
    try:
        for future in ahead((pool.submit(function, item) for item in items), 4 * threads):
            yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)  # or threads that start later would have one too


def _start_thread(card: int | None) -> None:
    torch.set_num_threads(1)
    if card is not None:  # a new thread starts on card 0, whichever the caller chose
        torch.cuda.set_device(card)


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """The items in order, `size` at a time."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def ahead(items: Iterable[Item], count: int) -> Iterator[Item]:
    """The items in order, drawn `count` before they are needed."""
    waiting: deque[Item] = deque()
    for item in items:
        waiting.append(item)
        if len(waiting) > count:
            yield waiting.popleft()
    yield from waiting
