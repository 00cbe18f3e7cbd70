"""`dedupe` and `align` on three graphs, from the files to the run folder."""

import json
import random
from pathlib import Path

import pandas as pd
import pytest

import kgalign as api
from cli.conftest import kgalign
from kgalign_adapters import decide, load, open_run
from kgalign_adapters.runs.workspace import DiskCheckpoints

QUICK = 'name_model = ""\nwithout = ["image"]\nwidth = 16\nmin_steps = 5\n'
STATES = ["Ohio", "Texas", "Maine", "Idaho", "Utah", "Iowa", "Oregon", "Nevada", "Kansas", "Alaska"]
TOWNS = 40
BASES = [option for name in "abc" for option in ("--base", f"kg{'abc'.index(name) + 1}=http://{name}.example/")]
THREE = ("align", "a.csv", "b.csv", "c.csv", *BASES, "--config", "quick.toml")
DEDUPE = ("dedupe", "all.csv", "--base", "http://a.example/", "--config", "quick.toml")


def town(chance):
    name = "".join(chance.choice("bdfgklmnprstv") + chance.choice("aeiou") for _ in range(4)).title()
    return {
        "name": name,
        "state": chance.choice(STATES),
        "people": chance.randrange(10**3, 10**5),
        "phone": f"555-{chance.randrange(10**7):07}",
    }


@pytest.fixture(autouse=True)
def tables(tmp_path, monkeypatch):
    """Three tables of the same towns. Each has a Quincy: in Florida, in no state, and in Illinois."""
    monkeypatch.chdir(tmp_path)
    chance = random.Random(0)
    towns = [{"id": f"t{number}", **town(chance)} for number in range(TOWNS)]
    quincys = {
        "a": {"state": "Florida", "people": 7972, "phone": "555-8506277"},
        "b": {},
        "c": {"state": "Illinois", "people": 40633, "phone": "555-2172284"},
    }
    for name, facts in quincys.items():
        pd.DataFrame([*towns, {"id": "quincy", "name": "Quincy", **facts}], dtype=object).to_csv(
            f"{name}.csv", index=False
        )
    again = [{**each, "id": f"u{number}", "name": each["name"] + "h"} for number, each in enumerate(towns[:10])]
    pd.DataFrame([*towns, *again, {**towns[0], "id": "v0"}]).to_csv("all.csv", index=False)
    Path("quick.toml").write_text(QUICK)


def ids(clustering):
    return {
        frozenset(member.iri.removeprefix("http://").replace(".example/", ":") for member in members)
        for members in clustering.clusters()
    }


def succeeds(*arguments):
    result = kgalign(*arguments)
    assert result.status == 0, result.err
    return result.err


def test_three_tables_keep_quincy_florida_from_quincy_illinois_in_any_order():
    summary = succeeds(*THREE, "--run", "run", "-o", "links.tsv")
    found = ids(open_run("run"))
    assert {frozenset(f"{name}:t{number}" for name in "abc") for number in range(TOWNS)} <= found
    assert not any({"a:quincy", "c:quincy"} <= members for members in found)
    assert "c.csv: 4" in summary and "clusters.tsv" in summary
    assert len(Path("links.tsv").read_text().splitlines()) == 1 + len(open_run("run"))
    assert "already holds this very run" in succeeds(*THREE, "--run", "run", "-o", "links.tsv")

    graphs = [load(f"{name}.csv", base=f"http://{name}.example/") for name in "cab"]
    assert ids(api.align_all(graphs, settings=open_run("run").settings)) == found


def test_a_third_source_is_added_to_a_reviewed_run_under_a_rule_that_one_graph_cannot_follow():
    pd.read_csv("b.csv", dtype=str).drop(columns="state").to_csv("b.csv", index=False)
    pd.read_csv("c.csv", dtype=str).rename(columns={"state": "Home Region"}).to_csv("c.csv", index=False)
    succeeds("align", "a.csv", "b.csv", *BASES[:4], "--config", "quick.toml", "--run", "two")
    a, b, c = (f"http://{name}.example/" for name in "abc")
    decide("two", reject=[(a + "t1", b + "t1")], accept=[(a + "quincy", b + "quincy")])
    Path("seeds.tsv").write_text(f"{b}quincy\t{c}quincy\n")

    summary = succeeds(
        *THREE, "--previous", "two", "--seeds", "seeds.tsv", "--must-agree", "state=Home Region", "--run", "three"
    )
    found = ids(open_run("three"))
    assert frozenset(["a:quincy", "b:quincy"]) in found
    assert not any({"a:t1", "b:t1"} <= members for members in found)
    assert "not applied" in summary and "added, 0 removed, 0 changed" in summary
    assert "holds clusters" in kgalign("align", "a.csv", "b.csv", "--previous", "three").err


