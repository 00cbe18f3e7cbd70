"""Links as files. The extension chooses the format."""

import logging
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from kgalign.alignment import Link
from kgalign.errors import InputError
from kgalign.known import IriPair
from kgalign_adapters.atomic import replacing
from kgalign_adapters.write import oaei, rdf, sssom, tables
from kgalign_adapters.write.details import Details
from kgalign_adapters.write.link_set import SAME_AS, LinkSet

_log = logging.getLogger(__name__)

STANDARD_OUTPUT = "-"
FORMATS: dict[str, Callable[[LinkSet], str]] = {
    ".nt": rdf.n_triples,
    ".ttl": rdf.turtle,
    ".nq": rdf.n_quads,
    ".sssom.tsv": sssom.sssom,
    ".tsv": tables.tsv,
    ".csv": tables.csv,
    ".rdf": oaei.alignment_xml,
    ".xml": oaei.alignment_xml,
}


def write_links(
    links: Sequence[Link],
    target: str | Path,
    *,
    predicate: str = SAME_AS,
    graph: str | None = None,
    details: Mapping[IriPair, Details] | None = None,
) -> list[str]:
    """Write the whole file, or leave it as it was. Returns what the user should be told, one sentence each.

    A target that a user chose goes through `results.write_alignment`, which protects the run and its inputs.

    Args:
        target: A file with an extension in `FORMATS`, or `-` for N-Triples on standard output.
        predicate: An IRI, or a well-known name such as `skos:exactMatch`.
        graph: The named graph, for N-Quads.
        details: What the formats that people read add to each link.
    """
    check_target(target, graph=graph)
    link_set = LinkSet.of(links, predicate=predicate, graph=graph, details=details)
    write_bytes(_format_of(target)(link_set).encode(), target)
    _log.info("Wrote %d links to %s.", len(link_set.links), target)
    return link_set.notes


def write_bytes(content: bytes, target: str | Path) -> None:
    if str(target) == STANDARD_OUTPUT:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
        return
    try:
        with replacing(Path(target)) as draft:
            draft.write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}.") from error


def shows_details(target: str | Path) -> bool:
    return _format_of(target) in (sssom.sssom, tables.tsv, tables.csv)


def check_target(target: str | Path, *, graph: str | None = None) -> None:
    """Refuse an unknown extension or a place that cannot be written. It changes nothing, so call it early."""
    if _format_of(target) is not rdf.n_quads and graph is not None:
        raise InputError(f"{target} cannot hold a named graph. Write N-Quads (.nq), or name no graph.")
    check_place(target)


def check_place(target: str | Path) -> None:
    if str(target) == STANDARD_OUTPUT:
        return
    path = Path(os.path.realpath(target))
    if not os.path.isdir(path.parent):  # noqa: PTH112 - Path.is_dir raises where it may not look
        raise InputError(f"Cannot write {target}: the folder {Path(target).parent} does not exist.")
    if not os.access(path.parent, os.W_OK | os.X_OK):
        raise InputError(f"Cannot write {target}: its folder is read-only.")
    if os.path.lexists(path) and not path.is_file():
        raise InputError(f"Cannot write {target}: it is {'a folder' if path.is_dir() else 'not a regular file'}.")
    if os.path.lexists(path) and not os.access(path, os.W_OK):
        raise InputError(f"Cannot write {target}: it is read-only.")


def _format_of(target: str | Path) -> Callable[[LinkSet], str]:
    if str(target) == STANDARD_OUTPUT:
        return rdf.n_triples
    for extension, serialise in FORMATS.items():
        if str(target).lower().endswith(extension):
            return serialise
    raise InputError(
        f"Cannot tell which format to write {target} in. End its name with one of {', '.join(FORMATS)}. "
        "A table's own rows are written by export --table."
    )
