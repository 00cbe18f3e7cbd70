"""Compiles loops with numba, and keeps the machine code from run to run."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

from kgalign.cache_folder import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """`numba.njit` without the GIL. Where numba's own folders are read-only, the code goes to kgalign's cache."""

    def decorate(function: Function) -> Function:
        compiled: Any = numba.njit(nogil=True, **options)(function)
        config: Any = numba.config
        own = config.CACHE_DIR
        for folder in (own, str(cache_folder() / "kernels")):
            config.CACHE_DIR = folder
            with suppress(RuntimeError):  # no folder can be written
                compiled.enable_caching()
                break
        config.CACHE_DIR = own
        return cast(Function, compiled)

    return decorate
