"""Nothing that a run was made from, or that it holds, is lost to a later command."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cli.conftest import ALIGN, GOLD, kgalign
from inputs.graphs import CASES
from kgalign import InputError
from kgalign_adapters import open_run, read_links, save, save_run


def refused(target, *arguments):
    before = Path(target).read_bytes()
    result = kgalign(*arguments, target)
    assert (result.status, Path(target).read_bytes()) == (2, before)
    return result.err


@pytest.mark.parametrize("target", ["kg1.nt", "seeds.tsv", "alias.nt", "run/../kg2.nt"])
def test_export_spares_the_inputs_even_after_a_move(aligned, target):
    Path("alias.nt").symlink_to("kg1.nt")
    assert "is an input" in refused(target, "export", "run", "--to")
    with pytest.raises(InputError, match="is an input"):
        save(open_run("run"), target)


@pytest.mark.parametrize("target", ["run/decisions.tsv", "run/sameas.nt", "run/candidates.tsv", "other/decisions.tsv"])
def test_export_spares_every_run_folder(aligned, target):
    Path("run/decisions.tsv").write_text("left\tright\tverdict\treason\n")
    shutil.copytree("run", "other")
    assert "belongs to the run" in refused(target, "export", "run", "--to")
    assert "belongs to the run" in refused(target, *ALIGN, "-o")


def test_a_manifest_without_a_list_of_files_still_protects_them(aligned):
    manifest = json.loads(Path("run/run.json").read_text())
    for side in manifest["inputs"]:
        del side["files"]
    Path("run/run.json").write_text(json.dumps(manifest))
    assert "is an input" in refused("kg2.nt", "export", "run", "--to")


def test_an_earlier_export_may_be_replaced(aligned):
    assert kgalign("export", "run", "--to", "links.nt", "--threshold", 1).status == 0
    assert kgalign("export", "run", "--to", "run/mine.tsv").status == 0


def test_a_saved_run_spares_an_input_in_its_folder(aligned):
    alignment = open_run("run")
    alignment.left.files[str(Path("run/sameas.nt").resolve())] = ""
    with pytest.raises(InputError, match="is an input"):
        save_run(alignment, "run", overwrite=True)


def test_a_rejected_seed_is_never_a_link(people):
    rows = [(*GOLD[0], "reject"), *((*pair, "accept") for pair in GOLD[1:20])]
    Path("judged.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
    assert kgalign(*ALIGN, "--seeds", "judged.tsv", "-o", "links.nt").status == 0
    links = read_links("links.nt")
    assert GOLD[0] not in links
    assert set(GOLD[1:20]) < set(links)


def test_a_manifest_that_lacks_any_key_gives_no_traceback(aligned):
    manifest = json.loads(Path("run/run.json").read_text())
    for key in manifest:
        Path("run/run.json").write_text(json.dumps({name: manifest[name] for name in manifest.keys() - {key}}))
        result = kgalign("report", "run")
        assert result.status == 0 or f"it lacks {key!r}" in result.err


def test_export_names_a_decision_that_names_no_entity(aligned):
    shutil.copy(CASES / "mistyped.tsv", "run/decisions.tsv")
    result = kgalign("export", "run", "--to", "out.nt")
    assert "name no entity" in result.err
    assert "https://a.example/id/p1" in result.err


@pytest.mark.parametrize("module", ["typer", "kgalign", "numpy"])
def test_ctrl_c_during_start_up_gives_no_traceback(people, module):
    script = f"""
import signal, sys
sys.addaudithook(lambda event, about: (event, about[:1]) == ("import", ({module!r},)) and signal.raise_signal(2))
from kgalign_cli.main import main
main()
"""
    done = subprocess.run([sys.executable, "-c", script, "inspect", "kg1.nt"], capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == (130, "")
