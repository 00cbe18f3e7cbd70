"""The merged graph. Links are given here, so that what it must hold can be worked out without kgalign."""

import gzip
import json
import random
import shutil
import zipfile
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pyoxigraph as ox
import pytest

from clusters import samples
from kgalign import InputError
from kgalign.alignment import Candidates, Correspondence, no_pairs
from kgalign_adapters import Choices, Role, decide, load, merge, read_links, save_run
from runs.samples import A, B, sample

SAME_AS = ox.NamedNode("http://www.w3.org/2002/07/owl#sameAs")
XSD = "http://www.w3.org/2001/XMLSchema#"
LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
LITERALS = [
    ox.Literal("007", datatype=ox.NamedNode(XSD + "int")),
    ox.Literal("1.50", datatype=ox.NamedNode(XSD + "decimal")),
    ox.Literal("+01", datatype=ox.NamedNode(XSD + "integer")),
    ox.Literal("1", datatype=ox.NamedNode(XSD + "boolean")),
    ox.Literal("2020-01-01T00:00:00.000+00:00", datatype=ox.NamedNode(XSD + "dateTime")),
    ox.Literal(' "a" \\ \n\u2028> . ', language="de-ch"),
    ox.Literal(A + "e0"),
]


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def linked(left, right, pairs, confidence=0.9, **changes):
    """An alignment that found `pairs`."""
    nodes = np.array([(left.index[a], right.index[b]) for a, b in pairs], np.int64).reshape(-1, 2)
    blank = {
        **dict.fromkeys(("seeds", "doubted"), no_pairs()),
        "duplicates": (no_pairs(), no_pairs()),
        "embeddings": np.ones((len(left) + len(right), 4), np.float32),
        "modality_weights": np.full((len(left) + len(right), 2), 0.5, np.float32),
        "correspondences": [],
    }
    candidates = Candidates(nodes, np.broadcast_to(confidence, len(nodes)).astype(float), {})
    return replace(sample(), left=left, right=right, candidates=candidates, **blank | changes)


def turtle(name, namespace, text, **options):
    Path(name).write_text(f"@prefix : <{namespace}> . @prefix xsd: <{XSD}> . {text.replace(' label ', f' {LABEL} ')}")
    return load(name, **options)


def towns(confidence=0.9):
    left = turtle("a.ttl", A, ':paris label "Paris" ; :near :lyon . :lyon label "Lyon" .')
    right = turtle("b.ttl", B, ':p label "Paris" ; :people 2100000 . :l label "Lyon" .')
    return linked(left, right, [(A + "lyon", B + "l"), (A + "paris", B + "p")], confidence)


def quads(path):
    return list(ox.parse(path=path))


def links_in(path):
    return {(quad.subject.value, quad.object.value) for quad in quads(path) if quad.predicate == SAME_AS}


def values_of(path, iri):
    return {(quad.predicate.value, quad.object.value) for quad in quads(path) if quad.subject.value == iri}


def canonical(statements):
    dataset = ox.Dataset(statements)
    dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return set(dataset)


def random_triples(chance, base, other):
    """Blank nodes have the same labels in every file, and some triples name the other graph's entities."""
    entities = [ox.NamedNode(f"{base}e{number}") for number in range(8)]
    resources = [*entities, *(ox.BlankNode(f"b{number}") for number in range(3))]
    predicates = [ox.NamedNode(f"{base}p{number}") for number in range(3)]
    objects = [*resources, *LITERALS, ox.NamedNode(other + "e1"), ox.Triple(entities[0], predicates[0], resources[-1])]
    named = [ox.Triple(entity, ox.NamedNode(LABEL[1:-1]), ox.Literal(entity.value[-2:])) for entity in entities]
    return named + [ox.Triple(*map(chance.choice, (resources, predicates, objects))) for _ in range(30)]


def renamed(term, names, file):
    if isinstance(term, ox.Triple):
        return ox.Triple(*(renamed(part, names, file) for part in term))
    return ox.BlankNode(f"{file}{term.value}") if isinstance(term, ox.BlankNode) else names.get(term, term)


