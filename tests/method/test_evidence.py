"""Each source of evidence on a few rows, with answers worked out on paper; and the scorer's contract."""

from math import log, log1p

import numpy as np
import pytest
import torch

from kgalign import InputError, Settings
from kgalign.evidence.belief import Belief
from kgalign.evidence.bookkeeping import is_bookkeeping
from kgalign.evidence.facts import edge_facts
from kgalign.evidence.fields import Fields
from kgalign.evidence.gathering import gather_sources
from kgalign.evidence.kinds import kinds_of
from kgalign.evidence.neighbourhood import Neighbourhood
from kgalign.features.modalities import Modalities
from kgalign.graph import Vectors
from kgalign.numerics.pairs import Pairs
from kgalign.numerics.spreading import on_threads
from kgalign.resolve.overlap import Overlap
from kgalign.scoring import scorer
from kgalign.scoring.schema import BY_ID, INPUTS
from kgalign.scoring.scorer import SHIPPED, Scorer

from .worlds import turtle

LEFT = """
:n0 a s:Person ; s:name "Ada King"@en, "Ada Lovelace"@fr ; :born "1815-12-10" ; :town "London" ; :knows :n1 ;
    owl:sameAs <http://third.example/Q7259> .
:n1 a s:Person ; s:name "Mary Shelley"@en ; :born "1797-08-30" ; :town "Bath" ; :knows :n2 ;
    owl:sameAs <http://third.example/Q47152> .
:n2 a s:Person ; :givenName "Alan" ; :familyName "Turing" ; :born "1912-06-23" ; :town "Leeds" .
:n3 a s:Book ; s:name "Kettle KX-4400" ; :lat 40.0 ; :long 3.0 ; :maker "Brennet" ; :isbn "978-0-306-40615-7" .
"""
RIGHT = """
:n0 a s:Person ; s:name "Lovelace, Ada"@en, "Ada Lovelace"@fr ; :geboren "10.12.1815" ; :ort "London" ; :kennt :n1 ;
    owl:sameAs <https://third.example/Q7259> .
:n1 a s:Person ; s:name "Mary Shelley"@en ; :geboren "30.08.1797" ; :ort "Bath" ; :kennt :n2 ;
    owl:sameAs <https://third.example/Q1> .
:n2 a s:Person ; s:name "Alan Turing" ; :geboren "23.06.1912" ; :ort "Leeds" .
:n3 a s:Book ; s:name "Brennet kettle KX4400" ; :at "POINT(3 41)" ; s:url "http://books.example/9780306406157" .
"""


@pytest.fixture(scope="module")
def described():
    """The features of (left, right) among the four entities, when the first three are believed to match."""
    graphs = turtle(LEFT, "a"), turtle(RIGHT, "b")
    shape = len(graphs[0]), len(graphs[1])
    vectors = [Vectors(np.arange(4), np.eye(4, dtype=np.float32))] * 2
    modalities = Modalities(shape, vectors=dict.fromkeys(("name", "image", "colours"), vectors))
    kinds = kinds_of(graphs[0]), kinds_of(graphs[1])
    sources = gather_sources(graphs, kinds, modalities, Settings(), torch.device("cpu"), on_threads)
    belief = Belief.of(np.array([[0, 0], [1, 1], [2, 2]]), 1, shape)
    pairs = Pairs.union([np.indices((4, 4)).reshape(2, -1).T], shape)
    features = {}
    for source in (*sources.direct, *sources.collective):
        features |= source.fit(belief).describe(pairs)
    return {name: np.asarray(values, float).reshape(4, 4) for name, values in features.items()}


def test_every_declared_feature_has_a_source(described):
    assert set(BY_ID) - set(described) == {"MEAformer", "MEAformer known", "smaller graph", "larger graph"}
    assert set(described) <= set(BY_ID)


@pytest.mark.parametrize(
    ("feature", "pair", "value"),
    [
        ("same name", (0, 0), 1),
        ("same name", (2, 2), 1),  # given name and family name
        ("same name", (0, 1), 0),
        ("name words", (0, 0), 1),
        ("languages agreeing", (0, 0), log1p(1)),
        ("languages differing", (0, 0), log1p(1)),
        ("same words", (1, 1), 1),
        ("numeral missing", (3, 3), 1),  # 4400 against kx4400
        ("code found both ways", (0, 0), 0),
        ("code of a name missing", (3, 3), 0),
        ("same identifier", (3, 3), 1),
        ("same identity link", (0, 0), 1),
        ("identity links differ", (0, 0), 0),
        ("identity links differ", (1, 1), 1),
        ("identity links differ", (2, 2), 0),
        ("same day", (0, 0), 1),
        ("days differ", (0, 1), 1),
        ("least gap in years", (0, 1), log1p(18) / 2),
        ("closeness", (3, 3), 1 - log1p(1111.9) / log1p(50_000)),
        ("fields compared", (2, 2), log1p(2)),
        ("fields against", (2, 2), 0),
        ("same class", (0, 1), 1),
        ("classes clash", (0, 3), 1),
        ("classes clash", (0, 1), 0),
        ("shared neighbours", (1, 1), log1p(2)),
        ("shared neighbours", (0, 1), 0),
    ],
)
def test_worked_answers(described, feature, pair, value):
    assert described[feature][pair] == pytest.approx(value, abs=1e-4)


@pytest.mark.parametrize(
    "feature",
    [
        "name",
        "spelling",
        "image",
        "value overlap",
        "record spelling",
        "fields",
        "rare values",
        "rare edges",
        "neighbours",
    ],
)
def test_a_true_pair_leads_its_rivals(described, feature):
    assert described[feature][1].argmax() == 1


