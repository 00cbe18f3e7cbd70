"""Every file format, read back by other people's readers as well as kgalign's."""

import csv
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import rdflib

from integrations.samples import EXACT_MATCH, SAME_AS, alignment_of, awkward_links, many_links
from kgalign import InputError, Link
from kgalign_adapters import read_links, save
from kgalign_adapters.iris import valid_iri
from kgalign_adapters.runs.decisions import Decision, decided
from kgalign_adapters.write import FORMATS, check_target, write_links
from kgalign_adapters.write.details import Details
from kgalign_adapters.write.results import write_alignment
from runs.samples import A, B, sample

LINKS = many_links(200) + awkward_links(200)
PAIRS = {(valid_iri(link.left), valid_iri(link.right)) for link in LINKS}
ALIGN = rdflib.Namespace("http://knowledgeweb.semanticweb.org/heterogeneity/alignment#")


@pytest.mark.parametrize("extension", FORMATS)
def test_kgalign_reads_what_it_writes(tmp_path, extension):
    write_links(LINKS, path := tmp_path / f"links{extension}")
    trim = str.strip if extension in (".tsv", ".csv") else str  # a table's cells are read without outer spaces
    assert sorted(read_links(path)) == sorted((trim(left), trim(right)) for left, right in PAIRS)


@pytest.mark.parametrize("extension", [".nt", ".ttl", ".nq"])
@pytest.mark.parametrize("predicate", [SAME_AS, EXACT_MATCH, "http://schema.org/a/b", "urn:x:same"])
def test_rdflib_reads_the_rdf(tmp_path, extension, predicate):
    write_links(LINKS, path := tmp_path / f"links{extension}", predicate=predicate)
    dataset = rdflib.Dataset()
    dataset.parse(path)
    assert {tuple(map(str, quad[:3])) for quad in dataset.quads()} == {(a, predicate, b) for a, b in PAIRS}


def test_n_quads_name_their_graph(tmp_path):
    write_links([Link("urn:a", "urn:b", 1)], tmp_path / "links.nq", graph="urn:mine")
    assert (tmp_path / "links.nq").read_text() == f"<urn:a> <{SAME_AS}> <urn:b> <urn:mine> .\n"


def test_rdflib_reads_the_oaei_alignment(tmp_path):
    write_links(many_links(200), tmp_path / "links.rdf")
    graph = rdflib.Graph().parse(tmp_path / "links.rdf")
    cells = [
        (str(graph.value(cell, ALIGN.entity1)), str(graph.value(cell, ALIGN.entity2)), measure.toPython())
        for cell, measure in graph.subject_objects(ALIGN.measure)
    ]
    assert sorted(cells) == many_links(200)


def test_the_sssom_package_reads_every_row(tmp_path):
    python = shutil.which("python", path=Path(sys.prefix, "sssom", "bin"))
    if not python:
        (pytest.fail if os.environ.get("KGALIGN_REQUIRE_SSSOM") else pytest.skip)("sssom is not installed; see .ci/run")
    links = [*LINKS, Link("http://left.example/Köln", "http://right.example/", 1), Link("urn:a:.b.", "urn:b:-c", 1)]
    write_links(links, tmp_path / "links.sssom.tsv")
    script = (
        "from sssom.parsers import parse_sssom_table\n"
        "table = parse_sssom_table('links.sssom.tsv')\n"
        "for row in table.df.itertuples():\n"
        "    print(*map(table.converter.expand, (row.subject_id, row.predicate_id, row.object_id)), row.confidence)"
    )
    output = subprocess.run([python, "-Xutf8", "-c", script], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert output.returncode == 0, output.stderr
    expected = [f"{valid_iri(left)} {SAME_AS} {valid_iri(right)} {float(score)}" for left, right, score in links]
    assert sorted(output.stdout.split("\n")[:-1]) == sorted(expected)


@pytest.mark.parametrize(("extension", "delimiter"), [(".tsv", "\t"), (".csv", ",")])
def test_no_cell_is_a_formula(tmp_path, extension, delimiter):
    links = [Link("=HYPERLINK(1)", "@SUM(A1)", 0.25), Link("+1", "-1", 1), Link("http://a.example/x,=1+1", "\t=1", 1)]
    write_links(links, path := tmp_path / f"links{extension}")
    with path.open(newline="") as file:
        header, *rows = csv.reader(file, delimiter=delimiter)
    assert header == ["left", "right", "confidence", "left_name", "right_name"]
    assert sorted(float(row[2]) for row in rows) == [0.25, 1, 1]
    assert all(cell[0].isalnum() for row in rows for cell in row[:3])


@pytest.mark.parametrize("extension", [".tsv", ".csv", ".sssom.tsv"])
@pytest.mark.parametrize("delimiter", "\t,;")
def test_no_name_is_a_formula_however_the_file_is_split(tmp_path, extension, delimiter):
    choose = random.Random(0).choices
    links = many_links(300)
    names = [["".join(choose([*"=+-@;,\t\n\" '", "A1", "2"], k=6)) for _ in "ab"] for _ in links]
    details = {link[:2]: Details(both) for link, both in zip(links, names, strict=True)}
    write_links(links, path := tmp_path / f"links{extension}", details=details)
    with path.open(newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=delimiter) for cell in row]
    assert [cell for cell in cells if re.match(r"[=@]|[+-](?!\d+([,;\t\"]|$))", cell)] == []
    assert sorted(read_links(path)) == [link[:2] for link in links]


def test_tables_name_the_entities_and_sssom_tells_where_a_link_comes_from(tmp_path):
    accepted = (A + "nice", B + "nizza")
    alignment = decided(sample(), [Decision(*accepted, "accept")])
    write_alignment(alignment, tmp_path / "m.sssom.tsv", accepted={accepted})
    rows = [line.split("\t")[3:] for line in (tmp_path / "m.sssom.tsv").read_text().split("\n")]
    assert ["semapv:UnspecifiedMatching", "1.000000", "France", "Frankreich"] in rows
    assert ["semapv:MappingReview", "1.000000", "Nice", "Nizza"] in rows
    assert ["semapv:SemanticSimilarityThresholdMatching", "0.980000", "Paris", "Paris"] in rows
    write_alignment(alignment, tmp_path / "m.tsv")
    assert f"{A}italy\t{B}it\t1\tItaly\tItalien\n" in (tmp_path / "m.tsv").read_text()


def test_a_changed_iri_is_told(tmp_path):
    with pytest.warns(UserWarning, match="1 of 2 IRIs are not valid"):
        save(alignment_of([Link("http://a.example/a b", "http://b.example/b", 1)]), tmp_path / "links.nt")


@pytest.mark.parametrize(
    ("name", "message"),
    [("links.json", "which format"), ("missing/links.nt", "does not exist"), ("folder.nt", "it is a folder")],
)
def test_a_bad_target_is_refused_early(tmp_path, name, message):
    (tmp_path / "folder.nt").mkdir()
    with pytest.raises(InputError, match=message):
        check_target(tmp_path / name)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    resource = pytest.importorskip("resource")
    (path := tmp_path / "links.nt").write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(InputError, match="File too large"):
            write_links(LINKS, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("links.nt", "old")]
