"""Seed and gold files as people save them."""

import gzip

import pytest

from inputs.graphs import HEADER, write
from kgalign.errors import InputError
from kgalign_adapters.read.link_files import read_links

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


def test_pairs_are_given_as_written(tmp_path):
    assert read_links(write(tmp_path / "s.tsv", f"{B}\t{A}\n{B}\t{A} x\n")) == [(B, A), (B, f"{A} x")]


@pytest.mark.parametrize("name", ["sameas.nt", "gold.tsv"])
def test_an_empty_file_has_no_links(tmp_path, name):
    assert read_links(write(tmp_path / name, "")) == []


REFUSALS = {
    "ids.tsv": ("1\t2\n3\t4\n", "no row holds two IRIs"),
    "half.tsv": (f"{A}\t{B}\n{C}\t\n", "line 2: .*do not both hold an IRI"),
    "half-first.tsv": (f"{A}\t\n{C}\t{D}\n", "line 1: .*one IRI"),
    "unquoted.csv": (f"{A},{B}\n{C},{D}\n", "line 2"),
    "unquoted-right.csv": (f"{B},{A}\n{D},{C}\n", "line 2: .*must be in quotes"),
    "open-quote.csv": (f'{A},{B}\n{A},"{B}\n{A},{D}\n', "quote is not closed"),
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
