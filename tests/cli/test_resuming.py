"""Nothing is lost to Ctrl-C, a kill or a full disk, and nothing is replaced unasked."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from cli.conftest import GOLD, QUICK, SEEDED, kgalign, write_people
from kgalign_adapters import read_links
from kgalign_adapters.runs.decisions import Decision, read_decisions, write_decisions
from kgalign_adapters.runs.workspace import DiskCheckpoints
from runs.samples import picture
from runs.test_folder import contents, disk_with_room_for

LONGER = QUICK.replace("epochs = 2", "epochs = 40")
AGAIN = (*SEEDED, "--run", "run")


def interrupted(how, meanwhile=lambda: None):
    """Start a real process and signal it once it has a checkpoint. It is held still first, so it cannot finish."""
    Path("quick.toml").write_text(LONGER)
    with subprocess.Popen([sys.executable, "-m", "kgalign_cli", *AGAIN], stderr=subprocess.PIPE, text=True) as process:
        while not any(Path("run/.unfinished").glob("*.checkpoint")):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.002)
        process.send_signal(signal.SIGSTOP)
        try:
            meanwhile()
        finally:
            process.send_signal(how)
            process.send_signal(signal.SIGCONT)
        errors = process.stderr.read()
    return process.returncode, errors


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    write_people(folder)
    (folder / "quick.toml").write_text(LONGER)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert kgalign(*AGAIN).status == 0
    return contents(folder / "run")


def test_after_a_kill_the_same_command_ends_as_if_undisturbed(people, undisturbed):
    def try_the_same_folder():
        assert "Another kgalign" in kgalign(*AGAIN).err

    assert interrupted(signal.SIGKILL, try_the_same_folder)[0] == -signal.SIGKILL
    assert not Path("run/sameas.nt").exists()
    assert "not finished" in kgalign("explain", "run", GOLD[0][0]).err

    refused = kgalign(*AGAIN, "--random-seed", 1)
    assert refused.status == 2
    assert "an unfinished run, and these have changed since: the setting random_seed" in refused.err

    assert "carried on" in kgalign(*AGAIN).err
    resumed = contents(Path("run"))
    assert resumed.keys() == undisturbed.keys()
    assert resumed["candidates.tsv"] == undisturbed["candidates.tsv"]


def test_ctrl_c_says_how_to_carry_on(people):
    status, errors = interrupted(signal.SIGINT)
    assert status == 130
    assert "Traceback" not in errors
    assert "Interrupted. The same command with --run run carries on." in errors
    assert "carried on" in kgalign(*AGAIN).err


def test_a_full_disk_in_training_is_one_message(aligned):
    before = contents(Path("run"))
    with disk_with_room_for(4000):
        result = kgalign(*AGAIN, "--overwrite")
    assert result.status == 2
    assert result.err.endswith("Error: Cannot write the run to run: File too large.\n")
    assert contents(Path("run")) == before


def test_a_saved_alignment_only_gets_its_outputs_again(aligned):
    links = Path("links.nt").read_bytes()
    for name in ("run/report.html", "links.nt"):
        Path(name).unlink()
    with disk_with_room_for(len(links)):
        assert kgalign(*AGAIN, "-o", "links.nt").status == 2
    assert not Path("run/report.html").exists()

    result = kgalign(*AGAIN, "-o", "links.nt")
    assert "nothing is computed again" in result.err
    assert Path("links.nt").read_bytes() == links
    assert Path("run/report.html").exists()


@pytest.mark.parametrize(
    ("file", "options", "named"),
    [
        ("kg2.nt", [], "the second graph"),
        ("seeds.tsv", [], "the seeds"),
        (None, ["--threshold", 0.99], "the setting threshold"),
        (None, ["--read-as", "kg1=http://a.example/born=ignore"], "the first graph"),
    ],
)
def test_changes_are_noticed_and_named(aligned, file, options, named):
    before = contents(Path("run"))
    if file:
        Path(file).write_text(Path(file).read_text().partition("\n")[2])
    result = kgalign(*AGAIN, *options)
    assert result.status == 2
    assert f"have changed since: {named}." in result.err
    assert contents(Path("run")) == before


def test_pictures_are_kept_and_a_changed_one_is_noticed(people):
    for side in (0, 1):
        with Path(f"kg{side + 1}.nt").open("a") as file:
            for number, colour in enumerate(["red", "green", "blue"]):
                file.write(f'<{GOLD[30 + number][side]}> <http://xmlns.com/foaf/0.1/depiction> "{colour}.png" .\n')
                Path(f"{colour}.png").write_bytes(picture(colour))
    assert kgalign(*AGAIN, "--without", "name").status == 0
    assert Path("run/thumbnails.zip").read_bytes().count(picture("green")) == 2
    Path("red.png").write_bytes(picture("black", (9, 9)))
    assert "the first graph's image files" in kgalign(*AGAIN, "--without", "name").err


def test_overwrite_keeps_the_decisions_and_obeys_them(aligned):
    log = [Decision(*GOLD[0], "reject"), Decision(*GOLD[30], "reject")]
    write_decisions(Path("run"), log)
    assert kgalign(*AGAIN, "--overwrite", "--random-seed", 1, "-o", "links.nt").status == 0
    assert read_decisions(Path("run")) == log
    assert {GOLD[0], GOLD[30]}.isdisjoint(read_links("links.nt"))


def test_a_checkpoint_that_is_damaged_or_for_other_pictures_counts_as_none(tmp_path):
    DiskCheckpoints(tmp_path).offer("training", lambda: {"step": np.array(3.0)})
    assert DiskCheckpoints(tmp_path).load("training")["step"].shape == ()
    assert DiskCheckpoints(tmp_path, lambda: b"other").load("training") is None
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:-1])
    assert DiskCheckpoints(tmp_path).load("training") is None