@pytest.mark.parametrize("seed", range(24))
def test_it_holds_every_triple_under_its_clusters_iri_and_nothing_else_but_the_links(seed):
    chance = random.Random(seed)
    files = {}
    for name, bases in (("a", (A, B)), ("more", (A, B)), ("b", (B, A))):
        path = f"{name}.{chance.choice(['nt', 'ttl', 'nq', 'trig'])}"
        files[path] = random_triples(chance, *bases)
        ox.serialize(files[path], path)
    *first, second = files
    pairs = [
        (f"{A}e{a}", f"{B}e{b}")
        for a, b in zip(sorted(chance.sample(range(8), 5)), chance.sample(range(8), 5), strict=True)
    ]
    save_run(linked(load(first), load(second), pairs), "run")
    output, prefer = "merged." + ["nt", "ttl", "nq", "trig"][seed % 4], chance.choice([(), "kg2"])

    merged = merge("run", output, prefer=prefer)

    def graph(name):
        return ox.NamedNode(f"urn:kgalign:{name}") if output.endswith(("nq", "trig")) else None

    links = [tuple(map(ox.NamedNode, pair[::-1] if prefer else pair)) for pair in pairs]
    names = {other: kept for kept, other in links}
    expected = [ox.Quad(kept, SAME_AS, other, graph("links")) for kept, other in links]
    for path, triples in files.items():
        source = graph("source:kg2" if path == second else "source:kg1")
        expected += [ox.Quad(*renamed(triple, names, path[0]), source) for triple in triples]
    assert canonical(quads(output)) == canonical(expected)
    assert (merged.triples, merged.clusters, merged.links) == (sum(map(len, files.values())), 5, 5)


def test_a_query_over_the_merged_example_joins_facts_of_both_graphs(example, kgalign):
    left, right = (load(example / name, downloads=None) for name in ("kg1.ttl", "kg2.ttl"))
    save_run(linked(left, right, sorted(read_links(example / "gold.tsv"))), "run")
    status, _, errors = kgalign("merge", "run", "-o", "merged.trig")
    assert status == 0
    assert "470 clusters merged" in errors

    store = ox.Store()
    store.load(path="merged.trig")
    query = """
        PREFIX atlas: <http://example.org/atlas/ontology#>
        PREFIX monde: <http://example.org/monde/vocabulaire#>
        SELECT ?name ?population WHERE {
            GRAPH <urn:kgalign:source:kg1> { ?country atlas:capital "Porto-Novo"@en ; atlas:currency ?money }
            GRAPH <urn:kgalign:source:kg2> {
                ?country <https://schema.org/name> ?name ; monde:population ?population .
                ?money monde:aCoursEn ?country
            }
        }"""
    ((name, population),) = store.query(query)
    assert name.value == "Bénin"
    assert 10**7 < int(population.value) < 2 * 10**7


def test_the_review_and_the_threshold_decide_what_is_merged(kgalign):
    save_run(towns([0.8, 0.99]), "run")
    assert kgalign("merge", "run", "-o", "sure.nt", "--threshold", 0.9)[0] == 0
    assert links_in("sure.nt") == {(A + "paris", B + "p")}
    decide("run", reject=[(A + "paris", B + "p")])
    status, output, _ = kgalign("merge", "run", "-o", "-")
    assert status == 0
    assert f"<{A}lyon> <{SAME_AS.value}> <{B}l> ." in output
    assert f"<{B}p> <{B}people>" in output


@pytest.mark.parametrize("prefer", ["kg2", "2", "b.ttl", B])
def test_a_preferred_graph_gives_the_iris(prefer):
    merge(towns(), "merged.nt", prefer=prefer)
    assert links_in("merged.nt") == {(B + "p", A + "paris"), (B + "l", A + "lyon")}
    assert (A + "near", B + "l") in values_of("merged.nt", B + "p")


def test_duplicates_that_are_all_linked_become_one_entity():
    alignment = towns()
    left, right = alignment.graphs
    duplicates = np.array([[left.index[A + "lyon"], left.index[A + "paris"]]])
    settings = replace(alignment.settings, many=True)
    merge(linked(left, right, [(A + "paris", B + "p")], duplicates=(duplicates, no_pairs()), settings=settings), "m.nt")
    assert links_in("m.nt") == {(A + "lyon", A + "paris"), (A + "lyon", B + "p")}


def test_an_entity_that_only_shares_its_iri_with_a_member_keeps_it():
    left = turtle("a.ttl", A, ':paris label "Paris" . :n1 label "Lyon" .')
    right = turtle("b.ttl", A, ':n1 label "Paris" .')
    merge(linked(left, right, [(A + "paris", A + "n1")]), "merged.nt")
    assert values_of("merged.nt", A + "n1") == {(LABEL[1:-1], "Lyon")}


def clustered(monkeypatch, *arguments):
    """The sample clustering, with its graphs in files."""
    monkeypatch.setattr(samples, "graph", lambda text, namespace: turtle(namespace[7] + ".ttl", namespace, text))
    save_run(samples.clustering_of(*arguments), "run")


def short_links(path):
    return sorted(" ".join(map(samples.short, link)) for link in links_in(path))


