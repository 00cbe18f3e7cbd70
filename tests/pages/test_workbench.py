"""The review page in both browsers."""

import threading
from contextlib import contextmanager

import pytest
from selenium.webdriver import ActionChains
from werkzeug import Response
from werkzeug.serving import make_server

from cli.conftest import kgalign
from kgalign_adapters import open_run, read_links
from kgalign_adapters.runs import Run
from kgalign_adapters.runs.decisions import Decision, write_decisions
from pages.samples import catalogue, eventually, items, library, log, saved, without_candidates
from runs.samples import LEFT, MARKUP, A, B, pairs, sample

FORM = '<input name="seen" value="not linked None None"><button name="action" value="accept">Go</button>'


@contextmanager
def other_site(html):
    with make_server("127.0.0.1", 0, Response(html, mimetype="text/html"), threaded=True) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.port}/"
        finally:
            server.shutdown()


def shown(page):
    return page.texts(".pair h3")


def address(server, left, right=None):
    graphs = server.workbench.review.graphs
    beside = "" if right is None else f"?with={graphs[1].index[B + right]}"
    return f"{server.url}left/{graphs[0].index[A + left]}{beside}"


def test_accept_reject_choose_skip_and_undo_by_keyboard(run, serve, page):
    server = serve(run)
    page.open(server.url)
    assert shown(page) == ["Italy", "Italien"]  # the doubted seed comes first
    assert page.texts(".pair .graph") == page.texts(".facts .graph") == ["a.ttl", "b.ttl"]

    page.press("r")
    assert (A + "italy", B + "it") not in read_links(run / "sameas.nt")
    page.open(f"{server.url}?state=not+linked")
    assert shown(page) == ["Nice", "Nizza"]
    page.press("s")
    assert shown(page)[0] != "Nice"
    page.press("u")
    page.press("2")
    assert shown(page) == ["Nice", "Nizza Monferrato"]
    assert "IT-AT" in page.text(".against")
    page.press("A")
    assert log(run) == [("italy", "it", "reject"), ("nice", "nizza", "reject"), ("nice", "monferrato", "accept")]

    assert kgalign("export", run, "--to", run.parent / "out.nt").status == 0
    assert (A + "nice", B + "monferrato") in read_links(run.parent / "out.nt")
    assert (run.parent / "out.nt").read_bytes() == (run / "sameas.nt").read_bytes()


def test_search_leads_to_an_entity_its_neighbours_and_any_partner(run, serve, page):
    page.open(serve(run).url)
    page.submit("[name=q]", "NIZZA")
    assert page.texts(".others a > span > bdi") == ["Nizza", "Nizza Monferrato"]
    page.submit("[name=q]", A + "nice")
    page.follow("Nice")
    page.follow("France")
    assert shown(page) == ["France", "Frankreich"]

    page.submit("[name=q]", "atlantis")
    page.follow("Atlantis")
    assert "The run has no candidate" in page.text(".others")
    page.submit("[name=find]", "monferrato")
    page.click("[value=accept]")
    assert log(run) == [("atlantis", "monferrato", "accept")]
    assert "no fact in common" in page.text(".evidence")
    assert page.text(".verdict") == "Accepted"


def test_the_queue_is_filtered_and_tells_what_is_left(tmp_path, serve, page):
    page.open(serve(saved(library(), tmp_path)).url)
    assert "30 in doubt" in page.text("#progress")
    assert "3 wrong and 0 missed" in page.text("#tally")
    page.find("summary").click()
    page.find("optgroup[label='a.ttl'] option:last-child").click()
    page.click("#filter button")
    page.click("[value=reject]")
    assert page.texts(".about")[0] == "Book"
    assert "9 in doubt, of 9 pairs" in page.text("#progress")
    page.submit("[name=to]", "0.5")
    assert page.text("h1") == "No open pair fits this filter"


def test_none_of_these_is_one_answer_and_any_earlier_one_can_be_changed(run, serve, page):
    server = serve(run)
    page.open(address(server, "nice"))
    page.press("n")
    page.open(address(server, "lyon"))
    page.press("r")
    page.follow("Answers")
    assert [row.count("Rejected") for row in page.texts("#answers tr")] == [1, 2]
    page.click("#answers tr:last-child button")
    assert log(run) == [("lyon", "lyon", "reject")]
    page.follow("Change")
    page.press("a")
    assert (A + "lyon", B + "lyon") in read_links(run / "sameas.nt")


