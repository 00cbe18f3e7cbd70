"""owl:differentFrom and owl:AllDifferent rule pairs out."""

from dataclasses import replace

import pandas as pd

from inputs.graphs import EX, turtle
from kgalign.known import resolve
from kgalign_adapters import Choices, Role, decide, load, open_run, save_run
from kgalign_adapters.read.limits import MAX_ALL_DIFFERENT
from kgalign_adapters.runs.decisions import Decision, decided
from runs.samples import A, B, graph, pairs, sample

DIFFERENT = "<http://www.w3.org/2002/07/owl#differentFrom>"


def named(stated):
    return [tuple(iri.removeprefix(EX) for iri in pair) for pair in stated]


def test_a_difference_is_no_edge_and_a_list_is_spelled_out():
    read = turtle("""
        :a rdfs:label "A" ; owl:differentFrom :b . :b rdfs:label "B" .
        [] a owl:AllDifferent ; owl:distinctMembers (:x :y :z) . [] a owl:AllDisjointClasses ; owl:members (:P :Q) .
    """)
    assert named(read.different_from) == [("a", "b"), ("x", "y"), ("x", "z"), ("y", "z")]
    assert read.index[EX + "a"] not in read.edges[:, 0]


def test_a_list_that_is_too_long_is_reported_and_a_circular_one_ends():
    members = " ".join(f":e{number}" for number in range(MAX_ALL_DIFFERENT + 1))
    read = turtle(f"""
        [] a owl:AllDifferent ; owl:members ({members}) , _:one .
        _:one rdf:first :a ; rdf:rest [ rdf:first :b ; rdf:rest _:one ] .
    """)
    assert named(read.different_from) == [("a", "b")]
    assert any("501 members is not applied" in note for note in read.notes)


def test_a_column_may_name_the_rows_that_a_row_is_not():
    rows = pd.DataFrame({"id": ["a", "b", "c"], "name": ["Ann", "Ann", "Ann"], "not": ["b|c", "", ""]})
    read = load(rows, base=EX, choices=Choices(roles={"not": Role.DIFFERENT_FROM}))
    assert named(read.different_from) == [("a", "b"), ("a", "c")]


def test_either_graph_forbids_the_pair_even_against_a_seed():
    left, right = graph(':x label "X" . :y label "Y" .', A), graph(f':x label "X" ; {DIFFERENT} <{A}x> .', B)
    known = resolve(left, right, [(A + "x", B + "x")], ())
    assert (known.forbidden.tolist(), known.seeds.tolist()) == ([[0, 0]], [])


def test_a_duplicate_that_is_stated_different_or_rejected_shares_no_link(tmp_path):
    alignment, twin = sample(many=True), (A + "lyon2", B + "lyon")
    assert [A + "lyon", A + "lyon2", B + "lyon"] in [[each.iri for each in group] for group in alignment.clusters()]
    assert twin not in pairs(decided(alignment, [Decision(*twin, "reject")]))
    told_apart = replace(alignment.left, different_from=[(A + "lyon", A + "lyon2")])
    save_run(replace(alignment, left=told_apart), tmp_path / "run")
    assert pairs(open_run(tmp_path / "run")) == pairs(alignment) - {twin}


def test_a_stated_difference_outranks_an_acceptance_and_the_user_is_told(tmp_path):
    alignment, nice = sample(), (A + "nice", B + "nizza")
    save_run(replace(alignment, right=replace(alignment.right, different_from=[nice[::-1]])), tmp_path / "run")
    decide(tmp_path / "run", accept=[nice])
    assert pairs(open_run(tmp_path / "run")) == pairs(alignment)
    assert "a graph states them to be different: 1" in (tmp_path / "run" / "report.html").read_text()
