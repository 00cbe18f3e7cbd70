"""Tables as a side, as people and programs save them."""

import datetime
import gzip
import random
import unicodedata
from io import StringIO

import pandas as pd
import pytest

from inputs.graphs import EX, edges, entities, images, names, tables, turtle, values, write
from kgalign.errors import InputError
from kgalign_adapters import Choices, load, read_pairs
from kgalign_adapters.read.loading import read

CLEAN = """id,name,born,height,seen,country
001,Enrico Donati,1909,1.82,2020-03-14,US
002,"Müller, Jörg",,1234.5,2021-12-01,NA
010,Zoë O'Neil,1876,1.5,2019-07-22,US
"""
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
GERMAN = """ID;Name;Born;Height;Seen;Country;
001;Enrico Donati;1.909;1,82;14.03.2020;US;
002;Müller, Jörg;#N/A;1.234,50;01.12.2021;NA;
010;Zoë O'Neil;1.876;1,5;22.07.2019;US;
"""
SAVED = {
    "tabs.tsv": pd.read_csv(StringIO(CLEAN), dtype=str, na_filter=False).to_csv(sep="\t", index=False),
    "excel.CSV": "\ufeffsep=;\r\n" + GERMAN.replace("\n", "\r\n") + ";;;;;;\r\n",
    "german.csv": GERMAN,
    "titled.csv": "Artists, May\nTitle,All of them\nRows,3\n\n" + CLEAN,
    "grouped.csv": "Who,,Facts,,,Where\n" + CLEAN,
    "gaps.csv": "".join(["\n", HEADER, ROWS[0], ",,,,,\n  \n", HEADER, *ROWS[1:], "Total,,3785,1237.82,,\n"]),
    "units.csv": "".join([HEADER, ",,year,m,,\n", *ROWS]),
    "digits.csv": CLEAN.replace("1.82", "1.8200000000000001").replace("1876", "１８７６"),
    "spaced.csv": unicodedata.normalize("NFD", CLEAN).replace(",1", ", 1").replace("o D", "o\u00a0D"),
    "floats.csv": CLEAN.replace("1909", "1909.0").replace("1234.5", "1.2345E+03").replace('",,', '",NaN,'),
    "american.csv": CLEAN.replace("2020-03-14", "3/14/2020")
    .replace("2021-12-01", "12/1/2021")
    .replace("2019-07-22", "7/22/2019"),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
}


def frame():
    typed = pd.read_csv(StringIO(CLEAN), dtype={"id": str}, keep_default_na=False, na_values="", parse_dates=["seen"])
    return typed.astype({"height": "float32"})


def table(tmp_path, text, base=EX, **choices):
    return read(write(tmp_path / "t.csv", text), base=base, choices=Choices(**choices), downloads=None)


def test_a_table_gives_the_graph_that_its_facts_give_as_rdf(tmp_path):
    assert tables(table(tmp_path, CLEAN).graph) == tables(
        turtle("""
        :001 column:name "Enrico Donati" ; column:born "1909" ; column:height "1.82" ; column:seen "2020-03-14" .
        :002 column:name "Müller, Jörg" ; column:height "1234.5" ; column:seen "2021-12-01" ; column:country "NA" .
        :010 column:name "Zoë O'Neil" ; column:born "1876" ; column:height "1.5" ; column:seen "2019-07-22" .
        :001 column:country "US" . :010 column:country "US" .
        """)
    )


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_graph(tmp_path, name):
    assert tables(load(write(tmp_path / name, SAVED[name]), base=EX)) == tables(table(tmp_path, CLEAN).graph)


def test_typed_sources_give_the_same_graph_and_the_same_iris(tmp_path):
    frame().to_parquet(tmp_path / "t.parquet")
    with pd.ExcelWriter(tmp_path / "t.xlsx", engine="xlsxwriter") as book:
        pd.DataFrame({"Notes": ["by me"]}).to_excel(book, sheet_name="About", index=False)
        frame().astype({"height": str}).to_excel(book, sheet_name="Artists", index=False, startrow=2, startcol=1)
    sources = [tmp_path / "t.parquet", tmp_path / "t.xlsx", frame(), frame().set_index("id")]
    expected = tables(load(write(tmp_path / "t.csv", CLEAN)))
    for source in sources:
        assert tables(load(source, name="t")) == expected
    assert "'Artists', is read, and not 'About'" in load(tmp_path / "t.xlsx").notes[0]
    assert list(names(load(tmp_path / "t.xlsx", choices=Choices(sheet="About"))).values()) == [["by me"]]


