"""A clustered run's folder, and the commands that work from it."""

import json
from dataclasses import replace

import pyoxigraph as ox
import pytest

from cli.conftest import kgalign
from clusters.samples import CANDIDATES, CLUSTERS, GAZETTEERS, clustering_of, groups, iri, pair
from kgalign.errors import InputError
from kgalign_adapters import decide, explain, export, learn, open_run, read_links, report, save_run
from kgalign_adapters.pages.reports import pictured_pairs
from kgalign_adapters.pages.reviewing import review_of
from kgalign_adapters.runs import changes, read_run, thumbnails
from runs.test_folder import plain


def rows(path):
    return [line.split("\t") for line in path.read_text().splitlines()]


def test_everything_comes_back(tmp_path):
    saved = clustering_of(seeds=["a:ames c:troy"], forbidden=["b:odd c:odd"], must_agree=["state"])
    save_run(saved, tmp_path / "run")
    opened = open_run(tmp_path / "run")
    assert plain(opened.graphs) == plain(saved.graphs)
    assert plain(replace(opened, numbering=None, alignments={})) == plain(replace(saved, numbering=None, alignments={}))
    for ends, each in saved.alignments.items():
        assert plain(opened.alignments[ends]) == plain(each)
    assert groups(opened, 0.9) == groups(saved, 0.9) != groups(saved)


def test_the_files_list_the_members_as_text_and_link_each_to_the_first(towns):
    header, *members = rows(towns / "clusters.tsv")
    assert header == ["cluster", "graph", "iri", "name", "confidence"]
    assert [row[:4] for row in members[2:5]] == [
        ["2", "1", iri("a:salem"), "Salem"],
        ["2", "2", iri("b:salem"), "Salem"],
        ["2", "3", iri("c:salem"), "Salem, OR"],
    ]
    assert members[-2][3].startswith("\"'=<script>") and "\x1b" not in members[-2][3]
    assert {pair("b:salem a:salem"), pair("c:salem a:salem")} < set(read_links(towns / "sameas.nt"))
    assert sorted(read_links(towns / "clusters.tsv")) == read_links(towns / "sameas.nt")
    assert len(rows(towns / "candidates.tsv")) == 1 + len(CANDIDATES)
    assert json.loads((towns / "run.json").read_text())["format"] == 2  # which older releases refuse


@pytest.mark.parametrize(
    "name", ["graphs.safetensors", "alignment.safetensors", "embeddings.npy", "weights.safetensors"]
)
def test_a_damaged_file_is_named(towns, name):
    (towns / name).write_bytes((towns / name).read_bytes()[:-8])
    with pytest.raises(InputError, match=f"damaged. Cannot read {name}"):
        open_run(towns)


def test_a_decision_changes_the_files_and_an_export_retracts_the_link(towns):
    store = ox.Store()
    assert len(export(open_run(towns), store).added) == 5
    decide(towns, reject=[pair("c:salem b:salem")])
    assert iri("c:salem") not in (towns / "clusters.tsv").read_text() + (towns / "sameas.nt").read_text()
    assert "were rejected as a pair" in explain(towns, "Salem, OR").outcome
    assert [link[::2] for link in export(open_run(towns), store, force=True).retracted] == [pair("c:salem a:salem")]
    with pytest.raises(InputError, match="not both entities"):
        decide(towns, accept=[pair("a:troy a:nowhere")])
    with pytest.raises(InputError, match="Only a run on two graphs"):
        learn(towns)


def test_export_explain_and_evaluate(towns, tmp_path):
    decide(towns, accept=[pair("a:troy c:troy")])
    assert kgalign("export", towns, "--to", tmp_path / "out.sssom.tsv", "--threshold", 0.999).status == 0
    [line] = [row for row in rows(tmp_path / "out.sssom.tsv") if "Troy, NY" in row]
    assert line[3:] == ["semapv:MappingReview", "1.000000", "Troy, NY", "Troy"]

    assert f"kg3  Salem, OR <{iri('c:salem')}>" in kgalign("explain", towns, "Salem").out
    told = json.loads(kgalign("explain", towns, iri("b:quincy"), "--json").out)
    assert [member["graph"] for member in told["cluster"]] == [1, 2]
    assert [(each["graph"], each["status"]) for each in told["candidates"]] == [
        (1, "in one cluster"),
        (3, "not linked"),
    ]
    assert "Neither a.ttl nor b.ttl nor c.ttl" in kgalign("explain", towns, "Atlantis").err

    (gold := tmp_path / "gold.tsv").write_text("{}\t{}\n{}\t{}\n".format(*pair("b:salem c:salem a:quincy b:quincy")))
    figures = json.loads(kgalign("evaluate", towns, "--gold", gold, "--json").out)
    assert (figures["precision"], figures["recall"]) == (2 / 4, 1)
    assert figures["b_cubed"]["precision"] == pytest.approx((2 + 2 * 2 / 3) / 4)
    assert "precision 0.8333" in kgalign("evaluate", towns / "sameas.nt", "--gold", gold, "--clusters").out


def test_the_queue_asks_the_most_doubtful_first_and_nothing_that_is_settled(towns):
    review, asked = review_of(read_run(towns)), []
    while question := review.next_pair():
        asked.append(review.iris(question))
        review.answer(question, [(question, "reject" if asked[-1][1] in pair("c:quincy c:troy") else "accept")])
    assert asked[:2] == [pair("b:quincy c:quincy"), pair("a:troy c:troy")]
    assert len(asked) == len(set(asked)) == 2 + 5
    assert groups(open_run(towns)) == CLUSTERS
    assert open_run(towns).expected_precision() is None


def test_an_audit_draws_from_the_links_found(tmp_path):
    save_run(clustering_of(seeds=["a:troy b:troy"]), tmp_path / "run")
    review = review_of(read_run(tmp_path / "run"), 100)
    assert pair("a:troy b:troy") not in review.sample
    while question := review.next_pair():
        review.answer(question, [(question, "reject" if iri("b:odd") in review.iris(question) else "accept")])
    assert review.audit()[:3] == (len(review.sample) - 1, len(review.sample), 0)
    assert "Measured precision" in kgalign("report", tmp_path / "run").err


def test_the_report_has_the_picture_of_a_member_of_a_later_graph(tmp_path, monkeypatch):
    monkeypatch.setattr(thumbnails, "_SMALL_BYTES", 100)  # so that it has to be shrunk
    clustering = clustering_of(dict(reversed(GAZETTEERS.items())))
    save_run(clustering, tmp_path / "run")
    logs = [thumbnails.PictureLog(graph) for graph in clustering.graphs]
    list(logs[2].graph.read_images(logs[2].graph.image_links))
    wanted, shown = pictured_pairs(clustering)
    thumbnails.write_thumbnails(tmp_path / "run" / "thumbnails.zip", logs, wanted, at_least=shown, seconds=0)
    assert report(tmp_path / "run").read_text().count("data:image/webp") == 1


def test_another_order_of_the_graphs_is_no_change():
    backwards = dict(reversed(GAZETTEERS.items()))
    assert changes.compare(clustering_of(backwards), clustering_of()) == []
    assert changes.compare(clustering_of(backwards, CANDIDATES[:-1]), clustering_of()) == [
        ("removed", *pair("b:odd c:odd"), "")
    ]
