"""A table against a graph, from `align` to the user's own rows."""

import csv
import zipfile
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from cli.conftest import GOLD, kgalign
from integrations.samples import alignment_of
from kgalign import InputError, Link
from kgalign_adapters import load, save_run, save_table, to_table

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "{=A1}", " =A1", "x;=A1", "http://a.example/"]


def linked(rows, *links):
    """An alignment of `rows`, whose ids follow `urn:l:`, with a table of two people."""
    left = load(rows, base="urn:l:")
    right = load(pd.DataFrame({"id": ["a", "b"], "name": ["Ann", "=Bob"]}), base="urn:r:")
    alignment = alignment_of([Link(f"urn:l:{one}", f"urn:r:{other}", 0.75) for one, other in links])
    pairs = [(left.index[f"urn:l:{one}"], right.index[f"urn:r:{other}"]) for one, other in links]
    alignment.candidates.pairs[:] = pairs
    return replace(alignment, left=left, right=right)


def test_a_spreadsheet_is_linked_and_given_back(people):
    graph = load("kg1.nt")
    rows = {node: {"id": f"{int(iri.rpartition('p')[2]):03}"} for node, iri in enumerate(graph.nodes)}
    for node, predicate, value in graph.attributes.tolist():
        rows[node][graph.predicates[predicate].rpartition("/")[2]] = graph.literals[value].text
    pd.DataFrame(rows.values()).to_excel("people.xlsx", index=False)
    Path("known.csv").write_text("".join(f"{number:03},{GOLD[number][1]}\n" for number in range(20)))

    result = kgalign("align", "people.xlsx", "kg2.nt", "--config", "quick.toml", "--seeds", "known.csv", "--run", "run")
    assert result.status == 0, result.err
    assert "is an input" in kgalign("export", "run", "--table", "--to", "people.xlsx").err
    Path("people.xlsx").unlink()
    assert kgalign("export", "run", "--table", "--to", "out.csv").status == 0
    out = pd.read_csv("out.csv", dtype=str)
    assert out.iloc[:, :3].to_dict("records") == list(rows.values())
    found = out.dropna(subset="match_iri")
    assert len(found) > 50
    assert found["match_iri"].tolist() == [GOLD[int(number)][1] for number in found["id"]]


def test_rows_keep_their_order_and_types(tmp_path):
    rows = pd.DataFrame({"id": [3, 1, 2], "name": ["C", "A", "B"], "size": [1.5, None, 2], "match_iri": "old"})
    alignment = linked(rows, (1, "a"))
    out = to_table(alignment)
    assert out.iloc[:, :4].equals(rows)
    assert out.iloc[1, 4:].to_dict() == {"match_iri_2": "urn:r:a", "match_name_2": "Ann", "match_confidence_2": 0.75}
    assert to_table(alignment, side=2)["match_name"].fillna("").tolist() == ["A", ""]
    save_table(alignment, tmp_path / "out.parquet")
    assert pd.read_parquet(tmp_path / "out.parquet").equals(out)


def test_no_exported_cell_is_a_formula(tmp_path):
    rows = pd.DataFrame({"id": range(len(FORMULAS)), "name": FORMULAS, "=heading": -5, "long": 2**60})
    for name in ("out.csv", "out.tsv", "out.xlsx"):
        save_table(linked(rows, (0, "b")), tmp_path / name)
    for name, separator in [("out.csv", ","), ("out.csv", ";"), ("out.tsv", "\t")]:
        with (tmp_path / name).open(newline="", encoding="utf-8-sig") as file:
            cells = {cell.strip() for row in csv.reader(file, delimiter=separator) for cell in row}
        assert {cell for cell in cells if cell.startswith(tuple("=+-@"))} <= {"-5"}
    sheet = zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet and b"<hyperlink" not in sheet
    back = pd.read_excel(tmp_path / "out.xlsx", engine="calamine", dtype=object)
    assert (back["name"].tolist(), back["long"][0], back["match_name"][0]) == (FORMULAS, str(2**60), "=Bob")


def test_only_a_table_has_rows_to_give_back(tmp_path):
    alignment = alignment_of([Link("urn:a", "urn:b", 1)])
    with pytest.raises(InputError, match="no table was read"):
        to_table(alignment)
    save_run(alignment, tmp_path / "run")
    assert "export --table" in kgalign("export", tmp_path / "run", "--to", tmp_path / "out.xlsx").err


def test_two_tables_cannot_share_a_base(people):
    for name in ("a.csv", "b.csv"):
        Path(name).write_text("id,name\n1,Ann\n")
    assert "--base kg1=IRI" in kgalign("align", "a.csv", "b.csv", "--base", "urn:x:").err
    assert "       name  name" in kgalign("inspect", "a.csv").out
