"""The main job from the command line, on two small graphs."""

import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

from cli.conftest import ALIGN, GOLD, SEEDED, kgalign
from kgalign_adapters import open_run, read_links
from kgalign_adapters.pages.reviewing import Review
from kgalign_adapters.read.settings_file import read_settings
from kgalign_adapters.runs import Run
from kgalign_adapters.runs.decisions import Decision, read_decisions, write_decisions


def test_links_are_right_sorted_and_the_same_in_both_files(aligned):
    lines = Path("run/sameas.nt").read_text().splitlines()
    assert Path("links.nt").read_text().splitlines() == lines
    links = read_links("links.nt")
    assert set(links) <= set(GOLD)
    assert len(links) >= 55
    assert lines == sorted(lines)
    assert not [path.name for path in Path("run").iterdir() if path.name.startswith(".")]


def test_the_summary_is_on_standard_error(aligned):
    assert aligned.out == ""
    for wanted in ("kg1.nt: 60 entities", "graph, relation, attribute", "20 used", "expected precision", "report.html"):
        assert wanted in aligned.err


def test_bad_lines_are_kept_as_text(aligned):
    _, row = Path("run/bad-lines.tsv").read_text().splitlines()
    assert row.split("\t")[1::2] == ["241", r"'=1+1 \x1b[2J is no triple"]
    assert "run/bad-lines.tsv" in aligned.err


def test_the_manifest_tells_what_was_done(aligned):
    manifest = json.loads(Path("run/run.json").read_text())
    assert (manifest["format"], manifest["settings"]["width"], manifest["counts"]["seeds"]) == (1, 16, 20)
    assert {"reading", "report"} <= manifest["seconds"].keys()
    assert len({side["checksum"] for side in manifest["inputs"]}) == 2


def test_with_no_run_folder_and_no_seeds(people):
    result = kgalign(*ALIGN, "-o", "-")
    (folder,) = people.glob("kgalign-runs/2*")
    assert result.out == (folder / "sameas.nt").read_text()
    assert len(set(read_links(folder / "sameas.nt")) & set(GOLD)) >= 55


def test_unrelated_graphs_get_no_links_and_a_reason(people):
    Path("kg2.nt").write_text("".join(f'<{right}> <http://b.example/is> "unrelated" .\n' for _, right in GOLD))
    result = kgalign(*ALIGN, "--run", "run")
    assert (result.status, Path("run/sameas.nt").read_text()) == (0, "")
    for told in (result.err, Path("run/report.html").read_text()):
        assert told.count("Nothing convincing was found") == 1
    assert "Unmatched" in kgalign("explain", "run", GOLD[0][0]).out
    assert json.loads(kgalign("evaluate", "run", "--gold", "gold.tsv", "--json").out)["f1"] == 0
    assert Review(Run("run")).next_pair() is None


def test_options_outrank_the_file_and_the_file_its_preset(tmp_path):
    config = tmp_path / "settings.toml"
    config.write_bytes(
        b'\xef\xbb\xbfpreset = "paper"\r\nepochs = 3\r\nrandom-seed = 5\r\nmany = true\r\nthreshold = 1\r\n'
    )
    settings = read_settings(config, preset=None, many=False, threshold=None)
    assert (settings.width, settings.epochs, settings.random_seed) == (300, 3, 5)
    assert (settings.many, settings.threshold) == (False, 1)


def test_previous_keeps_decisions_through_changed_and_swapped_graphs(aligned):
    (kept_left, _), (_, kept_right), rejected, vanished = GOLD[5], GOLD[31], GOLD[32], GOLD[33]
    log = [Decision(kept_left, kept_right, "accept"), Decision(*rejected, "reject"), Decision(*vanished, "accept")]
    write_decisions(Path("run"), log)
    lines = Path("kg1.nt").read_text().splitlines(keepends=True)
    Path("kg1.nt").write_text("".join(line for line in lines if f"<{vanished[0]}>" not in line))

    result = kgalign("align", "kg2.nt", "kg1.nt", *SEEDED[3:], "--previous", "run", "--run", "next")
    links = {(left, right) for right, left in read_links("next/sameas.nt")}
    assert (kept_left, kept_right) in links
    assert links.isdisjoint([GOLD[5], GOLD[31], rejected, vanished])
    assert [set(each) for each in read_decisions(Path("next"))] == [set(each) for each in log]
    assert f"removed\t{vanished[1]}\t{vanished[0]}\t\n" in Path("next/changes.tsv").read_text()
    assert "1 removed" in result.err
    assert "no longer in the graphs: 1" in result.err
    assert not Review(Run("next")).can_undo()


def test_previous_in_place_changes_no_link_after_a_small_edit(aligned):
    before = open_run("run").links()
    Path("kg1.nt").write_text("".join(Path("kg1.nt").read_text().splitlines(keepends=True)[:-3]))
    result = kgalign(*SEEDED, "--previous", "run", "--run", "run", "--overwrite")
    assert "0 added, 0 removed, 0 changed" in result.err
    assert [link.confidence for link in open_run("run")] == pytest.approx([link[2] for link in before], abs=0.02)
    assert not Path("run/bad-lines.tsv").exists()


def test_evaluate_a_run(aligned):
    figures = json.loads(kgalign("evaluate", "run", "--gold", "gold.tsv", "--json").out)
    assert figures["links"] == len(read_links("links.nt")) - 20
    assert (figures["precision"], figures["recall"]) == (1, figures["links"] / 40)
    assert figures["among_test"]["hits_at_1"] >= figures["among_all"]["hits_at_1"] > 0.9
    assert "Among test entities" in kgalign("evaluate", "run", "--gold", "gold.tsv").out


@pytest.mark.parametrize(
    ("options", "expected"),
    [([], (3, 2 / 3, 2 / 60)), (["--seeds", "seeds.tsv"], (2, 1 / 2, 1 / 40)), (["--complete"], (4, 2 / 4, 2 / 60))],
)
def test_evaluate_a_file(people, options, expected):
    links = [GOLD[0], GOLD[30], (GOLD[40][0], GOLD[41][1]), ("http://a.example/x", "http://b.example/x")]
    Path("links.tsv").write_text("".join(f"{left}\t{right}\n" for left, right in links))
    figures = json.loads(kgalign("evaluate", "links.tsv", "--gold", "gold.tsv", "--json", *options).out)
    assert (figures["links"], figures["precision"], figures["recall"]) == pytest.approx(expected)


def test_gold_for_other_graphs_is_an_error(aligned):
    Path("gold.tsv").write_text("http://c.example/1\thttp://d.example/1\n")
    result = kgalign("evaluate", "run", "--gold", "gold.tsv")
    assert result.status == 2
    assert "No gold link joins" in result.err


def test_a_terminal_gets_bars_with_labels_as_text():
    script = """
from kgalign_cli.console import progress_display
with progress_display() as progress:
    assert list(progress(range(3), "[bold]kg\\x1b]0;title\\x07")) == [0, 1, 2]
"""
    ours, theirs = pty.openpty()
    subprocess.run([sys.executable, "-c", script], stderr=theirs, check=True, env=os.environ | {"TERM": "xterm"})
    shown = os.read(ours, 2**16).decode()
    for end in (ours, theirs):
        os.close(end)
    assert r"[bold]kg\x1b]0;title\x07" in shown
    assert "0/3" in shown
