"""Seed and gold files as people save them."""

import gzip
from dataclasses import replace

import pytest

from inputs.graphs import CASES, HEADER, turtle, write
from kgalign.errors import InputError
from kgalign_adapters.read.link_files import read_links, read_pairs

A, B, C, D = "http://l.example/Köln", "http://r.example/1", "http://l.example/Paris,_Texas;x", "http://r.example/2"
SAME_AS = "<http://www.w3.org/2002/07/owl#sameAs>"
SSSOM = """#curie_map:
#  l: http://l.example/
#  no: "http://r.example/"
subject_id\tsubject_label\tpredicate_id\tpredicate_modifier\tobject_id
l:Köln\tsee: this\tskos:exactMatch\t\tno:1
l:Köln\t\tskos:exactMatch\tNot\tno:2
l:Bonn\t\tskos:broadMatch\t\tno:3
l:Ulm\t\tskos:exactMatch\t\tsssom:NoTermFound
l:Paris,_Texas;x\t\towl:sameAs\t\tno:2
"""


def alignment(namespace):
    cells = "".join(
        f'<map><Cell><entity1 rdf:resource="{left}"/><entity2 rdf:resource="{right}"/><relation>{relation}</relation>'
        "</Cell></map>"
        for left, right, relation in [(A, B, "="), (A, D, "&lt;"), (C, D, " = ")]
    )
    rdf = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
    return f'<rdf:RDF xmlns="{namespace}" xmlns:rdf="{rdf}"><Alignment>{cells}</Alignment></rdf:RDF>'


FILES = {
    "plain.tsv": f"{A}\t{B}\n{C}\t{D}",
    "ent_links": f"{A}\t{B}\n{C}\t{D}\n",
    "packed.tsv.gz": gzip.compress(f"{A}\t{B}\n{C}\t{D}\n".encode()),
    "excel.csv": f'\ufeffleft,right\r\n{A},{B}\r\n,\r\n\r\n"{C}",{D}\r\n',
    "german.csv": f'sep=;\nLinks, checked: May;;\n\nlinks;rechts;Wert\n{A};{B};0,9\n"{C}";"{D}";1\nSumme;2;\n',
    "old-mac.txt": f"{A} {B}\r{C}   {D}\r",
    "brackets.csv": f"# mine\n<{A}>, <{B}>\n<{C}> , <{D}> \n",
    "quotes.tsv": f"'{A}'\t\"{B}\"\n \"{C}\"\t'{D}'\n",
    "numbered.tsv": f"\tname\tleft\tright\n0\tKöln\t{A}\t{B}\n1\tParis:Texas\t{C}\t{D}\n",
    "predicate.tsv": f"{A}\towl:sameAs\t{B}\n{A}\towl:differentFrom\t{D}\n{C}\towl:sameAs\t{D}\n",
    "verdicts.tsv": f"left\tright\tlabel\n{A}\t{B}\t1\n{A}\t{D}\t0\n{C}\t{D}\t1\n",
    "notes.csv": f'{A},{B},"two\nlines"\n"{C}",{D},\n',
    "links.nt": f"<{A}> {SAME_AS} <{B}> .\n<{C}> {SAME_AS} <{D}> .",
    "links.ttl": HEADER
    + f"<{A}> owl:sameAs <{B}> {{| :p 0.9 |}} ; owl:differentFrom <{D}> . <{C}> skos:exactMatch <{D}> .",
    "links.sssom.tsv": SSSOM,
    "clusters.csv": f'sep=;\nMy clusters;;\n\nname;IRI;Cluster\n;{B};1\nsee:this;{A};1\n;{D};2\n;"{C}";2\n',
    "prefixes.tsv": f"@prefix l: <http://l.example/> .\n# PREFIX r: <http://r.example/>\nl:Köln\tr:1\n{C}\tr:2\n",
    "reversed.tsv": f"right\tleft\n{B}\t{A}\n{D}\t{C}\n",
    "named.tsv": f"left\tright\tconfidence\tleft_name\tlabel\n{A}\t{B}\t0\tNo\tKöln\n{C}\t{D}\t1\tWrong\tParis\n",
    "remarks.tsv": f"a\tb\tnote\n{A}\t{B}\tcorrect\n{C}\t{D}\t\n",
    "literal.sssom.tsv": f"subject_id\tobject_id\tsubject_type\n{A}\t{B}\n\t{B}\trdfs literal\n{C}\t{D}\n",
    "edited.sssom.tsv": SSSOM.replace("subject_id", " Subject ID").replace("Not", "NOT").replace("\n", "\r"),
    "with-hash.rdf": alignment("http://knowledgeweb.semanticweb.org/heterogeneity/alignment#"),
    "without-hash.xml": alignment("http://knowledgeweb.semanticweb.org/heterogeneity/alignment"),
}


