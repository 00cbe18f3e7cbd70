"""Saving and opening a run."""

import json
import resource
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy as np
import pytest

from kgalign import InputError
from kgalign_adapters import run_layout
from kgalign_adapters.runs import open_run, save_run
from runs.samples import CANDIDATES, LINKS, A, B, pairs, sample


@pytest.fixture
def folder(tmp_path):
    save_run(sample(), tmp_path / "run")
    return tmp_path / "run"


@contextmanager
def disk_with_room_for(size):
    """The system refuses to let a file grow past `size` bytes, as a full disk does."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def plain(value):
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value) if field.name != "read_images"}
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, np.ndarray):
        return str(value.dtype), value.shape, value.tolist()
    return value if isinstance(value, str | int | float | None) else [plain(each) for each in value]


def test_every_field_comes_back(folder):
    assert plain(open_run(folder)) == plain(sample())


def test_format_1_as_first_written_still_opens():
    alignment = open_run(Path(__file__).with_name("format-1"))
    assert pairs(alignment) == LINKS - {(A + "lyon", B + "lyon")} | {(A + "nice", B + "nizza")}
    assert alignment.left.literals[alignment.left.names[0, 2]].text == "Atlantis"


def test_candidates_are_bare_valid_iris_with_every_digit(folder):
    header, *rows = (line.split("\t") for line in (folder / "candidates.tsv").read_text().splitlines())
    assert header == ["left", "right", "confidence"]
    assert [(left, right, float(confidence)) for left, right, confidence in rows[:-1]] == CANDIDATES[:-1]
    assert f"<{rows[-1][0]}> " in (folder / "sameas.nt").read_text()


def test_doubted_seeds_and_duplicates_are_listed(folder):
    assert (folder / "doubted-seeds.tsv").read_text() == f"left\tright\n{A}italy\t{B}it\n"
    assert (folder / "duplicates.tsv").read_text() == f"side\tstand_in\tduplicate\nleft\t{A}lyon\t{A}lyon2\n"


def test_a_run_is_replaced_only_when_asked(folder):
    with pytest.raises(InputError, match="already holds a run"):
        save_run(sample(threshold=0.95), folder)
    assert len(open_run(folder)) == 5
    save_run(sample(threshold=0.95), folder, overwrite=True)
    assert len(open_run(folder)) == 3


def test_a_full_disk_leaves_the_old_run_as_it_was(folder):
    before, other = contents(folder), sample(threshold=0.95)
    with pytest.raises(InputError, match="Cannot write the run"), disk_with_room_for(1000):
        save_run(other, folder, overwrite=True)
    assert contents(folder) == before


@pytest.mark.parametrize(
    "name", [*run_layout.GRAPHS, run_layout.ARRAYS, run_layout.WEIGHTS, run_layout.EMBEDDINGS, run_layout.MANIFEST]
)
@pytest.mark.parametrize("damage", [lambda _: b"", lambda data: data[:-9], lambda data: data[:-2] + b"\x7f\x7f"])
def test_damage_is_named(folder, name, damage):
    (folder / name).write_bytes(damage((folder / name).read_bytes()))
    with pytest.raises(InputError, match=f"damaged. Cannot read {name}"):
        open_run(folder)


def test_a_newer_format_is_refused_and_a_retired_setting_is_not(folder):
    manifest = json.loads((folder / "run.json").read_text())
    manifest["settings"]["retired"] = 1
    (folder / "run.json").write_text(json.dumps(manifest))
    assert pairs(open_run(folder)) == LINKS
    (folder / "run.json").write_text(json.dumps(manifest | {"format": run_layout.FORMAT + 1}))
    with pytest.raises(InputError, match="from a newer kgalign"):
        open_run(folder)


def test_new_folders_never_collide_and_git_ignores_them(tmp_path):
    assert len({run_layout.new_folder(tmp_path / "runs") for _ in range(3)}) == 3
    assert (tmp_path / "runs" / ".gitignore").read_text() == "*\n"
