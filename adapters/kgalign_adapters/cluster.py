"""Spreads encoding and neighbour search over a Ray cluster that is already running."""

import logging
import socket
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from kgalign.errors import InputError
from kgalign.settings import Device

if TYPE_CHECKING:
    from kgalign.numerics.spreading import Spread

Item = TypeVar("Item")
Output = TypeVar("Output")

_RETRIES = 10
"""A task is pure, so it may run again for as long as nodes keep dying under it."""
_WAITING_PER_CORE = 4
"""Tasks in flight: enough that no core idles, and few enough that their inputs fit in memory."""
_CONNECT_SECONDS = 10
"""A head node that is there answers well within this."""


@contextmanager
def ray_cluster(address: str, device: Device = "auto") -> Iterator["Spread"]:
    """A `map` for `align`. `address` is the head node's HOST:PORT, or "auto" on one of the cluster's machines.

    A task takes a core. One that encodes also takes a GPU, if the cluster has any and `device` is not "cpu".

    >>> with ray_cluster("auto") as cluster:  # doctest: +SKIP
    ...     alignment = align(load("kg1.ttl"), load("kg2.ttl"), map=cluster)
    """
    if not find_spec("ray"):
        raise InputError("Ray is not installed. Install kgalign with its ray extra: pip install '.[ray]'.")
    import ray

    from kgalign.numerics.spreading import GpuJob, ahead

    if ray.is_initialized():
        raise InputError("This process is connected to Ray already. Call ray.shutdown() first.")
    try:
        if address != "auto":
            socket.create_connection(_host_and_port(address), _CONNECT_SECONDS).close()  # Ray would try for minutes
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, RuntimeError) as error:
        raise InputError(f"Cannot join the Ray cluster at {address}: {_first_line(error)}.") from error
    gpus = int(device != "cpu" and ray.cluster_resources().get("GPU", 0) > 0)
    remote = ray.remote(num_cpus=1, max_retries=_RETRIES, max_calls=0, scheduling_strategy="SPREAD")
    call: Any = remote(_call)

    def spread(function: Callable[[Item], Output], items: Iterable[Item], /) -> Iterator[Output]:
        task = call.options(num_gpus=gpus if isinstance(function, GpuJob) else 0)
        shared, own = ray.put(function), version("kgalign")
        waiting = _WAITING_PER_CORE * int(ray.cluster_resources().get("CPU", 1))
        try:
            yield from map(ray.get, ahead((task.remote(own, shared, item) for item in items), waiting))
        except ray.exceptions.RayError as error:
            cause = _first_line(getattr(error, "cause", error))
            raise InputError(f"A task failed on the Ray cluster at {address}: {cause}.") from error

    try:
        yield spread
    finally:
        ray.shutdown()


def _call(wanted: str, function: Callable[[Item], Output], item: Item) -> Output:
    if version("kgalign") != wanted:
        raise InputError(f"{socket.gethostname()} has kgalign {version('kgalign')}, and this machine {wanted}")
    return function(item)


def _host_and_port(address: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{address}")
        if parts.hostname and parts.port and parts.netloc == address:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise InputError(f"A Ray address is the head node's HOST:PORT, or auto; not {address!r}.")


def _first_line(error: object) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")
