"""`kgalign inspect`, and the reading options that it shares with `align`."""

import json
import subprocess
import sys

import pytest

from inputs.graphs import EX, HEADER, entities, picture, write
from inputs.server import Reply
from kgalign.errors import InputError
from kgalign.progress import silent
from kgalign_adapters.jobs.reading import ReadingOptions, read_sides
from kgalign_cli.main import main

CITIES = """
    :bonn a :City ; rdfs:label "Bonn"@de ; foaf:img <bonn.png> ; :on :Rhine ; :people 330000 ; :bez "Bundesstadt" .
    :Rhine a :River ; foaf:img <rhine.png> ; :source [ :height 2345 ] .
"""


@pytest.fixture
def cities(tmp_path):
    write(tmp_path / "bonn.png", picture())
    return write(tmp_path / "cities.ttl", HEADER + CITIES)


@pytest.fixture
def inspect(capsys):
    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as end:
            main(["inspect", *map(str, arguments)])
        output = capsys.readouterr()
        assert end.value.code == status, output.err
        return output.err if status else json.loads(output.out) if "--json" in arguments else output.out

    return run


def test_it_tells_what_was_read_as_what_and_what_was_left_out(inspect, cities):
    facts = inspect(cities, "--json", "--check-images")
    assert (facts["triples"], facts["entities"], facts["languages"]) == (10, 2, {"de": 1})
    assert facts["entities_with"]["an image link"] == 2 and facts["entities_with"]["a name from the IRI"] == 1
    assert list(facts["predicates"]["relation"]) == [f"{EX}on", f"{EX}source"]
    assert facts["not_linked"] == {"blank nodes": 1, "classes": 2}
    assert facts["image_links"] == {"opened": 1, "no such file": 1}
    assert "Names\n          1  rdfs:label\n" in inspect(cities)


def test_options_override_the_choices(inspect, cities):
    facts = inspect(
        cities, "--json", "--type", f"{EX}City", "--read-as", f"{EX}bez=alias", "--read-as", "foaf:img=ignore"
    )
    assert facts["entities"] == 1 and facts["not_linked"]["entities of other types"] == 1
    assert facts["predicates"]["alias"] == {f"{EX}bez": 1} and not facts["predicates"]["image"]


def test_a_graph_that_cannot_be_aligned_can_still_be_inspected(inspect, tmp_path):
    path = write(tmp_path / "g.ttl", HEADER + '[] schema:name "Emma" ; schema:isbn "1" .')
    assert "It cannot be aligned as it is" in inspect(path)
    assert inspect(path, "--identify-by", "schema:isbn", "--base", EX, "--json")["examples"] == {f"{EX}1": "Emma"}


def test_bad_lines_are_listed_and_the_graphs_text_stays_text(inspect, tmp_path):
    path = write(tmp_path / "g.nt", f'<{EX}a> <{EX}name> "\\u001B[2J[bold]x" .\n<{EX}b> <{EX}p\\u001B> "y" .\noops\n')
    assert [(line["number"], line["text"]) for line in inspect(path, "--json")["bad_lines"]] == [(3, "oops")]
    text = inspect(path)
    assert "\x1b" not in text and "[bold]x" in text
    assert "line 3" in inspect(path, "--strict", status=2)


def test_downloads_are_estimated_first_and_need_leave_for_a_private_host(inspect, tmp_path, server):
    server.answer = lambda request: Reply(picture())
    path = write(tmp_path / "g.ttl", f"{HEADER} :a foaf:img <{server.url}/a> .")
    assert f"1 of 1 images are still to be downloaded, from {server.host}: up to 1 min" in inspect(path)
    assert "--allow-host" in inspect(path, "--check-images") and not server.requests
    assert inspect(path, "--check-images", "--allow-host", server.host, "--json")["image_links"] == {"opened": 1}
    assert "to be downloaded" not in inspect(path)


def test_an_option_may_be_for_one_side(cities, tmp_path):
    more = write(tmp_path / "more.ttl", HEADER + "<ulm> a :City .")
    options = ReadingOptions(types=[f"kg1={EX}River", f"kg2={EX}City"], add=[f"kg2={more}"], base=[f"kg2={EX}de/"])
    left, right = read_sides([str(cities)] * 2, options, silent)
    assert (entities(left.graph), entities(right.graph)) == ({"Rhine"}, {"bonn", "de/ulm"})


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"add": ["more.ttl"]}, "which side"),
        ({"add": ["kg2=gone.ttl"]}, "does not exist"),
        ({"read_as": ["rdfs:label"]}, "PREDICATE=ROLE"),
        ({"base": [EX, f"kg1={EX}b"]}, "given twice"),
        ({"graph": [EX]}, "only at an endpoint"),
    ],
)
def test_a_mistaken_option_is_explained(cities, options, cause):
    with pytest.raises(InputError, match=cause):
        read_sides([str(cities)] * 2, ReadingOptions(**options), silent)


def test_it_does_not_import_torch(cities):
    command = [sys.executable, "-X", "importtime", "-m", "kgalign_cli", "inspect", cities, "--check-images"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert " pyoxigraph\n" in imports and " torch\n" not in imports
