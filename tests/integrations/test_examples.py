"""The examples, without the pretrained models and with little training."""

import re
import runpy
import sys

import pytest

from kgalign.settings import PRESETS


@pytest.fixture
def output_of(example, monkeypatch, capsys):
    monkeypatch.setitem(PRESETS, "default", {"width": 16, "min_steps": 10, "rounds": 2})

    def run(name):
        monkeypatch.setattr(sys, "argv", [name, "name", "image"])
        run.variables = runpy.run_path(str(example.parent / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_a_query_joins_both_graphs(output_of):
    lines = output_of("query_a_store.py").splitlines()
    assert len(lines) == 6
    assert all(re.fullmatch(r".+: capital .+, population [\d,]{10,}", line) for line in lines[1:])


def test_rdflib_goes_in_and_out(output_of, example):
    count, *pairs = output_of("rdflib_in_and_out.py").splitlines()
    assert int(count.split()[0]) > len((example / "seeds.tsv").read_text().splitlines())
    assert len(pairs) == 10
    assert not any("None" in pair for pair in pairs)


def test_both_models_predict_well_and_the_merged_graph_adds_edges_but_no_test_edge(output_of):
    alone, merged = map(float, re.findall(r"MRR ([\d.]+)", output_of("link_prediction.py")))
    assert min(alone, merged) > 0.2
    english, both, test = (output_of.variables[name] for name in ("alone", "training", "test"))
    own, together = (set(map(tuple, factory.triples.tolist())) for factory in (english, both))
    assert own < together
    assert together.isdisjoint(map(tuple, test.tolist()))
