"""The files of a side, with those in its folders and zip archives."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

from kgalign.errors import InputError
from kgalign.figures import counted
from kgalign_adapters.read.formats import SYNTAXES, TABLES, is_table, syntax_of
from kgalign_adapters.read.streams import STANDARD_INPUT, extension, is_archive, members
from kgalign_adapters.read.vocabulary import IMAGE_FILE

_NOT_ALWAYS_RDF = (".xml", ".json", ".jsonl", ".ndjson")
_NAMED = 5
"""Skipped files that a note names. It counts the rest."""


class SideFiles(NamedTuple):
    """`folders` gives each file to read the folder that its relative paths start from. `notes` name the others."""

    folders: dict[Path, Path]
    notes: list[str]


def side_files(paths: Sequence[Path]) -> SideFiles:
    """The given files, and the RDF files at any depth in the given folders and archives."""
    folders: dict[Path, Path] = {}
    skipped: dict[Path, list[Path]] = {}
    for path in paths:
        if path.is_dir():
            chosen, skipped[path] = _choose(path, sorted(_walk(path)))
            folders |= dict.fromkeys(chosen, path)
        elif is_archive(path):
            chosen, skipped[path] = _choose(path, members(path))
            folders |= dict.fromkeys(chosen, path.parent)
        else:
            _check_file(path)
            folders[path] = path.parent
    distinct = {file.resolve(): file for file in folders}
    notes = []
    for path, files in skipped.items():
        if unread := [file for file in files if file.resolve() not in distinct]:
            count = counted(len(unread), "file")
            notes.append(f"{count} in {path} not read: {_list(path, unread)}. --add reads one by its name.")
    return SideFiles({file: folders[file] for file in distinct.values()}, notes)


def is_read_from_folders(path: Path) -> bool:
    return extension(path) in SYNTAXES and extension(path) not in _NOT_ALWAYS_RDF and not path.name.startswith(".")


def _check_file(path: Path) -> None:
    if path != STANDARD_INPUT and not path.is_file():
        problem = "is not a regular file. Give - to read from standard input" if path.exists() else "does not exist"
        raise InputError(f"{path} {problem}.")
    if not is_table(path):
        syntax_of(path)


def _choose(container: Path, files: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """What to read, and what is left out besides images. Without plain RDF, a single file of data will do."""
    files = [file for file in files if not _is_clutter(file.relative_to(container))]
    data = [file for file in files if extension(file) in (*SYNTAXES, *TABLES)]
    chosen = list(filter(is_read_from_folders, files)) or (data if len(data) == 1 else [])
    if not chosen:
        others = f", only {_list(container, files)}. Name the files to read" if files else ""
        raise InputError(f"{container} holds no .nt, .nq, .ttl, .trig, .rdf, .owl or .jsonld file{others}.")
    return chosen, sorted(set(files) - set(chosen))


def _is_clutter(path: Path) -> bool:
    """Images, and what systems and tools leave behind. A hidden file of RDF is worth a mention."""
    in_hidden_folder = any(part.startswith((".", "__MACOSX")) for part in path.parent.parts)
    is_hidden = path.name.startswith("._") or (path.name.startswith(".") and extension(path) not in SYNTAXES)
    return in_hidden_folder or is_hidden or bool(IMAGE_FILE.search(path.name))


def _walk(folder: Path) -> Iterator[Path]:
    """Every file, behind symbolic links too. Archives give their members."""
    seen = {folder.resolve()}
    for parent, folders, files in os.walk(folder, onerror=_refuse, followlinks=True):
        new = {Path(parent, name).resolve(): name for name in sorted(folders) if not name.startswith(".")}
        folders[:] = [name for place, name in new.items() if place not in seen]
        seen.update(new)
        for path in (Path(parent, name) for name in files):
            inside = members(path) if is_archive(path) and not path.name.startswith(".") else []
            yield from inside if any(map(is_read_from_folders, inside)) else [path]


def _refuse(error: OSError) -> NoReturn:
    raise InputError(f"Cannot read the folder {error.filename}: {error.strerror}.") from error


def _list(container: Path, files: Sequence[Path]) -> str:
    names = ", ".join(str(file.relative_to(container)) for file in files[:_NAMED])
    return f"{names} and {len(files) - _NAMED:,} more" if len(files) > _NAMED else names