def test_three_graphs_merge_by_their_clusters_and_not_by_chains_of_pairs(monkeypatch, kgalign):
    clustered(monkeypatch, {name: text.replace("depiction", ":photo") for name, text in samples.GAZETTEERS.items()})
    assert kgalign("merge", "run", "-o", "m.nq", "--prefer", "kg3", "--prefer", "kg2")[0] == 0
    kept = ["b:quincy a:quincy", "b:troy a:troy", "c:odd b:odd", "c:salem a:salem", "c:salem b:salem"]
    assert short_links("m.nq") == kept
    states = {(q.graph_name.value[-3:], samples.short(q.subject.value)) for q in quads("m.nq") if "Oregon" in str(q)}
    assert states == {("kg1", "c:salem"), ("kg2", "c:salem"), ("kg3", "c:salem")}


def test_duplicates_within_one_graph_merge_and_their_differences_are_listed(monkeypatch):
    text = """:n1 label "Ann" ; :born 1950 . :n2 label "ann" ; :born 1905 . :x3 label "Ann" ; :born 1950 .
        :bob label "Bob" ; :knows :n2 ."""
    clustered(monkeypatch, {"a": text}, [("a:n1", "a:n2", 0.99), ("a:n1", "a:x3", 0.99), ("a:n2", "a:x3", 0.99)])
    ((entity, _, statements),) = merge("run", "m.nt", prefer=A + "x").conflicts
    assert (entity, [each.value for each in statements]) == (A + "x3", ["1950", "1950", "1905"])
    assert short_links("m.nt") == ["a:x3 a:n1", "a:x3 a:n2"]
    assert (A + "knows", A + "x3") in values_of("m.nt", A + "bob")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "a.ttl"], "is an input"),
        (["-o", "alias.ttl"], "is an input"),
        (["-o", "run/sameas.nt"], "belongs to the run"),
        (["-o", "m.nt", "--conflicts", "run/decisions.tsv"], "belongs to the run"),
        (["-o", "m.nt", "--conflicts", "m.nt"], "must end in .tsv"),
        (["-o", "m.csv"], ".nt, .ttl, .nq, .trig"),
        (["-o", "nowhere/m.nt"], "does not exist"),
        (["-o", "m.nt", "--prefer", "kg3"], "kg1 (a.ttl), kg2 (b.ttl)"),
        (["-o", "m.nt", "--threshold", 90], "from 0 to 1"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(kgalign, options, cause):
    save_run(towns(), "run")
    Path("alias.ttl").symlink_to("b.ttl")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    status, _, errors = kgalign("merge", "run", *options)
    assert status == 2
    assert cause in errors
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_an_input_that_changed_or_is_gone_is_refused():
    alignment = towns()
    Path("b.ttl").write_text(Path("b.ttl").read_text().replace("2100000", "2200000"))
    with pytest.raises(InputError, match=r"b\.ttl has changed since the run"):
        merge(alignment, "merged.nt")
    Path("a.ttl").unlink()
    with pytest.raises(InputError, match=r"a\.ttl is gone"):
        merge(alignment, "merged.nt")
    assert not Path("merged.nt").exists()


def test_inputs_are_found_from_another_folder_and_after_a_move(tmp_path, monkeypatch):
    (tmp_path / "old").mkdir()
    monkeypatch.chdir(tmp_path / "old")
    save_run(towns(), "run")
    monkeypatch.chdir(tmp_path)
    merge("old/run", "merged.nt")
    shutil.move("old", "new")
    monkeypatch.chdir("new")
    merge("run", "merged.nt")
    assert Path("merged.nt").read_bytes() == (tmp_path / "merged.nt").read_bytes()
    with pytest.raises(InputError, match="is an input"):
        merge("run", "b.ttl")


def test_a_run_that_does_not_record_its_options_merges_only_if_they_do_not_matter():
    def forgetful(alignment):
        save_run(alignment, "run", overwrite=True)
        manifest = json.loads(Path("run/run.json").read_text())
        for side in manifest["inputs"]:
            del side["read_with"], side["files"]
        Path("run/run.json").write_text(json.dumps(manifest))
        return "run"

    assert merge(forgetful(towns()), "merged.nt").links == 2
    left = turtle("a.ttl", A, '<paris> label "Paris" .', base=A)
    with pytest.raises(InputError, match="does not record the options"):
        merge(forgetful(linked(left, load("b.ttl"), [(A + "paris", B + "p")])), "merged.nt")
    assert len(links_in("merged.nt")) == 2


def test_a_graph_that_was_not_a_file_is_refused():
    alignment = towns()
    store = ox.Store()
    store.load(path="b.ttl")
    with pytest.raises(InputError, match="the Store was not read from files"):
        merge(replace(alignment, right=load(store)), "merged.nt")


def test_folders_archives_relative_iris_and_bad_lines_are_read_as_the_run_read_them():
    Path("dump").mkdir()
    lines = [f'<{A}e{number}> {LABEL} "e{number}" .' for number in range(20)]
    lines[7:7] = [f'<{A}e0> <{A}p> "unclosed .', f"<{A}e0> <{A}p> <{A}a b> ."]
    Path("dump/part.ttl.gz").write_bytes(gzip.compress("\n".join([*lines, ""]).encode()))
    with zipfile.ZipFile("b.zip", "w") as archive:
        archive.writestr("one.ttl", f'<#x> {LABEL} "x" .')
        archive.writestr("two.trig", f'<{B}g> {{ <#x> {LABEL} "y" }}')
    left, right = load("dump"), load("b.zip")
    alignment = linked(left, right, [(A + "e0", right.nodes[0])])

    merged = merge(alignment, "merged.nt")
    assert merged.triples == 23
    assert {value for _, value in values_of("merged.nt", A + "e0")} == {"e0", "x", A + "a%20b", right.nodes[0]}
    assert ["invalid IRI" in merged.notes[0], "made-up" in merged.notes[1], "b.zip" in merged.notes[2]] == [True] * 3
    with pytest.raises(InputError, match="a part of the input"):
        merge(alignment, "dump/merged.nt")


def test_records_that_were_identified_keep_their_iris():
    records = '[ :isbn "1" ; label "Emma" ] :cites [ :isbn "2" ; label "Ivanhoe" ] , [ :isbn "3" ] , [ :isbn "3" ] .'
    left = turtle("books.ttl", A, records, base=A, choices=Choices(identify_by=[A + "isbn"]))
    merge(linked(left, towns().right, [(A + "2", B + "p")]), "merged.nt", prefer="kg2")
    assert {(A + "isbn", "2"), (B + "people", "2100000")} < values_of("merged.nt", B + "p")
    cited = [quad.object for quad in quads("merged.nt") if quad.subject.value == A + "1" and "cites" in str(quad)]
    assert sorted(type(each).__name__ for each in set(cited)) == ["BlankNode", "BlankNode", "NamedNode"]
    assert ox.NamedNode(B + "p") in cited


@pytest.mark.parametrize("as_frame", [False, True])
def test_a_table_gives_every_cell_as_it_was_typed(as_frame):
    table = b"id;name;area;founded;twin;memo\n01;Paris;105,40;31.01.1960;02;=1+1\n02;Lyon;47,87;01.02.1961;01;\n"
    Path("towns.csv").write_bytes(table)
    source = pd.read_csv(BytesIO(table), sep=";", dtype=str) if as_frame else "towns.csv"
    rows = load(source, choices=Choices(roles={"twin": Role.RELATION, "memo": Role.IGNORE}))
    paris, lyon = rows.nodes
    save_run(linked(rows, towns().right, [(paris, B + "p"), (lyon, B + "l")]), "run")
    assert "--prefer" in merge("run", "merged.ttl").notes[0]

    assert not merge("run", "merged.ttl", prefer="kg2").notes
    cells = {(key.removeprefix("urn:kgalign:column:"), cell) for key, cell in values_of("merged.ttl", B + "p")}
    typed = {"id": "01", "name": "Paris", "area": "105,40", "founded": "31.01.1960", "twin": B + "l", "memo": "=1+1"}
    assert cells == {*typed.items(), (LABEL[1:-1], "Paris"), (B + "people", "2100000"), (SAME_AS.value, paris)}


def test_only_real_disagreements_are_listed(kgalign):
    left = """
        :ada label "Ada Byron"@en ; :born "1815-12-10" ; :died "1852-11-27" ; :height "1.650" ; :job "=poet" ;
            :home :london ; :school :a1 ; :tag "x" , "y" ; :rank "Countess"@en .
        :london label "London" . :paris label "Paris" . :a1 label "First" ."""
    right = """
        :ada label "Ada Lovelace"@en ; :born "1815"^^xsd:gYear ; :died "1853-11-27" ; :height "165 cm" ; :job "writer" ;
            :home :paris ; :school :b1 ; :tag "Y" ; :rank "comtesse"@fr .
        :london label "London" . :paris label "paris" . :b1 label "Second" ."""
    predicates = ("born", "died", "height", "job", "home", "school", "tag", "rank")
    alignment = linked(
        turtle("a.ttl", A, left),
        turtle("b.ttl", B, right),
        [(A + name, B + name) for name in ("ada", "london", "paris")],
        correspondences=[Correspondence((A + name,), (B + name,), "text", 0.9, 50) for name in predicates],
    )
    save_run(alignment, "run")
    assert "Ada Byron, died: 1852-11-27 (kg1) | 1853-11-27 (kg2)" in kgalign("merge", "run", "-o", "m.nt")[2]
    listed = pd.read_csv("m.nt.conflicts.tsv", sep="\t")
    assert set(listed.entity) == {A + "ada"}
    assert listed.groupby("conflict").value.agg(tuple).tolist() == [
        ("Ada Byron", "Ada Lovelace"),
        ("1852-11-27", "1853-11-27"),
        ("'=poet", "writer"),
        (A + "london", B + "paris"),
    ]
