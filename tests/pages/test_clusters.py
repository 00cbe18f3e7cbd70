"""The report and the review page of a run that gives clusters, in both browsers."""

from dataclasses import replace

import pytest

from cli.conftest import kgalign
from clusters.samples import CLUSTERS, clustering_of, groups, iri, pair
from kgalign_adapters import decide, open_run, report
from pages.samples import saved


def shown(page):
    return list(zip(page.texts(".pair .graph"), page.texts(".pair h3"), strict=True))


def test_reject_accept_and_undo_change_the_clusters_at_once(towns, serve, page):
    page.open(serve(towns).url)
    assert shown(page) == [("c.ttl", "Quincy"), ("b.ttl", "Quincy")]
    assert page.texts(".fellows li") == ["Quincy (a.ttl)"]
    assert "hold “Quincy” and “Quincy”, which have a confidence of only 0.001" in page.text("#obstacle")
    page.press("r")
    assert shown(page) == [("c.ttl", "Troy, NY"), ("a.ttl", "Troy")]
    page.press("a")
    assert iri("c:troy") in (towns / "clusters.tsv").read_text()
    assert "1 accepted, 1 rejected" in page.text("#tally")
    page.press("u")
    assert groups(open_run(towns)) == CLUSTERS

    page.submit("[name=q]", "Salem, OR")
    page.follow("Salem, OR")
    page.resize(375, 700)
    assert page.fits_the_width()
    page.press("n")  # it is none of its fellow members
    assert "a:salem b:salem" in groups(open_run(towns))


def test_an_acceptance_that_would_chain_a_rejected_pair_is_not_applied(towns, serve, page):
    decide(towns, reject=[pair("a:quincy c:quincy")], accept=[pair("a:quincy b:quincy")])
    page.open(f"{serve(towns).url}search?q={iri('c:quincy')}")
    page.follow("Quincy")
    assert "were rejected as a pair" in page.text("#obstacle")
    page.press("a")
    assert "not applied" in page.text("[role=alert]")
    assert "b:quincy c:quincy" in groups(open_run(towns))


def test_an_entity_is_never_offered_as_its_own_partner(tmp_path, serve, page):
    server = serve(saved(clustering_of({"a": ':x label "Ann" . :y label "Ann B" .'}, []), tmp_path))
    page.open(f"{server.url}left/0?find=Ann")
    assert page.texts(".options bdi") == ["Ann B"]
    page.open(f"{server.url}left/0?with=0")
    assert "no such entity" in page.text("body")


def test_on_a_phone_a_large_cluster_leaves_the_candidates_near_the_top(tmp_path, serve, page):
    turtle = " ".join(f':n{n} label "The rather long title of a paper that is cited often" .' for n in range(9))
    candidates = [(f"a:n{one}", f"a:n{other}", 0.99) for one in range(9) for other in range(one)]
    page.resize(360, 700)
    page.open(serve(saved(clustering_of({"a": turtle}, candidates), tmp_path)).url)
    assert page.texts(".fellows li")[-1] == "and 3 more"
    assert page.bottom(".options") < 1000
    assert page.fits_the_width()


def test_the_report_shows_clusters_as_text_and_fits_a_phone(towns, page):
    page.open(report(towns).as_uri())
    assert page.text("#links").startswith("4 clusters 9 members, joined by 5 links.")
    assert page.texts("#overlaps td") == ["3", "1", "", "2"]
    assert "Salem, OR" in page.text("#clusters") and "<script>" in page.text("#clusters")
    assert "Likely pairs that were kept apart" in page.texts("h2")
    assert page.run("return document.scripts.length") == 0
    page.resize(375, 700)
    assert page.fits_the_width()


@pytest.mark.parametrize("notes", [0, 14])
def test_in_print_the_chart_and_the_clusters_stay_whole(tmp_path, page, notes):
    """More notes move the breaks between the sheets."""
    turtle = " ".join(f':{copy}{n} label "Town {n}" .' for n in range(12) for copy in "xyz")
    candidates = [(f"a:{one}{n}", f"a:{other}{n}", 0.99) for n in range(12) for one, other in ("xy", "xz", "yz")]
    clustering = replace(clustering_of({"a": turtle}, candidates), notes=[f"Note {n}." for n in range(notes)])
    page.open(report(saved(clustering, tmp_path)).as_uri())
    sheets = page.printed()
    assert len(sheets) > 2
    for sheet in sheets:
        assert ("square-root scale" in sheet) == ("0.25 0.5 0.75" in sheet)
        assert sheet.count(iri("a:x")) == sheet.count(iri("a:y")) == sheet.count(iri("a:z"))
        assert not sheet.endswith((" clusters", " members"))
    assert sum(sheet.count(iri("a:x")) for sheet in sheets) == len(page.texts(".cluster")) > 0


def test_a_run_without_clusters_has_a_report(tmp_path):
    folder = saved(clustering_of({"a": ':x label "Ann" .'}, []), tmp_path)
    assert "Clusters    none" in kgalign("report", folder).err
    assert "Nothing convincing was found" in (folder / "report.html").read_text()
