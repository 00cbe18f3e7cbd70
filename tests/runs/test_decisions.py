"""Decisions hold, whatever the run proposed."""

import random

import pytest

from kgalign import InputError
from kgalign_adapters.runs import Run, audit, open_run, save_run
from kgalign_adapters.runs.decisions import Decision, Verdicts, combined, decided, read_decisions, write_decisions
from kgalign_adapters.runs.journal import Journal
from kgalign_adapters.runs.status import unknown_decisions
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
    assert Verdicts.of(combined([first, revised], [first, own])) == (set(), {revised[:2], own[:2]})


def test_accepted_pairs_displace_the_seeds_they_clash_with():
    alignment, given = sample(), [(B + "it", A + "italy"), (A + "france", B + "fr")]
    verdicts = Verdicts.of([accept("atlantis", "it"), accept("vanished", "fr")])
    assert verdicts.seeds(given, alignment.left, alignment.right) == [(A + "atlantis", B + "it"), given[1]]


def test_an_audit_counts_drawn_links_alone_however_they_were_judged():
    population = audit.Population(sample(), None)
    first, second, third = population.order

    def measured(*decisions, **drawn):
        found = population.measure(decisions, Journal(drawn=drawn))
        return found and found[:3]

    assert measured(Decision(*first, "reject"), Decision(*third, "reject")) is None
    assert measured(Decision(*first, "accept", "audit"), Decision(*third, "reject")) == (1, 1, 0)
    assert measured(Decision(*first, "accept", "audit"), Decision(*second, "reject")) == (1, 2, 0)
    assert measured(Decision(*first, "reject"), proposed=3) is None  # the audit's lines were deleted
    assert measured(Decision(*third, "accept", "audit")) == (1, 1, 2)
    assert measured(Decision(*first, "accept", "audit"), Decision(*third, "reject"), proposed=3) == (1, 2, 1)


def test_wilsons_interval():
    assert audit.Audit(90, 100, 0, 0.9).interval == pytest.approx((0.8256, 0.9448), abs=1e-4)
    assert audit.Audit(10, 10, 0, 0.9).interval == pytest.approx((0.7225, 1), abs=1e-4)


HEADER = "left\tright\tverdict\treason"
NICE, LYON = f"{A}nice\t{B}nizza\treject", f"{A}lyon\t{B}lyon\treject"


@pytest.mark.parametrize(
    "lines",
    [
        f'{NICE}\t"unsure\n{LYON}\treview\n',
        f'{NICE}\t"unsure\n{LYON}\tlike the 12"\n',
        f'{NICE}\treview\t"unsure\r\n\r\n{LYON}',
        f'{NICE}\t"unsure\n{LYON.replace(chr(9), ",")}',
        f'"{NICE}\n{LYON}\n',
        f'"{NICE}\n{A}lyon"\t{B}lyon\treject\n',
        f'{NICE}\t"unsure\n' + f"{LYON}\n" * 5000,
    ],
    ids=range(7),
)
def test_a_stray_quote_is_refused_by_its_line(tmp_path, lines):
    (tmp_path / "decisions.tsv").write_bytes(f"{HEADER}\n{lines}".encode())
    with pytest.raises(InputError, match="line 2:"):
        read_decisions(tmp_path)


@pytest.mark.parametrize(
    ("before", "header"),
    [
        (f"{HEADER}\tnote\tby\n{NICE}\tfather and son\tchecked in the register\t\n", f"{HEADER}\tnote\tby"),
        (f'{HEADER}\tnote\n{NICE}\treview\t"two\nlines, and a ""quote"""\n', f"{HEADER}\tnote"),
        (f"{HEADER}\n{NICE}\treview\tno heading\n", f"{HEADER}\tcolumn 5"),
        (f"{HEADER}\tnote\tnote\n{NICE}\treview\tfirst\tsecond\n", f"{HEADER}\tnote\tnote 6"),
    ],
)
def test_reasons_notes_and_columns_survive_further_decisions(tmp_path, before, header):
    (tmp_path / "decisions.tsv").write_bytes(before.encode())
    write_decisions(tmp_path, [*read_decisions(tmp_path), reject("lyon", "lyon")])
    after = (tmp_path / "decisions.tsv").read_text()
    assert after.startswith(header + "\n" + before.partition("\n")[2])
    assert read_decisions(tmp_path)[1:] == [reject("lyon", "lyon")]


@pytest.mark.parametrize(
    ("before", "added"),
    [
        (
            f"Note\tVerdict\tReason\tRight\tLeft\nseen\treject\taudit\t{B}nizza\t{A}nice\n",
            f"\treject\treview\t{B}lyon\t{A}lyon",
        ),
        (f"left\tright\tverdict\tNote\treason\n{NICE}\tseen\taudit\n", f"{LYON}\t\treview"),
    ],
)
def test_columns_are_known_by_their_headings_and_keep_their_order(tmp_path, before, added):
    (tmp_path / "decisions.tsv").write_bytes(before.encode())
    assert read_decisions(tmp_path) == [reject("nice", "nizza", "audit")._replace(notes=(("Note", "seen"),))]
    write_decisions(tmp_path, [*read_decisions(tmp_path), reject("lyon", "lyon")])
    assert (tmp_path / "decisions.tsv").read_text() == f"{before}{added}\n"


def test_a_file_without_reasons_gains_that_column(tmp_path):
    (tmp_path / "decisions.tsv").write_bytes(f"left\tright\tverdict\tnote\n{NICE}\tseen\n".encode())
    write_decisions(tmp_path, read_decisions(tmp_path))
    assert (tmp_path / "decisions.tsv").read_text() == f"left\tright\tverdict\tnote\treason\n{NICE}\tseen\treview\n"


def test_notes_follow_their_decisions_into_another_run(tmp_path):
    plain = reject("nice", "nizza")
    noted = plain._replace(notes=(("note", "checked"),))
    for carried, own in ((noted, plain), (plain, noted)):
        write_decisions(tmp_path, combined([carried], [own]))
        assert read_decisions(tmp_path) == [noted]


def test_a_mistyped_iri_is_named(tmp_path):
    save_run(sample(), tmp_path)
    write_decisions(tmp_path, [reject("lyon", "lyon"), reject("Nice", "nizza")])
    (warning,) = unknown_decisions(Run(tmp_path))
    assert f": 1 ({A}Nice)" in warning