def test_named_entities_come_first_and_an_unnamed_one_is_shown_by_its_neighbours(tmp_path, serve, page):
    page.open(serve(saved(catalogue(), tmp_path)).url)
    assert shown(page) == ["König Stephan"] * 2
    assert "R8 consists of (inverse) Creation near König Stephan" in page.text("dl")
    page.press("a")
    assert shown(page) == ["Creation near König Stephan"] * 2
    assert page.texts(".near") == ["near König Stephan Op. 117"] * 2


def test_a_run_without_links_says_so_and_a_few_answers_start_it(tmp_path, serve, page):
    folder = saved(items(40, 0.05), tmp_path)
    write_decisions(folder, [Decision(f"{A}l{n}", f"{B}r{n}", "reject" if n % 2 else "accept") for n in range(16)])
    page.open(serve(folder).url)
    assert "no link of its own" in page.text("#no-links")
    page.click("[value=learn]")
    assert page.text("#notice") == "Learned from 16 decisions: 12 links added and 0 removed."
    alike = {(f"{A}l{n}", f"{B}r{n}") for n in range(0, 40, 2)}
    assert set(read_links(folder / "sameas.nt")) == pairs(open_run(folder)) == alike
    page.click("[value=forget]")
    assert len(read_links(folder / "sameas.nt")) == len(open_run(folder)) == 8


def test_a_run_without_candidates_is_not_a_finished_review(tmp_path, serve, page):
    page.open(serve(saved(without_candidates(items(3, 0)), tmp_path)).url)
    assert page.text("h1") == "This run has no candidates to review"


@pytest.mark.parametrize("gap", [0.3, 0.45])
def test_a_double_click_gives_one_answer(tmp_path, serve, page, gap):
    folder = saved(items(5, 0.5), tmp_path)
    page.open(serve(folder).url)
    page.run("addEventListener('click', () => sessionStorage.clicked = Date.now())")
    with page.leaving():
        ActionChains(page.driver, duration=0).click(page.find("[value=accept]")).perform()
        page.wait_for("!window.isOld && document.readyState == 'complete'")
        # The page's own clock times the second click. One that a busy machine makes late is no double click.
        page.run(
            """const since = () => (Date.now() - sessionStorage.clicked) / 1000;
            while (since() < arguments[0]);
            if (since() < 0.5) document.querySelector('[value=accept]').click();""",
            gap,
        )
    page.follow("Answers")
    assert len(log(folder)) == 1


def test_a_second_tab_is_heard_unless_it_would_overrule_what_it_has_not_seen(run, serve, page):
    server, driver = serve(run), page.driver

    def answer_in_another_tab(url):
        first = driver.current_window_handle
        driver.switch_to.new_window("tab")
        page.open(url)
        page.click("[value=accept]")
        driver.close()
        driver.switch_to.window(first)

    page.open(address(server, "lyon", "lyon"))
    answer_in_another_tab(address(server, "paris", "paris"))
    page.click("[value=reject]")
    assert log(run) == [("paris", "paris", "accept"), ("lyon", "lyon", "reject")]

    page.open(address(server, "nice", "monferrato"))
    answer_in_another_tab(address(server, "nice", "nizza"))
    page.click("[value=accept]")
    assert "was not saved" in page.text("#notice")
    assert "Nice ↔ Nizza (accepted)" in page.text("#displaced")
    assert log(run)[2:] == [("nice", "nizza", "accept")]


def test_undo_after_a_restart_takes_back_a_whole_answer_and_no_line_added_by_hand(run, serve, page):
    before = (run / "sameas.nt").read_text()
    server = serve(run)
    page.open(f"{server.url}?state=linked&to=0.85")
    page.press("2")
    assert shown(page) == ["Lyon", "Nizza"]
    page.press("a")
    with (run / "decisions.tsv").open("a") as file:
        file.write(f"{A}metz\t{B}paris\treject\tfather and son\tchecked\n")

    page.open(serve(run).url)
    page.press("u")
    assert (run / "sameas.nt").read_text() == before
    assert (run / "decisions.tsv").read_text().splitlines()[1:] == [
        f"{A}metz\t{B}paris\treject\tfather and son\tchecked"
    ]
    assert not page.find("#undo").is_enabled()


def test_the_card_tells_which_links_accepting_removes(run, serve, page):
    page.open(address(serve(run), "lyon", "paris"))
    assert page.text(".verdict") == "Not linked"
    assert page.texts("#displaced li") == ["Lyon ↔ Lyon", "Paris ↔ Paris"]


