"""Hand-edited decisions and seeds, from the command line to the links."""

import shutil

import pytest

from cli.conftest import kgalign
from inputs.graphs import CASES
from kgalign_adapters import decide, read_links

FIRST, SECOND, THIRD = (
    (f"http://a.example/id/{left}", f"http://b.example/id/{right}")
    for left, right in (("p1", "r13"), ("p2", "r7932"), ("p3", "r5844"))
)


@pytest.fixture
def folder(tmp_path):
    options = ["--seeds", CASES / "rejections.tsv", "--without", "name", "--without", "image"]
    result = kgalign("align", CASES / "kg1.ttl", CASES / "kg2.ttl", *options, "--run", tmp_path / "run")
    assert result.status == 0, result.err
    return tmp_path / "run"


def test_a_rejected_row_of_the_seeds_is_not_even_a_candidate(folder):
    assert THIRD in read_links(folder / "sameas.nt")
    assert (FIRST[0], SECOND[1]) not in read_links(folder / "sameas.nt")
    assert f"{FIRST[0]}\t{SECOND[1]}" not in (folder / "candidates.tsv").read_text()


def test_nothing_is_exported_past_a_stray_quote(folder, tmp_path):
    shutil.copy(CASES / "stray-quote.tsv", folder / "decisions.tsv")
    result = kgalign("export", folder, "--to", tmp_path / "out.nt")
    assert (result.status, (tmp_path / "out.nt").exists()) == (2, False)
    assert "line 2" in result.err


def test_a_reason_and_a_note_survive_a_review(folder):
    shutil.copy(CASES / "with-notes.tsv", folder / "decisions.tsv")
    decide(folder, accept=[SECOND])
    assert (folder / "decisions.tsv").read_text().startswith((CASES / "with-notes.tsv").read_text())
    assert set(read_links(folder / "sameas.nt")) == {SECOND, THIRD}
