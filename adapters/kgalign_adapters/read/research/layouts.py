"""The folders in which MEAformer's and OpenEA's data sets come."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from kgalign.errors import InputError
from kgalign.graph import Floats, Literal
from kgalign_adapters.messages import excerpt
from kgalign_adapters.read.faults import refusal
from kgalign_adapters.read.rdf.literals import typed_literal
from kgalign_adapters.read.research.benchmark import Benchmark, Pairs, Side, Split, benchmark_of
from kgalign_adapters.read.research.pickles import read_vectors

_MARKS = ("ent_ids_1", "rel_triples_1")
_QUOTED = re.compile(r'"(.*)"(?:@([A-Za-z0-9-]+)|\^\^<(.*)>)?', re.DOTALL)
_PRESENT = Literal("true")
"""The value of an attribute of which only the key is known. An empty one would count as no attribute at all."""


def load_benchmark(
    folder: str | Path, *, image_vectors: str | Path | None = None, names: str | Path | None = None, images: bool = True
) -> Benchmark:
    """Read a data set in either layout.

    Args:
        folder: The one with `ent_ids_1`, as in `mmkg/DBP15K/zh_en`, or with `rel_triples_1`, as in `D_W_15K_V1`.
        image_vectors, names: MEAformer's pickle and translated names, if not where its download has them.
        images: False leaves the image vectors, which are large, unread.
    """
    folder = Path(os.path.abspath(folder))  # noqa: PTH100 - its neighbours are those of a link, not of its target
    if (folder / "ent_ids_1").is_file():
        pickle = Path(image_vectors) if image_vectors else _downloaded_vectors(folder)
        translations = Path(names) if names else _downloaded_names(folder)
        return _meaformer(folder, read_vectors(pickle) if pickle and images else {}, _names(translations))
    if (folder / "rel_triples_1").is_file():
        if image_vectors or names:
            raise InputError(f"{folder} is in OpenEA's layout, which has no ids for image vectors or names to go by.")
        return _openea(folder)
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. An archive must be unpacked first.")
    below = (path for depth in ("*", "*/*", "*/*/*") for name in _MARKS for path in folder.glob(f"{depth}/{name}"))
    hint = next((f" Try {path.parent}." for path in sorted(below)), "")
    raise InputError(f"{folder} holds neither MEAformer's ent_ids_1 nor OpenEA's rel_triples_1.{hint}")


def _meaformer(folder: Path, vectors: Mapping[int, Floats], names: Mapping[int, str]) -> Benchmark:
    entities = [_Entities(folder / f"ent_ids_{number}") for number in (1, 2)]
    sides = []
    for number, own in enumerate(entities, 1):
        triples, keys = folder / f"triples_{number}", folder / f"training_attrs_{number}"
        edges = [
            (own.label(head, triples, line), f"urn:kgalign:relation:{kind}", own.label(tail, triples, line))
            for line, (head, kind, tail) in _rows(triples, 3)
        ]
        known = set(own.labels.values())
        rows = [cells for _, cells in _rows(keys) if cells[0] in known] if keys.exists() else []
        attributes = [(entity, key, _PRESENT) for entity, *some in rows for key in some if key]
        own_names = {label: names[id_] for id_, label in own.labels.items() if id_ in names}
        images = {label: vectors[id_] for id_, label in own.labels.items() if id_ in vectors}
        sides.append(Side(known, edges, attributes, own_names, images))
    path = folder / "ill_ent_ids"
    links = [(entities[0].label(a, path, line), entities[1].label(b, path, line)) for line, (a, b) in _rows(path, 2)]
    name = folder.name if folder.name not in ("norm", "dense") else folder.parent.name
    return benchmark_of(name, sides[0], sides[1], links)


class _Entities:
    """The label of each id in an `ent_ids` file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.labels: dict[int, str] = {}
        for line, (id_, label) in _rows(path, 2):
            if not id_.isdecimal():
                raise refusal(path, line, f"{excerpt(id_)!r} is not an id")
            self.labels[int(id_)] = label

    def label(self, id_: str, used_in: Path, line: int) -> str:
        if not id_.isdecimal() or int(id_) not in self.labels:
            raise refusal(used_in, line, f"{excerpt(id_)!r} is not an id in {self.path.name}")
        return self.labels[int(id_)]


def _downloaded_vectors(folder: Path) -> Path | None:
    """In `mmkg/pkls`, named after the language pair or the data set."""
    files = [f"{folder.name}_GA_id_img_feature_dict.pkl", f"{folder.parent.name}_id_img_feature_dict.pkl"]
    return next((path for file in files if (path := folder.parent.parent / "pkls" / file).is_file()), None)


def _downloaded_names(folder: Path) -> Path | None:
    path = folder.parent / "translated_ent_name" / f"dbp_{folder.name}.json"
    return path if path.is_file() else None


def _names(path: Path | None) -> dict[int, str]:
    try:
        return {int(id_): " ".join(words).strip() for id_, words in json.loads(path.read_bytes())} if path else {}
    except (OSError, ValueError, TypeError, RecursionError) as error:
        raise InputError(f"Cannot read {path} as a JSON list of [id, [word, ...]]: {excerpt(str(error))}") from error


def _openea(folder: Path) -> Benchmark:
    def pairs(path: Path) -> Pairs:
        return [(left, right) for _, (left, right) in _rows(path, 2)]

    def side(number: int) -> Side:
        edges = [(head, kind, tail) for _, (head, kind, tail) in _rows(folder / f"rel_triples_{number}", 3)]
        path = folder / f"attr_triples_{number}"
        rows = [cells for _, cells in _rows(path, 3)] if path.exists() else []
        return Side((), edges, [(entity, key, _literal(value)) for entity, key, value in rows])

    folds = [
        Split(pairs(train), pairs(train.with_name("test_links")))
        for train in sorted(folder.glob("721_5fold/*/train_links"))
    ]
    return benchmark_of(folder.name, side(1), side(2), pairs(folder / "ent_links"), folds)


def _literal(text: str) -> Literal:
    """A value is bare, or quoted with a language or a datatype."""
    if not (quoted := _QUOTED.fullmatch(text)):
        return Literal(text)
    return Literal(quoted[1], quoted[2].lower()) if quoted[2] else typed_literal(quoted[1], quoted[3] or "")


def _rows(path: Path, width: int = 0) -> Iterator[tuple[int, list[str]]]:
    """The tab-separated lines with their numbers. The last of `width` cells takes the rest of its line."""
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise refusal(path, error.object.count(b"\n", 0, error.start) + 1, "it is not UTF-8 text") from error
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            cells = line.removesuffix("\r").split("\t", width - 1)
            if len(cells) < width:
                raise refusal(path, number, f"it has {len(cells)} tab-separated cells, not {width}")
            yield number, [cell[1:-1] if cell[:1] + cell[-1:] == "<>" else cell for cell in cells]
