"""Decisions hold, whatever the run proposed."""

import random

import pytest

from kgalign import InputError
from kgalign_adapters.runs import audit, open_run, save_run
from kgalign_adapters.runs.decisions import Decision, Verdicts, decided, merged, read_decisions, write_decisions
from runs.samples import LINKS, ODD_IRI, A, B, pairs, sample


def accept(left, right, reason="review"):
    return Decision(A + left, B + right, "accept", reason)


def reject(left, right, reason="review"):
    return Decision(A + left, B + right, "reject", reason)


@pytest.mark.parametrize(
    ("decisions", "gone", "new"),
    [
        ([accept("nice", "monferrato")], [], [("nice", "monferrato")]),
        ([reject("lyon", "lyon")], [("lyon", "lyon")], []),
        ([reject("italy", "it")], [("italy", "it")], []),
        ([accept("metz", "paris")], [("paris", "paris")], [("metz", "paris")]),
        ([accept("atlantis", "it")], [("italy", "it")], [("atlantis", "it")]),
        ([accept("nice", "nizza"), accept("nice", "monferrato")], [], [("nice", "monferrato")]),
        ([accept("nice", "nizza"), reject("nice", "nizza")], [], []),
        ([reject("lyon", "lyon"), accept("lyon", "lyon")], [], []),
        ([Decision(B + "paris", A + "paris", "reject")], [("paris", "paris")], []),
        ([accept("vanished", "paris")], [], []),
    ],
)
def test_what_a_decision_does(decisions, gone, new):
    expected = LINKS - {(A + left, B + right) for left, right in gone} | {(A + left, B + right) for left, right in new}
    assert pairs(decided(sample(), decisions)) == expected


def test_with_many_the_group_follows_an_accepted_duplicate():
    links = pairs(decided(sample(many=True), [accept("lyon2", "nizza")]))
    assert {pair for pair in links if "lyon" in pair[0]} == {(A + "lyon", B + "nizza"), (A + "lyon2", B + "nizza")}


@pytest.mark.parametrize("many", [False, True])
def test_any_log_holds_in_the_links(many):
    alignment, chance = sample(many=many, threshold=0.05), random.Random(0)
    lefts, rights = list(alignment.left.index), list(alignment.right.index)
    for _ in range(200):
        log = [Decision(*map(chance.choice, (lefts, rights, ["accept", "reject"]))) for _ in range(8)]
        links, (accepted, rejected) = pairs(decided(alignment, log)), Verdicts.of(log)
        assert accepted <= links
        assert not rejected & links
        assert many or len(links) == len(dict(links)) == len({right for _, right in links})


def test_the_file_keeps_any_iri_and_outlives_its_run(tmp_path):
    log = [Decision(ODD_IRI, B + "script", "reject", "audit"), Decision(A + "a\tb\nc", B + "ü", "accept")]
    write_decisions(tmp_path, log)
    save_run(sample(), tmp_path)
    save_run(sample(), tmp_path, overwrite=True)
    assert read_decisions(tmp_path) == log
    assert pairs(open_run(tmp_path)) == LINKS - {log[0][:2]}
    assert "script" not in (tmp_path / "sameas.nt").read_text()


def test_a_file_edited_elsewhere_is_read_or_refused_by_line(tmp_path):
    content = f'\ufeffLeft\tRight\tVerdict\r\n\t\t\r\n"{A}nice"\t <{B}nizza>\tAccept\r\n'
    (tmp_path / "decisions.tsv").write_bytes(content.encode())
    assert read_decisions(tmp_path) == [accept("nice", "nizza")]
    (tmp_path / "decisions.tsv").write_bytes(f"{content}{A}lyon,{B}lyon,reject".encode())
    with pytest.raises(InputError, match="line 4"):
        read_decisions(tmp_path)


def test_a_decision_revised_in_the_previous_run_outranks_its_old_copy():
    first, revised, own = accept("nice", "nizza"), reject("nice", "nizza"), reject("lyon", "lyon")
    assert Verdicts.of(merged([first, revised], [first, own])) == (set(), {revised[:2], own[:2]})


def test_accepted_pairs_displace_the_seeds_they_clash_with():
    alignment, given = sample(), [(B + "it", A + "italy"), (A + "france", B + "fr")]
    verdicts = Verdicts.of([accept("atlantis", "it"), accept("vanished", "fr")])
    assert verdicts.seeds(given, alignment.left, alignment.right) == [(A + "atlantis", B + "it"), given[1]]


def test_an_audit_counts_drawn_links_alone_however_they_were_judged():
    alignment = sample()
    first, second, third = audit.drawing_order(alignment)
    ordinary = [Decision(*first, "reject"), Decision(*third, "reject")]
    assert audit.measure(alignment, ordinary) is None
    assert audit.measure(alignment, [*ordinary, Decision(*second, "accept", "audit")]) == (1, 2, 0)
    assert audit.measure(alignment, [Decision(*third, "accept", "audit")]) == (1, 1, 2)


def test_wilsons_interval():
    assert audit.Audit(90, 100, 0).interval == pytest.approx((0.8256, 0.9448), abs=1e-4)
    assert audit.Audit(10, 10, 0).interval == pytest.approx((0.7225, 1), abs=1e-4)