def test_a_doubted_seed_offers_other_partners(tmp_path, serve, page):
    page.open(serve(saved(sample(LEFT + ':italy :code "IT-AT" .'), tmp_path)).url)
    assert page.text(".verdict") == "Doubted seed"
    assert page.texts(".options a > span > bdi") == ["Italien", "Nizza Monferrato"]


def test_the_tally_counts_the_file_when_it_cannot_be_written(run, serve, page):
    page.open(address(serve(run), "nice", "nizza"))
    (run / "sameas.nt").unlink()
    (run / "sameas.nt").mkdir()
    page.press("a")
    assert "1 accepted, 0 rejected, 5 links" in page.text("#tally")
    assert "sameas.nt could not be written" in page.text("[role=alert]")
    (run / "sameas.nt").rmdir()
    page.follow("Queue")
    assert "6 links" in page.text("#tally")
    assert (page.texts("[role=alert]"), len(read_links(run / "sameas.nt"))) == ([], 6)


def test_the_output_file_and_the_report_follow_while_the_server_runs(aligned, tmp_path, serve, page):
    rejected = read_links("links.nt")[0]
    page.open(address(serve(tmp_path / "run"), rejected[0].removeprefix(A)))
    page.press("r")
    assert eventually(lambda: rejected not in read_links("links.nt"))
    assert eventually(lambda: "1 rejected" in (tmp_path / "run/report.html").read_text())
    page.open((tmp_path / "run/report.html").as_uri())
    assert page.text("#links").startswith(f"{len(read_links('links.nt'))} links written")


def test_the_page_says_when_the_output_file_no_longer_follows(aligned, tmp_path, serve, page):
    with (tmp_path / "links.nt").open("a") as file:
        file.write("# checked\n")
    server = serve(tmp_path / "run")
    page.open(server.url)
    page.press("r")
    assert eventually(lambda: server.workbench.refresher.warnings)
    page.follow("Queue")
    assert "links.nt does not follow this review" in page.text("[role=alert]")


def test_on_a_phone_the_candidates_are_near_the_top(tmp_path, serve, page):
    facts = " ".join(f':nice :fact{number} "{"long " * 40}" .' for number in range(50))
    page.resize(360, 700)
    page.open(serve(saved(sample(LEFT + facts), tmp_path)).url + "?state=not+linked")
    page.find("summary").click()
    assert shown(page) == ["Nice", "Nizza"]
    assert page.bottom(".options") < 700 < page.bottom(".facts") / 4
    assert page.fits_the_width()


def test_an_audit_is_blind_leaves_other_answers_alone_and_ends_in_a_measured_precision(run, serve, page):
    page.open(serve(run).url)
    page.press("r")
    page.open(serve(run, audit_size=10).url)
    assert not page.find("#undo").is_enabled()
    names = []
    for key in "ara":
        names.append(shown(page)[0])
        assert "0." not in page.text(".others, .pair, #tally")
        assert page.texts(".verdict, main script, [onerror]") == []
        assert len(page.texts(".pair img")) == 2 * (names[-1] == "Paris")
        page.press(key)
    assert set(names) == {"Paris", "Lyon", MARKUP}
    assert page.driver.title == "kgalign review"
    assert "Measured precision 66.7% (95% interval 20.8% to 93.9%)" in page.text("#audit")


def test_an_audit_counts_a_last_link_that_was_rejected_earlier_or_skipped(tmp_path, serve, page):
    folder = saved(items(12, 0.995), tmp_path)
    drawn = serve(folder, audit_size=10).workbench.review.sample
    earlier = [Decision(*link, "accept", "audit") for link in drawn[:7]]
    write_decisions(folder, [Decision(*drawn[8], "reject"), *earlier])
    page.open(serve(folder, audit_size=10).url)
    page.press("a")
    page.press("s")
    measured = "8 of 9 links drawn at random are right; 1 more was skipped. That contradicts the estimate of 99.5%."
    assert measured in page.text("#audit")
    assert measured in kgalign("report", folder).err
    assert len(Run(folder).decisions()) == 9


def test_a_page_of_another_origin_cannot_read_or_post_even_with_the_address(run, serve, page):
    server = serve(run)
    with other_site(f'<form method="post" action="{address(server, "nice", "nizza")}">{FORM}</form>') as url:
        page.open(url)
        assert page.run("return fetch(arguments[0]).then(it => it.text(), () => 'blocked')", server.url) == "blocked"
        page.click("button")
    assert "Only the review page itself" in page.text("body")
    assert log(run) == []
