"""Vectors on disk, keyed by content and model, so that nothing is encoded twice."""

import hashlib
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from kgalign.cache_folder import cache_folder
from kgalign.errors import InputError
from kgalign.graph import Floats

T = TypeVar("T")
Halves = NDArray[np.float16]
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def digest(content: bytes) -> bytes:
    """The key of `content`."""
    return hashlib.blake2b(content, digest_size=16).digest()


def model_identity(model: str) -> str:
    """A hub model is known by its name; a folder also by its files, which may change under the same name."""
    if not Path(model).is_dir():
        return model
    files = sorted(path for path in Path(model).resolve().rglob("*") if path.is_file())
    return repr([(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files])


class VectorCache:
    """One encoder's vectors in an SQLite file, which several runs may share."""

    def __init__(self, encoder: str) -> None:
        self.path = cache_folder() / "vectors" / f"{digest(encoder.encode()).hex()}.sqlite"

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Halves]:
        """The vectors that are stored and intact."""

        def select(database: sqlite3.Connection) -> list[tuple[bytes, bytes, int]]:
            return [row for key in keys for row in database.execute("SELECT * FROM vectors WHERE key = ?", (key,))]

        return {key: _unpack(blob) for key, blob, check in self._transact(select) if zlib.crc32(blob) == check}

    def put(self, keys: Sequence[bytes], vectors: Iterable[Floats]) -> dict[bytes, Halves]:
        """Store a batch, and return it rounded as `get` will, so that a first run equals a second."""
        blobs = {key: vector.astype("<f2").tobytes() for key, vector in zip(keys, vectors, strict=True)}
        rows = [(key, blob, zlib.crc32(blob)) for key, blob in blobs.items()]
        self._transact(lambda database: database.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows))
        return {key: _unpack(blob) for key, blob in blobs.items()}

    def _transact(self, work: Callable[[sqlite3.Connection], T], *, mend: bool = True) -> T:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=600)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB, crc INTEGER)")
                return work(database)
        except (OSError, sqlite3.DatabaseError) as error:
            if mend and getattr(error, "sqlite_errorcode", None) in _DAMAGED:
                self.path.unlink(missing_ok=True)
                return self._transact(work, mend=False)
            raise InputError(f"Cannot use the cache {self.path}: {error}. KGALIGN_CACHE sets its folder.") from error


def _unpack(blob: bytes) -> Halves:
    return np.frombuffer(blob, "<f2")
