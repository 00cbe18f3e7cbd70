"""A folder that release 0.2.0 made with `kgalign align`, and then brought up to date with three decisions.

`store.nq` is the dump of a store that held one link of its owner's, after that release had exported the run to it.
"""

import shutil
from pathlib import Path
from pkgutil import resolve_name

import pyoxigraph as ox
import pytest

from cli.conftest import QUICK, kgalign
from kgalign_adapters import decide, explain, open_run, read_decisions, read_links
from runs.samples import A, B, pairs

GRAPH = "http://links.example/people"


@pytest.fixture(autouse=True)
def copy(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).with_name("release-0.2"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def test_it_opens_whole_with_the_links_that_it_had_and_its_audit():
    written, alignment = Path("run/sameas.nt").read_text(), open_run("run")
    assert pairs(alignment) == set(read_links("run/sameas.nt"))
    assert len(alignment) == 12
    assert alignment.weights and alignment.embedding_of(A + "p0").any()
    assert "was rejected in review" in explain("run", A + "p5").outcome
    # The audit judged two links. The next in its order was rejected in review, and counts as drawn too.
    assert "1 of 3 links drawn at random are right" in kgalign("report", "run").err
    assert Path("run/sameas.nt").read_text() == written == kgalign("export", "run", "--to", "-").out

    decide("run", accept=[(A + "p5", B + "q5")])
    assert len(open_run("run")) == 13


def test_a_run_that_gives_clusters_starts_from_it():
    Path("kg3.ttl").write_text(Path("kg2.ttl").read_text().replace(B, "http://c.example/"))
    Path("quick.toml").write_text(QUICK)
    options = "--config", "quick.toml", "--previous", "run", "--run", "next"
    assert kgalign("align", "kg1.ttl", "kg2.ttl", "kg3.ttl", *options).status == 0
    assert read_decisions("next") == read_decisions("run")
    fellows = {name: [each.iri for each in open_run("next").cluster_of(A + name)] for name in ("p0", "p5", "p6")}
    assert fellows["p0"] == [A + "p0", B + "q0", "http://c.example/q0"]
    assert B + "q5" not in fellows["p5"]
    assert B + "q7" in fellows["p6"]


def test_its_store_is_updated_by_its_ledger_and_keeps_its_owners_link():
    def exported():
        result = kgalign("export", "run", "--to", "store/", "--graph", GRAPH)
        assert result.status == 0, result.err
        return result.err

    ox.Store("store").load(path="store.nq")
    assert "0 added, 0 retracted, 12 already there" in exported()

    decide("run", accept=[(A + "p5", B + "q5")], reject=[(A + "p0", B + "q0")])
    assert "1 added, 1 retracted, 11 already there" in exported()
    quads = ox.Store.read_only("store").quads_for_pattern(None, None, None, ox.NamedNode(GRAPH))
    links = {(quad.subject.value, quad.object.value) for quad in quads}
    assert links == {*read_links("run/sameas.nt"), (A + "p7", "http://c.example/mine")}
    assert (A + "p0", B + "q0") not in links


def test_a_new_run_on_its_graphs_keeps_its_decisions():
    Path("quick.toml").write_text(QUICK)
    result = kgalign("align", "kg1.ttl", "kg2.ttl", "--config", "quick.toml", "--previous", "run", "--run", "next")
    assert result.status == 0, result.err
    links = pairs(open_run("next"))
    assert (A + "p6", B + "q7") in links
    assert (A + "p5", B + "q5") not in links


@pytest.mark.parametrize(
    "path",
    [
        "kgalign_adapters.images.downloads:Downloads",
        "kgalign_adapters.iris:PREFIXES",
        "kgalign_adapters.meaning.choices:Choices",
        "kgalign_adapters.research.layouts:load_benchmark",
        "kgalign_adapters.research.protocol:measure",
    ],
)
def test_the_import_paths_of_its_docs_still_work(path):
    assert resolve_name(path)