@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_same_links(tmp_path, name):
    assert read_links(write(tmp_path / name, FILES[name])) == [(A, B), (C, D)]


def test_sssom_metadata_may_lie_beside_the_table(tmp_path):
    write(tmp_path / "m.sssom.yml", SSSOM[: SSSOM.index("subject_id")].replace("#", ""))
    assert read_links(write(tmp_path / "m.sssom.tsv", SSSOM[SSSOM.index("subject_id") :])) == [(A, B), (C, D)]


@pytest.mark.parametrize("header", ["", "a\tb\tverdict\n", "a\tb\tIs match?\n", "a\tb\tlabel\n"])
@pytest.mark.parametrize(
    ("yes", "no"),
    [
        ("accept", "reject"),
        ("Accepted", "REJECTED."),
        ("correct", "wrong"),
        ("positive", "negative"),
        ("match", "non-match"),
        ("same", "different"),
        ("1.0", "0.0"),
        ("WAHR", "FALSCH"),
        ("=", "<"),
        ("skos:exactMatch", "skos:broadMatch"),
    ],
)
def test_a_yes_is_a_link_and_a_no_rules_its_pair_out(tmp_path, header, yes, no):
    path = write(tmp_path / "s.tsv", f"{header}{A}\t{B}\t{yes}\n{A}\t{D}\t{no}\n")
    assert read_pairs(path) == ([(A, B)], [(A, D)])


DENIALS = {
    "logmap.txt": f"{A}|{B}|=|0.0|INST\n{A}|{D}|>|1.0|CLS\n",
    "any-heading.csv": f"a,b,Ergebnis\n{A},{B},same\n{A},{D},different\n",
    "two-reviewers.csv": f"a,b,correct,verdict\n{A},{B},y,accept\n{A},{D},y,reject\n",
    "links.ttl": HEADER + f"<{A}> owl:sameAs <{B}>, <{D}> ; owl:differentFrom <{D}> ; skos:closeMatch <{C}> .",
    "m.sssom.tsv": f"subject_id\tpredicate_id\tobject_id\tverdict\n{A}\towl:sameAs\t{B}\tyes\n{A}\towl:sameAs\t{D}\tno",
    "decisions.tsv": "left\tright\tverdict\treason\n"
    f"{C}\t{B}\taccept\treview\n{A}\t{B}\treject\treview\n{A}\t{B}\taccept\taudit\n"
    f"{A}\t{D}\taccept\treview\n{A}\t{D}\treject\treview\n",
}


@pytest.mark.parametrize("name", DENIALS)
def test_every_form_of_denial(tmp_path, name):
    assert read_pairs(write(tmp_path / name, DENIALS[name])) == ([(A, B)], [(A, D)])


def test_sssom_from_a_spreadsheet():
    assert read_links(CASES / "spreadsheet.sssom.tsv") == [("http://a.example/id/p1", "http://b.example/id/r1")]


def test_sssom_with_two_objects_in_a_cell(tmp_path):
    assert read_links(write(tmp_path / "m.sssom.tsv", f"subject_id\tobject_id\n{A}\t{B}|{D}\n")) == [(A, B), (A, D)]