@pytest.mark.parametrize("seed", range(10))
def test_any_text_survives_any_separator(tmp_path, seed):
    chance = random.Random(seed)
    texts = ["x" + "".join(chance.choices(',;\t"\n| #=é1', k=6)) + "x" for _ in range(20)]
    pd.DataFrame({"id": range(20), "name": texts}).to_csv(tmp_path / "t.csv", sep=chance.choice(",;\t|"), index=False)
    assert names(load(tmp_path / "t.csv", base=EX)) == {str(number): [text] for number, text in enumerate(texts)}


def test_columns_get_roles(tmp_path):
    reading = table(
        tmp_path,
        "ConstituentID,Title,DisplayName,Aliases,Photo,Lng,Lat,Type,Same as,Teacher,match_name\n"
        f"1,Dr,Ann,A; Annie,a.jpg,7.1,50.7,{EX}Person,urn:x:1,{EX}2,Anne\n"
        f"2,Dr,Bob,,b.png,9.9,48.4,{EX}Person,,{EX}nobody,\n",
    )
    roles = "attribute attribute name alias image coordinates coordinates type same-as relation ignore"
    assert list(reading.columns.values()) == roles.split()
    graph = reading.graph
    assert (entities(graph), edges(graph), names(graph)["1"]) == ({"1", "2"}, {("1", "2")}, ["Ann", "A", "Annie"])
    assert (images(graph)["2"], graph.same_as) == (["b.png"], [(f"{EX}1", "urn:x:1")])
    facts = {(graph.predicates[verb], graph.literals[value].text) for _, verb, value in graph.attributes.tolist()}
    assert {("urn:kgalign:column:latitude", "50.7"), ("urn:kgalign:column:longitude", "7.1")} < facts


def test_the_user_overrules_roles_and_the_id(tmp_path):
    roles = {"name": "value", "WHO": "name", "boss": "relation", "y": "coordinates", "x": "coordinates", "z": "name"}
    text = "id,code,name,who,boss,x,y\n1,a b,n,Ann,c,7,50\n2,c,m,Bob,,9,48\n"
    graph = table(tmp_path, text, roles=roles, identify_by=["Code"]).graph
    assert (names(graph), edges(graph)) == ({"a%20b": ["Ann"], "c": ["Bob"]}, {("a%20b", "c")})
    assert "urn:kgalign:column:latitude" in graph.predicates
    assert "column z" in graph.notes[-1]


@pytest.mark.parametrize(
    ("text", "expected", "note"),
    [
        ("name\nAnn\nBob\n", {"row/1", "row/2"}, "their numbers stand in"),
        ("id,name\n1,Ann\n,Bob\n", {"1", "row/2"}, "Row 3 has no 'id'"),
        ("id,name\n1,Ann\n1,Bob\n2,Cy\n", {"row/1", "row/2", "2"}, "same 'id' as another"),
        ("item,itemLabel\nurn:a,Ann\nurn:a,Annie\n", {"urn:a"}, "identified by 'item'"),
        ("Artist,Year\nAnn Lee,1950\n", {"row/1"}, "'Artist' gives the names"),
        ("Ann,1950\nBob,1960\n", {"row/1", "row/2"}, "looks like data"),
        ("id,name,born\n1,Ann,01/02/1950\n", {"1"}, "day or the month"),
        ('id,name,size\n1,Ann,"1,500"\n', {"1"}, "thousands separator"),
        ("id,name,born\n1,Ann,1950-02-01\n2,Bob,18295\n", {"1", "2"}, "day numbers"),
        ("id,name,lat,lon\n1,Ann,43.2,(89.2)\n", {"1"}, "'lon' does not hold plain degrees"),
    ],
)
def test_the_user_hears_what_stands_in_or_is_unclear(tmp_path, text, expected, note):
    graph = table(tmp_path, text).graph
    assert entities(graph) == expected
    assert note in " ".join(graph.notes)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("name\nSmith, John\nDoe, Jane\nPlato\n", ["Smith, John", "Doe, Jane", "Plato"]),
        ("Artist,Kind,Field\nAnn Lee,Person,Art\nBob Ray,Name,Title\n", ["Ann Lee", "Bob Ray"]),
        (",नाम\n0,राम कुमार\n1,सीता देवी\n", ["राम कुमार", "सीता देवी"]),
    ],
)
def test_the_header_is_told_from_the_data(tmp_path, text, expected):
    graph = table(tmp_path, text).graph
    assert [name for (name,) in names(graph).values()] == expected
    assert ("row/1", "0") not in values(graph)


def test_a_type_filter_needs_a_column_of_types(tmp_path):
    assert len(entities(table(tmp_path, CLEAN, types=["schema:Person"]).graph)) == 3
    typed = "id,name,rdf:type\n1,Ann,schema:Person\n2,Emma,schema:Book\n"
    assert entities(table(tmp_path, typed, types=["schema:Person"]).graph) == {"1"}