def test_codes_and_makers_are_found_wherever_they_stand(described):
    assert described["code found both ways"][3, 3] > 0.5
    assert described["more of a name in the record"][3, 3] > described["more of a name in the record"][3, :3].max()


def test_a_field_that_otherwise_agrees_counts_against_a_pair(described):
    """Three believed pairs agree on the day, and two pairs are imagined: m / u of "different" is 2 / 5 * 0.2."""
    assert described["worst field"][2, 0] == pytest.approx(-log(2 / 5 * 0.2) / 4, abs=1e-3)


@pytest.mark.parametrize(
    ("facts", "further"), [(":listed [ :series {0} ; :figure {1} ]", False), (":series {0} ; :figure {1}", True)]
)
def test_the_fields_of_one_part_are_one_contradiction(facts, further):
    catalogue = [('"Köchel"', 550), ('"Deutsch"', 944), ('"Hoboken"', 104), ('"Ryom"', 269)]
    text = "".join(f":n{number} {facts.format(*entry)} ." for number, entry in enumerate(catalogue))
    graphs = turtle(text, "a"), turtle(text, "b")
    shape, kinds = (len(graphs[0]), len(graphs[1])), (kinds_of(graphs[0]), kinds_of(graphs[1]))
    sources = gather_sources(graphs, kinds, Modalities(shape), Settings(), torch.device("cpu"), on_threads)
    (fields,) = {source for source in (*sources.direct, *sources.collective) if isinstance(source, Fields)}
    belief = Belief.of(np.c_[np.arange(4), np.arange(4)], 1, shape)
    features = fields.fit(belief).describe(Pairs.union([np.array([[0, 1]])], shape))
    assert features["fields against"][0] * 3 > features["worst field"][0] * 4 > 0
    assert (features["other fields against"][0] > 1e-6) == further


@pytest.mark.parametrize(("shared", "unshared", "counted"), [(2, 4, 4), (30, 60, 6)])
def test_hubs_are_judged_by_proportions(shared, unshared, counted):
    def star(arms, side):
        edges = "".join(f":hub :has :n{n} ." if n < arms else f":other :has :n{n} ." for n in range(shared + unshared))
        return turtle(edges, side)

    graphs = star(shared, "a"), star(shared + unshared, "b")
    nodes = ["hub", *(f"n{n}" for n in range(shared + unshared))]
    table = np.array([[g.index[f"http://{g.source}.example/{node}"] for g in graphs] for node in nodes])
    shape = len(graphs[0]), len(graphs[1])
    source = Neighbourhood(*map(edge_facts, graphs), np.random.default_rng(0), torch.device("cpu"))
    found = source.fit(Belief.of(table[1:], 1, shape)).describe(Pairs.union([table[:1]], shape))
    assert found["more unshared neighbours"][0] == pytest.approx(log1p(counted))


def test_a_node_has_no_say_in_its_own_prior():
    masses, everyone, kinds = [np.array([1, 1, 0], np.float32)] * 2, [np.ones(3, bool)] * 2, [np.arange(3)] * 2
    overlap = Overlap.of(masses, everyone, kinds)
    assert overlap.shares == pytest.approx([3 / 5, 3 / 5])
    assert overlap.by_node[0] == pytest.approx([2 / 4, 2 / 4, 3 / 4])


def test_a_kind_that_finds_no_partners_lowers_the_prior():
    overlap = Overlap([0.5, 0.1], [np.array([0.5]), np.array([0.1, 0.05, 0.005])], weight=1)
    usual, rarer, unmatched = overlap.prior(Pairs.union([np.array([[0, 0], [0, 1], [0, 2]])], (1, 3)))
    assert (usual, rarer) == pytest.approx((-log(0.9), -log(0.95)))
    assert unmatched == pytest.approx(-log(0.995) - log(20 / 4))


def test_the_shipped_scorer_is_small_and_monotone():
    shipped, columns = Scorer.load(), torch.arange(len(INPUTS))
    inputs = torch.rand(200, len(INPUTS), generator=torch.Generator().manual_seed(0))
    for place, direction in enumerate(INPUTS.values()):
        raised = inputs + (columns == place)
        assert ((shipped(raised, columns) - shipped(inputs, columns)) * direction >= -1e-4).all()
    assert SHIPPED.stat().st_size < 2**21


def test_a_scorer_for_other_features_is_refused(monkeypatch):
    monkeypatch.setattr(scorer, "INPUTS", {name.replace("spelling", "letters"): sign for name, sign in INPUTS.items()})
    with pytest.raises(InputError, match="trained on other features"):
        Scorer.load()


@pytest.mark.parametrize(
    ("kind", "attribute", "expected"),
    [("Concept", "created", True), ("Painting", "created", False), ("Painting", "updated_at", True)],
)
def test_bookkeeping_is_told_by_its_name_and_its_subjects(kind, attribute, expected):
    graph = turtle(f':n a <http://www.w3.org/2004/02/skos/core#{kind}> ; :{attribute} "1999-01-02" .', "a")
    assert is_bookkeeping(attribute, graph, graph.attributes[:, 0]) == expected


@pytest.mark.parametrize(("shares", "held_back"), [([0.005, 0.001], 0.4 * log(0.1)), ([0.001, 0.3], 0)])
def test_final_scores_are_lower_where_hardly_anything_of_either_graph_matches(shares, held_back):
    assert Overlap(shares, [], 0.6).scarcity == pytest.approx(held_back)