def test_prefixed_names_mean_what_each_graph_declares(tmp_path):
    left, right = (
        replace(turtle(f'<{base}1> :p "x" . wd:Q1 :p "y" .'), prefixes={"ex": base}) for base in ("urn:l:", "urn:r:")
    )
    same, _ = read_pairs(write(tmp_path / "s.csv", "ex:1,ex:1\nwd:Q1,ex:1\n"), left, right)
    assert same == [("urn:l:1", "urn:r:1"), ("http://www.wikidata.org/entity/Q1", "urn:r:1")]


def test_pairs_are_given_as_written(tmp_path):
    assert read_links(write(tmp_path / "s.tsv", f"{B}\t{A}\n{B}\t{A} x\n")) == [(B, A), (B, f"{A} x")]


@pytest.mark.parametrize(("name", "content"), [("sameas.nt", ""), ("gold.tsv", ""), ("out.csv", "left,right\n")])
def test_an_empty_file_has_no_links(tmp_path, name, content):
    assert read_links(write(tmp_path / name, content)) == []


REFUSALS = {
    "ids.tsv": ("1\t2\n3\t4\n", "no row holds two IRIs"),
    "half.tsv": (f"{A}\t{B}\n{C}\t\n", "line 2: .*do not both hold an IRI"),
    "half-first.tsv": (f"{A}\t\n{C}\t{D}\n", "line 1: .*one IRI"),
    "unquoted.csv": (f"{A},{B}\n{C},{D}\n", "line 2"),
    "unquoted-right.csv": (f"{B},{A}\n{D},{C}\n", "line 2: .*must be in quotes"),
    "open-quote.csv": (f'{A},{B}\n{A},"{B}\n{A},{D}\n', "quote is not closed"),
    "open-note.tsv": (f'{A}\t{B}\treject\t"unsure\n{C}\t{D}\treject\n', "line 1: .*quote is not closed"),
    "blank.tsv": (f"a\tb\tverdict\n{A}\t{B}\tyes\n{C}\t{D}\t\n", "line 3: column 3 holds nothing"),
    "unlabelled.csv": (f"a,b,label\n{A},{B},\n", "line 2: column 3 holds nothing"),
    "short.csv": (f"a,b,label\n{A},{B},1\n{A},{D}\n", "line 3: column 3 holds nothing"),
    "unsure.tsv": (f"{A}\t{B}\taccept\n{C}\t{D}\tunsure\n", "line 2: .*'unsure'"),
    "score.tsv": (f"a\tb\tmatch\n{A}\t{B}\t0.5\n", "line 2: .*'0.5'"),
    "checked.tsv": (f"a\tb\tchecked\n{A}\t{B}\tyes\n{C}\t{D}\tno\n", "line 3: .*'checked'"),
    "flagged.tsv": (f"a\tb\twrong\n{A}\t{B}\t\n{C}\t{D}\tx\n", "line 3: .*'wrong'"),
    "no-predicate.sssom.tsv": (SSSOM.replace("owl:sameAs", ""), "line 9: .*no predicate_id"),
    "three.tsv": (f"{A}\t{B}\t{D}\n", "columns 1, 2, 3"),
    "latin.csv": (f"left,right\n{A},{B}".encode("latin-1"), "line 2: .*not UTF-8"),
    "graph.nt": (f'<{A}> <{B}> "x" .', "no owl:sameAs"),
    "broken.nt": (f"<{A}> <{B}\n", "line 1"),
    "prefix.sssom.tsv": (SSSOM.replace("l:Paris", "m:Paris"), "line 9: .*curie_map"),
    "cut.rdf": (alignment("a:b")[:-22], "cut short"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_an_unusable_file_is_refused(tmp_path, name):
    content, cause = REFUSALS[name]
    with pytest.raises(InputError, match=cause):
        read_links(write(tmp_path / name, content))


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read_links(tmp_path / "gone.tsv")


@pytest.mark.parametrize("task", ["doremus-4het", "doremus-ht", "spimbench"])
def test_real_alignments_hold_their_gold(shared, task):
    folder = shared / "tasks" / task
    gold, reference = set(read_links(folder / "gold.tsv")), set(read_links(folder / "reference.rdf.gz"))
    assert gold and (gold <= reference or {pair[::-1] for pair in gold} <= reference)