def test_a_table_is_deduplicated_reviewed_run_again_and_given_back():
    Path("seeds.tsv").write_text("t1\tu1\nt20\tu20\n")
    assert "1 of 2 seeds name an unknown entity" in succeeds(*DEDUPE, "--seeds", "seeds.tsv", "--run", "run")
    expected = {frozenset([f"a:t{number}", f"a:u{number}", *["a:v0"] * (number == 0)]) for number in range(10)}
    assert ids(open_run("run")) == expected

    Path("gold.csv").write_text("id,cluster\nt1,x\nt2,y\nu1,x\nu2,y\nt30,y\nt31,\nt32,\n")
    figures = json.loads(kgalign("evaluate", "run", "--gold", "gold.csv", "--json").out)
    assert (figures["links"], figures["precision"], figures["recall"]) == (1, 1, 1 / 3)  # t1 and u1 are a seed

    decide("run", reject=[("http://a.example/u2", "http://a.example/t2")])
    assert "0 added, 0 removed, 0 changed" in succeeds(*DEDUPE, "--previous", "run", "--run", "next")
    assert ids(open_run("next")) == expected - {frozenset(["a:t2", "a:u2"])}

    succeeds("export", "next", "--table", "--to", "out.csv")
    back = pd.read_csv("out.csv").set_index("id")
    assert back.index.tolist() == pd.read_csv("all.csv")["id"].tolist()
    assert back["match_cluster"].nunique() == TOWNS + 1
    assert back.index[back["match_cluster"] == back["match_cluster"]["v0"]].tolist() == ["t0", "u0", "v0"]
    assert back["match_iri"]["u3"] == "http://a.example/t3"
    assert not any("match" in predicate for predicate in load("out.csv").predicates)
    assert "There is no kg2" in kgalign("export", "next", "--table", "--side", "kg2", "--to", "out.csv").err


def test_an_interrupted_run_carries_on_with_each_pairs_own_checkpoint(monkeypatch):
    offer, stages = DiskCheckpoints.offer, set()

    def stop_at_the_last_pair(self, stage, state):
        self._due = 0
        offer(self, stage, state)
        stages.add(stage)
        if len(stages) == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(DiskCheckpoints, "offer", stop_at_the_last_pair)
        assert kgalign(*THREE, "--run", "run").status == 130
    assert len(list(Path("run/.unfinished").glob("*.checkpoint"))) == 3
    assert "carried on" in succeeds(*THREE, "--run", "run")
    assert len(open_run("run").clusters()) >= TOWNS


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("align", "a.csv"), "`kgalign dedupe` finds"),
        ((*THREE, "--sheet", "kg4=Towns"), "no graph number 4"),
        ((*THREE, "--must-agree", "county"), "'county'"),
        ((*THREE, "--seeds", "ids.tsv"), "Write the full IRI"),
        ((*DEDUPE, "--seeds", "far.tsv"), "No seed joins"),
        ((*DEDUPE, "-o", "all.csv"), "is an input"),
    ],
)
def test_bad_input_is_named_and_leaves_no_folder(arguments, message):
    Path("ids.tsv").write_text("t1\tt2\n")
    Path("far.tsv").write_text("http://x.example/1\thttp://x.example/2\n")
    result = kgalign(*arguments)
    assert (result.status, message in result.err) == (2, True), result.err
    assert not Path("kgalign-runs").exists()


def test_a_deduplicated_table_is_explained_scored_merged_and_exported():
    rows = pd.read_csv("all.csv", dtype=str)
    rows.loc[rows["id"] == "v0", "state"] = "Guam"
    rows.to_csv("all.csv", index=False)
    succeeds(*DEDUPE, "--run", "run")
    decide("run", accept=[("http://a.example/t0", f"http://a.example/{other}") for other in ("u0", "v0")])
    assert "In a cluster with 2 others" in kgalign("explain", "run", "http://a.example/v0").out

    Path("gold.tsv").write_text("http://a.example/t0\thttp://a.example/u0\nhttp://a.example/u0\thttp://a.example/v0\n")
    for scored in ("run", "run/clusters.tsv"):  # their links make the gold's cluster by another chain
        assert json.loads(kgalign("evaluate", scored, "--gold", "gold.tsv", "--json").out)["f1"] == 1

    assert f"state: {rows['state'][0]} (kg1) | Guam (kg1)\n" in succeeds("merge", "run", "-o", "merged.nt")
    assert '<http://a.example/t0> <urn:kgalign:column:state> "Guam" .' in Path("merged.nt").read_text()

    assert "11 added" in succeeds("export", "run", "--to", "store/")
    decide("run", reject=[("http://a.example/t1", "http://a.example/u1")])
    assert "0 added, 1 retracted, 10 already there" in succeeds("export", "run", "--to", "store/")
