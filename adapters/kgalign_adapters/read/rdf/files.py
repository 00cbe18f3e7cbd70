"""Finding a side's files, and opening them whatever their compression."""

import bz2
import gzip
import hashlib
import lzma
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

from pyoxigraph import RdfFormat

from kgalign.errors import InputError
from kgalign_adapters.limits import MAX_TERM_LENGTH

SYNTAXES = {
    ".nt": RdfFormat.N_TRIPLES,
    ".ntriples": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".nquads": RdfFormat.N_QUADS,
    ".ttl": RdfFormat.TURTLE,
    ".turtle": RdfFormat.TURTLE,
    ".n3": RdfFormat.TURTLE,
    ".trig": RdfFormat.TRIG,
    ".rdf": RdfFormat.RDF_XML,
    ".rdfs": RdfFormat.RDF_XML,
    ".owl": RdfFormat.RDF_XML,
    ".xml": RdfFormat.RDF_XML,
    ".jsonld": RdfFormat.JSON_LD,
    ".json": RdfFormat.JSON_LD,
}
_OPENERS: dict[str, Callable[[Path], BufferedIOBase]] = {
    ".gz": gzip.GzipFile,
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
}
_BLOCK_BYTES = 2**17
_NOT_ALWAYS_RDF = (".xml", ".json")


def extension(path: Path) -> str:
    """The extension that tells what is in `path`, under any compression."""
    return Path(path.stem if path.suffix.lower() in _OPENERS else path.name).suffix.lower()


def syntax_of(path: Path) -> RdfFormat:
    if extension(path) not in SYNTAXES:
        raise InputError(
            f"Cannot tell the syntax of {path} from its name. It must end in .nt, .nq, .ttl, .trig, .rdf, .owl or "
            ".jsonld, which .gz, .bz2 or .xz may follow."
        )
    return SYNTAXES[extension(path)]


def graph_files(paths: Sequence[Path]) -> dict[Path, Path]:
    """The given files, and the RDF files at any depth in the given folders, each with the graph's folder."""
    files: dict[Path, Path] = {}
    for path in paths:
        if path.is_dir():
            inside = [file for file in sorted(path.rglob("*")) if _is_graph(file.relative_to(path)) and file.is_file()]
            if not inside:
                raise InputError(f"The folder {path} holds no .nt, .nq, .ttl, .trig, .rdf, .owl or .jsonld file.")
            files |= dict.fromkeys(inside, path)
        elif not path.exists():
            raise InputError(f"{path} does not exist.")
        else:
            syntax_of(path)
            files[path] = path.parent
    return {file: files[file] for file in {file.resolve(): file for file in files}.values()}


def _is_graph(path: Path) -> bool:
    hidden = any(part.startswith(".") for part in path.parts)
    return not hidden and extension(path) in SYNTAXES and extension(path) not in _NOT_ALWAYS_RDF


@contextmanager
def opened(path: Path) -> Iterator[BufferedIOBase]:
    """The decompressed bytes of `path`, after any byte-order mark. Faults in reading them become InputErrors."""
    opener = _OPENERS.get(path.suffix.lower())
    try:
        with opener(path) if opener else path.open("rb") as stream:
            if stream.read(len(BOM_UTF8)) != BOM_UTF8:
                stream.seek(0)
            yield stream
    except EOFError as error:
        raise InputError(f"{path} is cut short: its compressed data ends too early.") from error
    except (OSError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error


def blocks(stream: BufferedIOBase) -> Iterator[bytes]:
    """`stream` in pieces that end where a line does, unless that line is over the limit."""
    while block := stream.read(_BLOCK_BYTES):
        yield block + stream.readline(MAX_TERM_LENGTH + 1)


def digest(path: Path) -> str:
    """The SHA-256 of a file."""
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def checksum(digests: Collection[str]) -> str:
    """The digest of one file; for several, the SHA-256 of their sorted digests."""
    joined = "".join(sorted(digests))
    return joined if len(digests) == 1 else hashlib.sha256(joined.encode()).hexdigest()
