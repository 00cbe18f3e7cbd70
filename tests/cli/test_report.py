from dataclasses import replace

import numpy as np
import pytest

from cli.conftest import kgalign
from kgalign.alignment import Candidates, Correspondence, no_pairs
from kgalign_adapters.pages import charts
from kgalign_adapters.pages.report import samples
from kgalign_adapters.runs import save_run
from kgalign_adapters.runs.decisions import Decision, write_decisions
from runs.samples import LEFT, MARKUP, A, B, sample


@pytest.mark.parametrize("width", [1200, 360])
def test_the_report_is_whole_offline_and_fits_the_window(run, page, width):
    assert kgalign("report", run).status == 0
    alone = (run / "report.html").rename(run.parent / "alone.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(alone.as_uri())

    assert [url for url in requests if not url.startswith("data:")] == [alone.as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".figures b").all_inner_texts() == ["5", "3", "89.3%", "2"]
    assert page.locator("#confidence rect").count() == 20
    assert "threshold 0.75" in page.text_content("#confidence")
    assert page.locator("#confidence polyline").is_visible()
    assert page.locator("#samples h2").all_inner_texts()[:3] == [
        f"{each} confidence" for each in ("High", "Middle", "Low")
    ]
    assert page.locator(".pair").first.locator("img").evaluate_all("all => all.map(it => it.naturalWidth)") == [40, 40]
    for section, words in {"read": "a.ttl", "correspondences": "kennung", "weights": "75.0%", "time": "3.0 s"}.items():
        assert words in page.inner_text(f"#{section}")

    assert page.locator("h3", has_text=MARKUP).count() == 1
    assert page.locator("script, [onerror]").count() == 0
    assert page.title() == "kgalign report"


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
