"""The bytes of an input: a file in any compression, a member of a zip archive, or standard input.

A member has the path that it would have if its archive were a folder.
"""

import bz2
import gzip
import hashlib
import lzma
import shutil
import sys
import tempfile
import zipfile
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cache
from io import BufferedIOBase
from pathlib import Path
from typing import IO, Any, cast

from kgalign.errors import InputError
from kgalign_adapters.read.limits import MAX_TERM_LENGTH

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

STANDARD_INPUT = Path("<stdin>")
_DECOMPRESSORS: dict[str, Callable[[Any], Any]] = {
    ".gz": gzip.open,
    ".gzip": gzip.open,
    ".bz2": bz2.open,
    ".bzip2": bz2.open,
    ".xz": lzma.open,
    ".zst": zstd.open,
    ".zstd": zstd.open,
}
_FAULTS = (OSError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile, NotImplementedError)
_BLOCK_BYTES = 2**17
"""Large enough to be parsed in one call, and small enough that one bad line slows little else."""


def input_path(name: str | Path) -> Path:
    return STANDARD_INPUT if str(name) == "-" else Path(name)


def extension(path: Path) -> str:
    """The extension that tells what is in `path`, under any compression."""
    return Path(path.stem if path.suffix.lower() in _DECOMPRESSORS else path.name).suffix.lower()


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def members(archive: Path) -> list[Path]:
    with _reading(archive), zipfile.ZipFile(archive) as content:
        files = [entry for entry in content.infolist() if not entry.is_dir()]
    for entry in files:
        if entry.flag_bits & 1:
            raise InputError(f"{archive} needs a password. Unpack it first.")
        if Path(entry.filename).anchor or ".." in Path(entry.filename).parts:
            raise InputError(f"{archive} holds {entry.filename!r}, which lies outside it. Unpack it first.")
    return sorted(archive / entry.filename for entry in files)


def on_disk(path: Path) -> Path:
    """The file that holds `path`: itself, its archive, or what standard input was redirected from."""
    if path == STANDARD_INPUT:
        return Path("/dev/stdin").resolve()
    return next(filter(is_archive, path.parents), path).resolve()


@contextmanager
def stored(path: Path) -> Iterator[tuple[IO[bytes], int]]:
    """The bytes of `path` before decompression, and their number. Faults in reading them become InputErrors."""
    with _reading(path):
        if archive := next(filter(is_archive, path.parents), None):
            with zipfile.ZipFile(archive) as content:
                entry = next(each for each in content.infolist() if archive / each.filename == path)
                with content.open(entry) as member:
                    yield member, entry.file_size
        else:
            place = Path(_spooled(sys.stdin.buffer).name) if path == STANDARD_INPUT else path
            with place.open("rb") as file:
                yield file, place.stat().st_size


@contextmanager
def decompressed(file: IO[bytes], path: Path) -> Iterator[BufferedIOBase]:
    """What `file` holds, after any byte-order mark of UTF-8."""
    decompress = _DECOMPRESSORS.get(path.suffix.lower())
    with decompress(file) if decompress else file as stream:
        if stream.read(len(BOM_UTF8)) != BOM_UTF8:
            stream.seek(0)
        yield cast(BufferedIOBase, stream)


@contextmanager
def opened(path: Path) -> Iterator[BufferedIOBase]:
    with stored(path) as (file, _), decompressed(file, path) as stream:
        yield stream


def blocks(stream: BufferedIOBase) -> Iterator[bytes]:
    """`stream` in pieces that end where a line does, unless that line is over the limit."""
    while block := stream.read(_BLOCK_BYTES):
        yield block + stream.readline(MAX_TERM_LENGTH + 1)


def digest(path: Path) -> str:
    """The SHA-256 of a file."""
    with stored(path) as (file, _):
        return hashlib.file_digest(cast(BufferedIOBase, file), "sha256").hexdigest()


def checksum(digests: Collection[str]) -> str:
    """The digest of one file; for several, the SHA-256 of their sorted digests."""
    joined = "".join(sorted(digests))
    return joined if len(digests) == 1 else hashlib.sha256(joined.encode()).hexdigest()


@cache
def _spooled(stream: IO[bytes]) -> IO[bytes]:
    """A copy that can be read more than once, and lasts until the process ends."""
    if stream.isatty():
        raise InputError("- stands for standard input, but nothing is piped into it.")
    copy = tempfile.NamedTemporaryFile(prefix="kgalign-")  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    copy.flush()
    return copy


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except EOFError as error:
        raise InputError(f"{path} is cut short: its compressed data ends too early.") from error
    except _FAULTS as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
