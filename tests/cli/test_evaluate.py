import json
from pathlib import Path

from cli.conftest import kgalign


def test_links_outside_the_gold_are_counted_and_lower_the_second_precision(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("links.tsv").write_text("".join(f"urn:a:{number}\turn:b:{number}\n" for number in range(5)))
    Path("gold.tsv").write_text("urn:a:0\turn:b:0\tsame\nurn:a:1\turn:b:1\tdifferent\n")
    figures = json.loads(kgalign("evaluate", "links.tsv", "--gold", "gold.tsv", "--json").out)
    assert [figures[key] for key in ("links", "precision", "unjudged", "precision_of_all")] == [2, 0.5, 3, 0.2]
    shown = kgalign("evaluate", "links.tsv", "--gold", "gold.tsv").out
    assert "Not judged    3" in shown
    assert "0.2000 of all 5" in shown