def test_degrees_have_no_thousands(tmp_path):
    assert values(table(tmp_path, "id;lat;lon\n1;50,735;7,100\n").graph) == {("1", "50.735"), ("1", "7.1")}


def test_the_minus_sign_of_print_leaves_degrees_coordinates(tmp_path):
    reading = table(tmp_path, "id,lat,lon\n1,43.2,\u221289.2\n")
    assert (reading.columns["lon"], values(reading.graph)) == ("coordinates", {("1", "43.2"), ("1", "-89.2")})


def test_two_tables_never_share_an_iri_by_their_ids(tmp_path):
    texts = {"a/t.csv": "id,name\n1,Ann", "b/t.csv": "id,name\n1,Bob", "a/u.csv": "id,name\n1,Ann"}
    graphs = [load(write(tmp_path / name, text)) for name, text in texts.items()]
    assert len({graph.nodes[0] for graph in graphs}) == 3


def test_seeds_may_name_rows_by_their_ids(tmp_path):
    left, right = load(write(tmp_path / "t.csv", CLEAN)), turtle(":a :p 1 . :b :p 2 .")
    rows = pd.DataFrame({"mine": ["001", "002"], "theirs": [f"{EX}a", f"{EX}b"], "correct": [True, False]})
    rows.to_excel(tmp_path / "s.xlsx", index=False)
    rows.to_csv(tmp_path / "s.csv", sep=";", index=False)
    for name in ("s.xlsx", "s.csv"):
        assert read_pairs(tmp_path / name, left, right) == ([(left.nodes[0], f"{EX}a")], [(left.nodes[1], f"{EX}b")])


def numbered_tables():
    """Their ids overlap, and pass for row numbers and for verdicts."""
    sides = (("urn:l:", range(6)), ("urn:r:", range(10)))
    return [load(pd.DataFrame({"id": ids, "name": "x"}), base=base) for base, ids in sides]


@pytest.mark.parametrize(
    "text",
    [
        "2,3,1\n4,9,1\n5,1,0\n",
        "label,mine,theirs\n1,2,3\n1,4,9\n0,5,1\n",
        ",mine,theirs,match\n0,2,3,1\n1,4,9,1\n2,5,1,0\n",
        "theirs,mine,match\n3,2,1\n9,4,1\n1,5,0\n",
        "number,right,left,match\n0,3,2,1\n1,9,4,1\n2,1,5,0\n",
    ],
)
def test_a_seed_tables_ids_are_found_in_any_columns(tmp_path, text):
    same, different = read_pairs(write(tmp_path / "s.csv", text), *numbered_tables())
    assert (same, different) == ([("urn:l:2", "urn:r:3"), ("urn:l:4", "urn:r:9")], [("urn:l:5", "urn:r:1")])


def test_three_columns_that_may_hold_ids_are_refused(tmp_path):
    with pytest.raises(InputError, match="ids in columns 1, 2, 3"):
        read_pairs(write(tmp_path / "s.csv", "number,mine,theirs\n0,2,3\n1,4,9\n"), *numbered_tables())


def test_cells_of_any_type():
    cells = {"id": [1], "alias": [["a", "b"]], "day": [datetime.date(1450, 1, 2)], "yes": [True], "none": [None]}
    graph = load(pd.DataFrame(cells), base=EX)
    assert (names(graph), values(graph)) == ({"1": ["a", "b"]}, {("1", "1450-01-02"), ("1", "true")})


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "", "holds no rows"),
        ("t.csv", HEADER, "no rows below its header"),
        ("t.csv", CLEAN.replace('"', ""), "line 3: the row has 7 cells"),
        ("t.csv", CLEAN + ROWS[0] * 50 + "1,2,3,4,5,6,7,8,9\n", "line 55: the row has 9 cells"),
        ("t.csv", CLEAN.replace("Enrico", '"Enrico'), "line 2: a quote is not closed"),
        ("t.csv", CLEAN.replace("Zoë", '"Zoë'), "line 4: a quote is not closed"),
        ("t.csv", CLEAN.encode("cp1252"), "line 3: it is not UTF-8"),
        ("t.xlsx", CLEAN, "not a workbook"),
        ("t.parquet", "PAR1\0 cut", "not a whole Parquet file"),
    ],
)
def test_a_broken_table_is_refused(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        load(write(tmp_path / name, content))


def test_a_missing_id_column_is_refused_with_those_that_there_are(tmp_path):
    with pytest.raises(InputError, match=r"no column code.*id, name, born"):
        table(tmp_path, CLEAN, identify_by=["code"])
