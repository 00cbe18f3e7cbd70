import html
import re
import shlex
from dataclasses import replace

import numpy as np
import pytest

from cli.conftest import kgalign
from kgalign.alignment import Candidates, Correspondence, no_pairs
from kgalign.explain.correspondences import findings
from kgalign_adapters import read_links
from kgalign_adapters.pages import charts
from kgalign_adapters.pages.api import report
from kgalign_adapters.pages.report import samples
from kgalign_adapters.runs import save_run
from kgalign_adapters.runs.audit import Population
from kgalign_adapters.runs.decisions import Decision, write_decisions
from pages.samples import items, library, saved
from runs.samples import LEFT, MARKUP, A, B, sample


def opened(page, folder):
    assert kgalign("report", folder).status == 0
    page.open((folder / "report.html").as_uri())


@pytest.mark.parametrize("width", [1280, 360])
def test_the_report_is_whole_offline_and_fits_the_window(run, page, width):
    assert kgalign("report", run).status == 0
    page.resize(width, 800)
    page.open((run / "report.html").rename(run.parent / "alone.html").as_uri())

    assert page.run("return performance.getEntriesByType('resource').filter(it => !/^data:/.test(it.name))") == []
    assert page.fits_the_width()
    assert len(page.texts("#confidence rect")) == 20
    assert page.texts("#samples h2")[:3] == [f"{each} confidence" for each in ("High", "Middle", "Low")]
    assert page.run("return [...document.images].slice(0, 2).map(it => it.naturalWidth)") == [40, 40]
    assert page.texts("#thresholds tr")[3:6] == ["0.9 4 2 94.0%", "0.75, this run's 5 3 89.3%", "0.5 6 4 79.5%"]
    assert page.texts("#correspondences li") == [
        "code and kennung: the same value on 95.0% of 20 likely pairs.",
        "country and land: linked neighbours on 90.0% of 30 likely pairs.",
    ]
    for section, words in {"read": "a.ttl", "weights": "75.0%", "time": "3.0 s"}.items():
        assert words in page.text(f"#{section}")

    assert page.texts("h3").count(MARKUP) == 1
    assert page.texts("script, [onerror]") == []
    assert page.driver.title == "kgalign report: run"


def test_the_first_screen_tells_what_was_linked_and_how_far_to_trust_it(tmp_path, page):
    folder = saved(replace(library(), notes=["Some images were missing."]), tmp_path)
    write_decisions(folder, [Decision(A + "l29", B + "r29", "reject"), Decision(A + "typo", B + "r1", "reject")])
    opened(page, folder)
    assert page.bottom("#kinds") < 800
    assert re.match(r"Run saved · \d{4}-\d\d-\d\d .* threshold 0.75", page.text("#run"))
    assert page.text("#links").startswith("29 links written")
    assert page.text("#trust").startswith("90.0% expected precision, not measured")
    assert "means about 3 wrong links" in page.text("#trust")
    assert "Some images were missing." in page.texts("#warnings li")
    assert f"({A}typo)" in page.text("#warnings")
    assert page.texts("#kinds table") == [
        "class linked left over Person 20 0 Book 9 1 all 29 1",
        "class linked left over Person 29 1",
        "a.ttl b.ttl links Person Person 20 Book Person 9",
    ]


@pytest.mark.parametrize(
    ("right", "figure", "flagged"), [(20, "100.0%", False), (18, "90.0%", True), (0, "0.0%", True)]
)
def test_a_measured_precision_leads_and_a_contradicted_estimate_is_flagged(tmp_path, page, right, figure, flagged):
    alignment = items(30, 0.991)
    drawn = Population(alignment, None).order[:20]
    folder = saved(alignment, tmp_path)
    write_decisions(
        folder, [Decision(*link, "accept" if n < right else "reject", "audit") for n, link in enumerate(drawn)]
    )
    opened(page, folder)
    assert page.text("#trust").startswith(f"{figure} precision, measured")
    assert ("contradicts the run's estimate of 99.1%" in page.text("#trust .warning")) == flagged


def test_every_count_of_links_on_a_real_runs_report_is_that_of_its_file(aligned, tmp_path, page):
    opened(page, tmp_path / "run")
    written = str(len(read_links("run/sameas.nt")))
    assert page.text("#links .figure") == page.texts("#thresholds .current td")[1] == written
    assert page.texts("#kinds .card:not(.kind-pairs) tr:last-child td:nth-child(2)") == [written] * 2
    assert page.texts(".kind-pairs") == []  # these graphs have no classes
    assert not re.search(r"% of (the first graph|[\d,]+ links)", page.text("main"))


def test_an_estimate_is_never_certain(tmp_path, page):
    opened(page, saved(items(3, 0.99999), tmp_path))
    assert page.text("#trust .figure") == "99.9%"
    assert "100.0%" not in page.text("main")
    assert "means less than one wrong link" in page.text("#trust")


