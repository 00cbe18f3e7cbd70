"""Small copies of downloaded images. Runs may share them, and a damaged one is fetched again."""

from pathlib import Path

from kgalign.cache_folder import cache_folder
from kgalign.errors import InputError
from kgalign.features.cache import digest
from kgalign_adapters.atomic import replacing

_CHECK_BYTES = len(digest(b""))


def get(url: str) -> bytes | None:
    try:
        stored = _path(url).read_bytes()
    except OSError:
        return None
    check, content = stored[:_CHECK_BYTES], stored[_CHECK_BYTES:]
    return content if digest(content) == check else None


def holds(url: str) -> bool:
    return _path(url).is_file()


def put(url: str, content: bytes) -> None:
    path = _path(url)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(digest(content) + content)
    except OSError as error:
        raise InputError(
            f"Cannot use the cache {path.parent}: {error.strerror}. KGALIGN_CACHE sets its folder."
        ) from error


def _path(url: str) -> Path:
    key = digest(url.encode(errors="surrogatepass")).hex()
    return cache_folder() / "images" / key[:2] / key[2:]
