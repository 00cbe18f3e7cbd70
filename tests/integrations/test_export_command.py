import subprocess
import sys

import pytest

from integrations.samples import EXACT_MATCH, SAME_AS, alignment_of
from kgalign import Link
from kgalign_adapters import read_links, save_run

LINKS = [Link("urn:a:1", "urn:b:1", 0.9), Link("urn:a:2", "urn:b:2", 0.6), Link("urn:a:é", "urn:b:3", 0.3)]


@pytest.fixture
def run(tmp_path):
    save_run(alignment_of(LINKS), tmp_path / "run")
    return tmp_path / "run"


@pytest.mark.parametrize(("options", "count"), [([], 2), (["--threshold", 0.8], 1), (["--threshold", 0], 3)])
def test_a_file_at_any_threshold(kgalign, run, tmp_path, options, count):
    status, output, messages = kgalign("export", run, "--to", tmp_path / "links.csv", *options)
    assert (status, output) == (0, "")
    assert f"Wrote {count} link" in messages
    assert read_links(tmp_path / "links.csv") == [link[:2] for link in LINKS[:count]]


def test_standard_output_needs_no_torch(run):
    script = "import sys; sys.modules['torch'] = None; from kgalign_cli.main import main; main()"
    options = ["--to", "-", "--threshold", "0.8", "--predicate", "skos:exactMatch"]
    done = subprocess.run([sys.executable, "-c", script, "export", run, *options], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, f"<urn:a:1> <{EXACT_MATCH}> <urn:b:1> .\n")


@pytest.mark.parametrize("on_disk", [False, True])
def test_a_store_from_first_export_to_forced_retraction(kgalign, run, tmp_path, oxigraph, graph, on_disk):
    command = ["export", run, "--to", f"{tmp_path}/store/" if on_disk else oxigraph.update_url, "--graph", graph]
    assert "2 added, 0 retracted, 0 already there" in kgalign(*command)[2]
    assert "0 added, 0 retracted, 2 already there" in kgalign(*command)[2]
    assert kgalign(*command, "--threshold", 0, "--dry-run")[:2] == (0, f"+ <urn:a:é> <{SAME_AS}> <urn:b:3> .\n")

    stricter = [*command, "--threshold", 0.8]
    status, output, messages = kgalign(*stricter, "--dry-run")
    assert (status, output) == (0, f"- <urn:a:2> <{SAME_AS}> <urn:b:2> .\n")
    assert "needs --force" in messages
    assert kgalign(*stricter)[0] == 2
    assert "0 added, 1 retracted, 1 already there" in kgalign(*stricter, "--force")[2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--to", "links.nt", "--dry-run"], "are for stores"),
        (["--to", "links.nt", "--graph", "urn:g"], "cannot hold a named graph"),
        (["--to", "links.nt", "--threshold", "nan"], "from 0 to 1"),
        (["--to", "links.nt", "--predicate", "skoss:exactMatch"], "well-known prefix"),
        (["--to", "store"], "which format"),
        (["--to", "file:///store/"], "must start with http"),
    ],
)
def test_bad_options_write_nothing(kgalign, run, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    status, _, messages = kgalign("export", run, *options)
    assert status == 2
    assert message in messages
    assert list(tmp_path.iterdir()) == [run]