def test_a_run_without_links_shows_its_best_candidates_and_the_next_command(tmp_path, page):
    opened(page, saved(items(12, 0.1), tmp_path))
    assert "Nothing convincing was found" in page.text("#trust")
    assert page.text("#next code") == "kgalign review ./saved"
    assert (len(page.texts("#samples .pair")), page.texts("svg[role=img]")) == (8, [])


@pytest.mark.parametrize("notes", [0, 14])
def test_in_print_titles_stay_with_their_charts_and_cards_stay_whole(tmp_path, page, notes):
    """More notes move the breaks between the sheets."""
    opened(page, saved(replace(items(30, 0.9), notes=[f"Note {n}." for n in range(notes)]), tmp_path))
    sheets = page.printed()
    assert len(sheets) > 2
    for sheet in sheets:
        assert ("square-root scale" in sheet) == ("of the best candidate" in sheet)
        assert ("The dot is the threshold" in sheet) == ("most confident" in sheet)
        assert sheet.count("0.900") == sheet.count(f"{A}l") == sheet.count("same value")
        assert not re.search(r"(High|Middle|Low) confidence$", sheet)
    assert sum(sheet.count("0.900") for sheet in sheets) == 12


def test_the_reports_command_exports_what_its_table_promises(tmp_path, monkeypatch):
    folder = tmp_path / "-my run"
    save_run(sample(), folder)
    text = html.unescape(report(folder).read_text())
    monkeypatch.chdir(tmp_path)
    assert kgalign(*shlex.split(re.search("<code>kgalign (export .*)</code>", text)[1])).status == 0
    assert len(read_links("links.nt")) == 4


def test_correspondences_come_once_and_the_telling_ones_first():
    learned = [
        Correspondence((A + "country",), (B + "land",), "edge", 1.0, 30),
        Correspondence((f"^{A}country",), (f"^{B}land",), "edge", 0.9, 3),
        Correspondence((A + "code",), (B + "kennung",), "word", 0.8, 30),
        Correspondence((A + "code",), (B + "kennung",), "text", 0.9, 30),
        Correspondence((A + "country", A + "code"), (B + "land", B + "kennung"), "text", 1.0, 30),
    ]
    assert [each[:3] for each in findings(replace(sample(), correspondences=learned))] == [
        ("code", "kennung", "the same value"),
        ("country", "land", "linked neighbours"),
    ]


def test_report_brings_the_links_up_to_date(run):
    write_decisions(run, [Decision(A + "paris", B + "paris", "reject")])
    assert kgalign("report", run).status == 0
    assert "paris" not in (run / "sameas.nt").read_text()
    assert "0 accepted and 1 rejected" in (run / "report.html").read_text()


def test_a_run_that_found_nothing_says_so(tmp_path):
    alignment = sample()
    nothing = np.empty((len(alignment.embeddings), 0), np.float32)
    empty = {"seeds": no_pairs(), "doubted": no_pairs(), "modalities": (), "correspondences": (), "seconds": {}}
    candidates, empty["basis"] = Candidates(no_pairs(), np.empty(0), {}), ""
    save_run(replace(alignment, candidates=candidates, embeddings=nothing, modality_weights=nothing, **empty), tmp_path)
    assert kgalign("report", tmp_path).status == 0
    assert "Nothing convincing was found" in (tmp_path / "report.html").read_text()


def test_long_texts_and_lists_do_not_grow_it(tmp_path):
    long = "<" * 100_000
    hub = " ".join(f':paris label "{long}{number}" ; :near :n{number} .' for number in range(20))
    learned = [Correspondence((f"{A}{number}{long[:900]}",), (B,), "text", 1.0, 9) for number in range(3000)]
    save_run(replace(sample(LEFT + hub), correspondences=learned, notes=[long] * 60), tmp_path)
    assert kgalign("report", tmp_path).status == 0
    assert (tmp_path / "report.html").stat().st_size < 300_000


def test_the_charts_numbers():
    bars = charts.confidence_histogram(sample()).bars
    assert {bar.start: bar.entities for bar in bars if bar.entities} == {0: 1, 0.5: 1, 0.8: 1, 0.9: 1, 0.95: 1}
    curve = charts.precision_curve(sample())
    assert [label for _, label in curve.y_ticks] == ["70%", "85%", "100%"]
    assert curve.mark == pytest.approx((3 / 10, ((0.98 + 0.9 + 0.8) / 3 - 0.7) / 0.3))


@pytest.mark.parametrize("links", [1, 2, 3, 5, 11, 12, 500])
def test_samples_fall_in_confidence_and_never_repeat(links):
    candidates = Candidates(np.arange(links).repeat(2).reshape(-1, 2), np.linspace(1, 0.75, links), {})
    high, middle, low, *_ = (
        pairs[:, 0].tolist() for pairs in samples(replace(sample(), candidates=candidates)).values()
    )
    assert high + middle + low == sorted({*high, *middle, *low})
    assert high[0] == 0
    assert len(middle) == len(low) == min(links // 3, 4)
