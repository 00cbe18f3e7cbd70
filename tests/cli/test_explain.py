import json
import subprocess
import sys
from dataclasses import replace

import pytest

from cli.conftest import kgalign
from kgalign.alignment import Correspondence
from kgalign.explain import explain as explain_alignment
from kgalign.explain.comparison import objections
from kgalign.explain.labels import path_label
from kgalign.scoring.schema import BY_ID
from kgalign_adapters.iris import valid_iri
from kgalign_adapters.runs import save_run
from kgalign_adapters.runs.decisions import Decision, write_decisions
from kgalign_adapters.runs.explaining import explain
from runs.samples import LEFT, ODD_IRI, A, B, sample


def explained(run, iri):
    return json.loads(kgalign("explain", run, iri, "--json").out)


def facts(candidate, which):
    return [tuple(fact.values())[:5] for fact in candidate[which]]


def test_a_link_with_its_weights_similarities_and_facts(run):
    explanation = explained(run, A + "paris")
    (best,) = explanation["candidates"]
    assert explanation["modality_weights"] == {"graph": 0.25, "name": 0.75}
    assert (best["iri"], best["status"], best["confidence"]) == (B + "paris", "linked", pytest.approx(0.98))
    assert best["modality_similarities"] == pytest.approx({"graph": 1, "name": 0.6})
    assert best["similarities"] == pytest.approx({"spelling": 0.49})
    assert set(facts(best, "facts_for")) == {
        ("same value", "label", "Paris", "label", "Paris"),
        ("same value", "code", "FR-75", "kennung", "FR-75"),
        ("same value", "address / street", "Rue de Rivoli", "strasse", "rue de rivoli"),
        ("linked neighbours", "country", "France", "land", "Frankreich"),
    }
    assert best["facts_against"] == []


def test_conflicts_are_shown_and_equal_row_numbers_are_no_evidence(run):
    wrong = explained(run, A + "nice")["candidates"][1]
    assert wrong["facts_for"] == []
    assert facts(wrong, "facts_against") == [
        ("different values", "code", "FR-06", "kennung", "IT-AT"),
        ("different neighbours", "country", "France", "land", "Italien"),
    ]


def test_an_edge_is_followed_backwards_through_a_blank_node(tmp_path):
    save_run(sample(LEFT + ":italy :twinning [ :with :metz ] ."), tmp_path)
    assert explained(tmp_path, A + "metz")["facts"] == {"code": "FR-57", "with (inverse) / twinning (inverse)": "Italy"}


def test_texts_do_not_conflict_because_numbers_of_their_predicates_agree(tmp_path):
    learned = [Correspondence((A + "code",), (B + "kennung",), "5 digits", 1.0, 4)]
    save_run(replace(sample(), correspondences=learned), tmp_path)
    assert explained(tmp_path, A + "nice")["candidates"][1]["facts_against"] == []


@pytest.mark.parametrize(
    ("iri", "words"),
    [
        (A + "nice", f"0.500, under the threshold of 0.75. That one is hard to tell from Nizza Monferrato <{B}monf"),
        (A + "metz", f"and is linked to Paris <{A}paris>"),
        (A + "atlantis", "like it enough to be a candidate"),
        (A + "lyon2", "With --many, both are linked"),
        (A + "italy", "given as a seed. The evidence is against it"),
        (f"<{B}lyon>", f"Linked to Lyon <{A}lyon> with a confidence of 0.800"),
        (B + "monferrato", "its best candidate, Nice"),
    ],
)
def test_it_says_what_became_of_an_entity(run, iri, words):
    assert words in kgalign("explain", run, iri).out


def test_it_knows_the_decisions(run):
    write_decisions(run, [Decision(A + "lyon", B + "lyon", "reject"), Decision(A + "nice", B + "nizza", "accept")])
    assert "was rejected in review" in explained(run, A + "lyon")["outcome"]
    assert "as accepted in review" in explained(run, A + "nice")["outcome"]


@pytest.mark.parametrize(
    ("given", "iri"),
    [("Nice", A + "nice"), ("Paris", A + "paris"), ("NIZZA", B + "nizza"), ("monferrato, nizza", B + "monferrato")],
)
def test_it_takes_a_name(run, given, iri):
    assert explained(run, given)["iri"] == explain(run, given).entity.iri == iri


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("Lyon", f"Lyon <{A}lyon>, Lyon <{A}lyon2>. Give the IRI of one."),
        ("Atlantys", f"Did you mean {A}atlantis?"),
        (A + "atlant", "Neither a.ttl nor b.ttl has"),
        ("", "Neither a.ttl nor b.ttl has"),
    ],
)
def test_it_does_not_guess_between_entities(run, given, words):
    result = kgalign("explain", run, given)
    assert result.status == 2
    assert words in result.err


def test_an_alignment_in_memory_is_explained():
    explanation = explain_alignment(sample(), "Nice", top=1)
    assert [each.right.name for each in explanation.candidates] == ["Nizza"]
    assert "under the threshold" in explanation.outcome


def test_entities_without_a_class_are_told_apart_by_their_iris():
    turtle = " ".join(f"<{A}{kind}/F1/{n}> :of :paris ." for kind in ("Complex_Work", "event") for n in range(3))
    assert explain_alignment(sample(LEFT + turtle), A + "Complex_Work/F1/2").entity.name == "Complex Work 2 near Paris"


def test_an_unknown_iri_gets_a_suggestion(run):
    result = kgalign("explain", run, "https://a.example/Metz")
    assert result.status == 2
    assert f"Did you mean {A}metz?" in result.err


def test_markup_and_escape_codes_are_text_and_the_written_iri_is_understood(run):
    shown = kgalign("explain", run, valid_iri(ODD_IRI)).out
    assert r"onerror=alert(1)>[bold red]\x1b[2J" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize(("command", "unwanted"), [("explain", "torch scipy"), ("--help", "numpy pyoxigraph jinja2")])
def test_no_heavy_library_is_loaded(run, command, unwanted):
    arguments = [sys.executable, "-X", "importtime", "-m", "kgalign_cli", command, run, A + "paris"]
    log = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert imported.isdisjoint(unwanted.split())


def test_a_column_is_called_by_its_heading():
    assert path_label(["urn:kgalign:column:birth_date"]) == "birth date"


def test_a_relation_that_corresponds_to_several_differs_once():
    learned = [
        Correspondence((A + "code",), (B + "zeile",), "text", 0.7, 20),
        Correspondence((A + "code",), (B + "kennung",), "text", 0.95, 20),
    ]
    wrong = explain_alignment(replace(sample(), correspondences=learned), A + "nice").candidates[1]
    assert [(each.left_value, each.right_value) for each in wrong.facts_against] == [("FR-06", "IT-AT")]


def test_an_objection_that_another_implies_is_left_out():
    features = {"worst field": 3, "fields against": 2, "numeral missing": 1, "numerals differ": 0, "same name": 1}
    assert list(objections(features)) == [BY_ID["fields against"].label, BY_ID["numeral missing"].label]
