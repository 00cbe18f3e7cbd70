"""Reads a pickled dict of numpy vectors without running anything that the pickle names.

The few names that such a pickle needs are given stand-ins, which only take numbers out of bytes. Not even numpy's own
constructors are reachable, since an array of objects can be made to point at any memory.
"""

import pickle
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from kgalign.errors import InputError
from kgalign.graph import Floats
from kgalign_adapters.messages import excerpt


def read_vectors(path: Path) -> dict[int, Floats]:
    """The vector of each entity id."""
    try:
        with path.open("rb") as file:
            table = _Unpickler(file, encoding="latin1").load()
        return {int(key): _vector(value) for key, value in table.items()}
    except Exception as error:  # a damaged pickle can raise nearly anything
        cause = excerpt(str(error)) or type(error).__name__
        raise InputError(f"Cannot read {path} as a pickled dict from ids to vectors: {cause}") from error


class _Number:
    """Stands in for a dtype."""

    def __init__(self, code: str, *flags: object) -> None:
        if not re.fullmatch("[fiu][1248]", code):
            raise pickle.UnpicklingError(f"it holds values of the type {code!r}, which are not numbers")
        self.code, self.big_endian = code, False

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.big_endian = state[1] == ">"

    def read(self, data: str | bytes) -> Any:
        content = data.encode("latin1") if isinstance(data, str) else data
        return np.frombuffer(content, "<>"[self.big_endian] + self.code)


class _Array:
    """Stands in for an array."""

    def __init__(self, values: Any = ()) -> None:
        self.values = values

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        *_, shape, number, _, data = state
        self.values = _Number.read(number, data).reshape(shape)


_STAND_INS: dict[str, Callable[..., object]] = {
    "numpy.dtype": _Number,
    "numpy.ndarray": lambda: None,  # it is named, but never called
    "numpy.core.multiarray._reconstruct": lambda *ignored: _Array(),
    "numpy.core.multiarray.scalar": lambda number, data: _Number.read(number, data).item(),
    "numpy.core.numeric._frombuffer": lambda data, number, shape, _: _Array(_Number.read(number, data).reshape(shape)),
    "_codecs.encode": lambda text, _: text,
    "collections.OrderedDict": dict,
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        stand_in = _STAND_INS.get(f"{module}.{name}".replace("numpy._core", "numpy.core"))
        if stand_in is None:
            raise pickle.UnpicklingError(f"it asks to run {module}.{name}, and no code in a pickle is run")
        return lambda *arguments: stand_in(*arguments)  # a new function, as a pickle can set attributes on it


def _vector(value: object) -> Floats:
    return np.asarray(value.values if isinstance(value, _Array) else value, np.float32).squeeze()
