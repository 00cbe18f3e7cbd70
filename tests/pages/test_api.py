"""Reviewing from Python: decisions, learning from them, and the files that follow."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from cli.conftest import SEEDED, kgalign
from kgalign import InputError
from kgalign.review.queue import Filter, State
from kgalign_adapters import open_run, read_links, save_run
from kgalign_adapters.pages.api import decide, learn
from kgalign_adapters.pages.reviewing import Review
from kgalign_adapters.runs import Run
from kgalign_adapters.runs.decisions import Decision, write_decisions
from pages.samples import alignment_of, items, library, log, saved
from runs.samples import LINKS, A, B, pairs


def numbered(numbers):
    return {(f"{A}l{n}", f"{B}r{n}") for n in numbers}


def test_decisions_reach_the_links_and_the_report(run):
    decide(run, accept=[(B + "nizza", A + "nice")], reject=[(A + "lyon", B + "lyon")])
    assert log(run) == [("lyon", "lyon", "reject"), ("nice", "nizza", "accept")]
    assert len(read_links(run / "sameas.nt")) == len(LINKS)
    assert "1 accepted and 1 rejected" in (run / "report.html").read_text()


def test_a_pair_that_names_no_entity_is_refused_with_the_rest(run):
    with pytest.raises(InputError, match="Nizza"):
        decide(run, accept=[(A + "lyon", B + "lyon"), (A + "nice", B + "Nizza")])
    assert log(run) == []


def test_a_few_answers_correct_a_whole_class_of_mistakes(tmp_path):
    folder = saved(library(), tmp_path)
    own_files = {name: (folder / name).read_bytes() for name in ("candidates.tsv", "alignment.safetensors")}
    decide(folder, accept=numbered(range(3)), reject=numbered(range(20, 23)))
    assert learn(folder) == (0, 7)
    assert set(read_links(folder / "sameas.nt")) == pairs(open_run(folder)) == numbered(range(20))
    assert all((folder / name).read_bytes() == content for name, content in own_files.items())
    assert "corrected by learning from 6 decisions" in (folder / "report.html").read_text()

    decide(folder, accept=numbered([20]))
    assert "learned from 1 decision that no longer stands" in (folder / "report.html").read_text()

    save_run(library(), folder, overwrite=True)
    assert len(open_run(folder)) == 28


def test_the_queue_finds_that_class_by_itself(tmp_path):
    review = Review(Run(saved(library(people=200, books=40), tmp_path)))
    for _ in range(10):
        pair = review.next_pair()
        review.answer(pair, [(pair, "accept" if review.iris(pair) in numbered(range(200)) else "reject")])
    review.learn()
    assert pairs(review.standing.reviewed) == numbered(range(200))


def test_learning_gives_no_entity_more_than_one_likely_partner(tmp_path):
    """Two twins have the same two candidates, and the answers say that pairs such as these are right."""
    left, right = (" ".join(f':{side}{n} label "x" .' for n in range(22)) for side in "lr")
    twins = [(f"l{first}", f"r{second}", 0.1) for first in (20, 21) for second in (20, 21)]
    folder = saved(alignment_of(left, right, [(f"l{n}", f"r{n}", 0.1) for n in range(20)] + twins), tmp_path)
    decide(folder, accept=numbered(range(19)))
    learn(folder)
    assert pairs(open_run(folder)) == numbered(range(20))
    candidates = Run(folder).scored().candidates
    assert all(np.bincount(nodes, candidates.confidence).max() <= 1 for nodes in candidates.pairs.T)


def test_one_answer_does_not_start_a_run_and_none_is_refused(tmp_path):
    folder = saved(items(40, 0.05), tmp_path)
    with pytest.raises(InputError, match="nothing to learn from"):
        learn(folder)
    decide(folder, accept=numbered([0]))
    assert learn(folder) == (0, 0)


def test_one_rejection_does_not_take_the_other_links_with_it(tmp_path):
    folder = saved(items(40, 0.95), tmp_path)
    decide(folder, reject=numbered([0]))
    assert learn(folder) == (0, 0)


def test_a_feature_is_learned_among_the_doubtful_pairs_though_most_pairs_lie_far_from_them(tmp_path):
    """Of 40 pairs in doubt, the even ones are a little more alike. The other 400 are not alike at all."""
    left, right = (" ".join(f':{side}{n} label "x" .' for n in range(440)) for side in "lr")
    candidates = [(f"l{n}", f"r{n}", 0.5 if n < 40 else 1e-6) for n in range(440)]
    folder = saved(alignment_of(left, right, candidates, likeness=[0.9, 0.88] * 20 + [0] * 400), tmp_path)
    decide(folder, accept=numbered(range(0, 20, 2)), reject=numbered(range(1, 20, 2)))
    learn(folder)
    assert pairs(open_run(folder)) == numbered(range(0, 40, 2))


def test_an_audit_after_learning_draws_no_pair_that_was_learned_from(tmp_path):
    folder = saved(library(), tmp_path)
    drawn = Review(Run(folder), 4).sample
    write_decisions(folder, [Decision(*link, "accept", "audit") for link in drawn])
    learn(folder)
    told = kgalign("report", folder).err
    assert "Before learning changed the links, an audit measured 100.0%" in told
    assert "Measured precision" not in told
    assert set(Review(Run(folder), 100).sample) == numbered(range(30)) - set(drawn)


def test_the_output_file_follows_until_someone_else_changes_it(aligned):
    first, second = read_links("links.nt")[:2]
    decide("run", reject=[first])
    assert Path("links.nt").read_bytes() == Path("run/sameas.nt").read_bytes()

    edited = Path("links.nt").read_text() + "# checked\n"
    Path("links.nt").write_text(edited)
    decide("run", reject=[second])
    assert Path("links.nt").read_text() == edited
    assert "links.nt does not follow this review" in kgalign("report", "run").err
    assert "links.nt does not follow this review" in Path("run/report.html").read_text()

    assert "does not follow" not in kgalign(*SEEDED, "--run", "run", "-o", "links.nt").err


def test_a_review_of_a_copy_leaves_the_originals_output_alone(aligned):
    before = read_links("links.nt")
    decide(shutil.copytree("run", "copy"), reject=before[:1])
    assert read_links("links.nt") == before


def test_a_released_folder_is_reviewed_whole(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "runs" / "format-1", tmp_path / "run")
    before = (folder / "decisions.tsv").read_text()
    review = Review(Run(folder))
    assert (len(review.entries()), review.can_undo()) == (2, False)
    review.answer(pair := review.next_pair(), [(pair, "reject")])
    assert (folder / "decisions.tsv").read_text().startswith(before)
    review.learn()
    written = read_links(folder / "sameas.nt")
    assert (A + "nice", B + "nizza") in written
    assert len(written) == len(open_run(folder))


def test_skipped_pairs_come_round_in_turn(tmp_path):
    review, order = Review(Run(saved(items(2, 0.5), tmp_path))), []
    for wanted in [Filter()] * 2 + [Filter(state=State.SKIPPED)] * 4:
        order.append(review.choose(wanted).pair)
        review.answer(order[-1], [])
    assert order[0] != order[1]
    assert (order, review.next_pair()) == (order[:2] * 3, None)
