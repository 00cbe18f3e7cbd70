import zipfile
from dataclasses import replace

import numpy as np
import pytest
import torch
from pykeen.datasets import EagerDataset
from pykeen.datasets.ea import openea, wk3l
from pykeen.evaluation.ranks import Ranks
from pykeen.metrics.ranking import HitsAtK, InverseHarmonicMeanRank
from pykeen.models import ERModel
from pykeen.pipeline import pipeline
from pykeen.triples import TriplesFactory

from integrations.samples import QUICK, alignment_of, twins
from kgalign import InputError, Link, align
from kgalign.evaluation import evaluate
from kgalign_adapters import load, open_run, save_run
from kgalign_adapters.pykeen import MEAformerRepresentation, load_dataset, merged_factory, merged_labels
from kgalign_adapters.read.labels import label_for


def factory(triples):
    return TriplesFactory.from_labeled_triples(np.array(triples))


def labelled(triples_factory):
    return set(map(tuple, triples_factory.triples.tolist()))


def model_with(entities, training):
    return ERModel(
        triples_factory=training,
        interaction="DistMult",
        entity_representations=entities,
        relation_representations_kwargs={"shape": entities.shape},
        loss="crossentropy",
        random_seed=0,
    )


def trained(model, training, testing, *, epochs, rate):
    return pipeline(
        dataset=EagerDataset(training, testing),
        model=model,
        training_loop="lcwa",
        optimizer_kwargs={"lr": rate},
        training_kwargs={"num_epochs": epochs, "batch_size": 256, "use_tqdm": False},
        evaluation_kwargs={"batch_size": 256, "use_tqdm": False},
        random_seed=0,
        device="cpu",
    )


@pytest.fixture(scope="module")
def aligned():
    """Two factories with the same plain labels for different entities, aligned on their training triples."""
    left, right, gold = twins("", "")
    training, testing = factory(left).split([0.85, 0.15], random_state=0)
    pictures = np.random.default_rng(0).normal(size=(40, 8))
    graphs = [
        load(source, vectors={"image": {link[end]: picture for link, picture in zip(gold, pictures, strict=False)}})
        for end, source in enumerate((training, factory(right)))
    ]
    iris = [{iri.rpartition("/")[2]: iri for iri in graph.nodes} for graph in graphs]
    seeds = [(iris[0][one], iris[1][other]) for one, other in gold[:20]]
    return align(*graphs, seeds=seeds, settings=replace(QUICK, without=("name",))), training, testing


@pytest.mark.parametrize("extension", ["nt", "ttl"])
def test_from_path_reads_rdf(tmp_path, extension):
    path = tmp_path / f"kg.{extension}"
    path.write_text('<urn:Köln> <urn:in> <urn:b> .\n<urn:b> <urn:has> _:x .\n<urn:b> <urn:name> "B" .\n', "utf-8")
    assert labelled(TriplesFactory.from_path(path)) == {("urn:Köln", "urn:in", "urn:b"), ("urn:b", "urn:has", "_:0")}


def test_plain_labels_are_names_and_isolated_entities_stay():
    entities = {"New York": 0, "United States": 1, "Atlantis": 2}
    source = TriplesFactory(torch.tensor([[0, 0, 1]]), entities, {"in": 0}, create_inverse_triples=True)
    graph = load(source, base="http://a.example/")
    assert {iri for iri in graph.index if graph.linkable[graph.index[iri]]} == {
        f"http://a.example/{e}" for e in entities
    }
    assert entities.keys() <= {graph.literals[name].text for name in graph.names[:, 2]}
    assert len(graph.edges) == 1


def test_equal_labels_are_not_taken_for_one_entity(aligned):
    alignment, training, _ = aligned
    assert not len(alignment.anchors)
    merged = merged_factory(alignment)
    assert merged.num_entities == 120 - len(alignment)
    assert merged.num_relations == 10
    assert labelled(training) < labelled(merged)


def test_linked_entities_are_merged_and_no_others():
    left = factory([("urn:a", "urn:p", "urn:b"), ("urn:b", "urn:p_inverse.", "_:x"), ("urn:a", "urn:p", "urn:both")])
    right = factory([("urn:A", "urn:p", "urn:B"), ("urn:B", "urn:q", "_:x"), ("urn:C", "urn:q", "urn:both")])
    seeds = [("urn:a", "urn:A"), ("urn:b", "urn:B")]
    alignment = align(load(left), load(right), seeds=seeds, settings=QUICK)
    assert merged_labels(alignment)["urn:B"] == "urn:b"
    assert labelled(merged_factory(alignment)) == {
        ("urn:a", "urn:p", "urn:b"),
        ("urn:a", "urn:p", "urn:both"),
        ("urn:b", "urn:p_inverse.", "_:0"),
        ("urn:b", "urn:q", "_:0.right"),
        ("urn:C", "urn:q", "urn:both"),
    }


def test_the_encoder_trains_through_the_pipeline(aligned):
    _, training, _ = aligned
    vectors = {"name": {f"e{number}": np.random.default_rng(number).normal(size=5) for number in range(30)}}
    entities = MEAformerRepresentation.from_triples(training, vectors=vectors, settings=replace(QUICK, without=()))
    assert entities().shape == (60, 3 * 16)
    assert torch.allclose(entities(torch.tensor([[3, 1], [3, 2]]))[1], entities()[[3, 2]], atol=1e-6)
    before = entities.encoder.encoders["graph"].x.clone()
    entities.reset_parameters()
    assert not torch.equal(before, entities.encoder.encoders["graph"].x)

    result = trained(model_with(entities, training), training, training, epochs=12, rate=0.1)
    assert result.losses[-1] < result.losses[0]
    assert result.get_metric("mrr") > 0.16  # twice what guessing gives


def test_an_alignments_weights_survive_pykeen_and_follow_the_labels(aligned):
    alignment, training, testing = aligned
    reordered = {label: 59 - number for label, number in training.entity_to_id.items()}
    training, testing = (
        TriplesFactory.from_labeled_triples(part.triples, entity_to_id=reordered, relation_to_id=part.relation_to_id)
        for part in (training, testing)
    )
    by_label = {iri.rpartition("/")[2]: alignment.embedding_of(iri) for iri in alignment.left.nodes}
    expected = np.array([by_label[training.entity_id_to_label[number]] for number in range(60)])

    entities = MEAformerRepresentation.from_alignment(alignment, training)
    assert entities.encoder.modalities == ("graph", "relation", "image")
    trained(model_with(entities, training), training, testing, epochs=1, rate=0)
    assert np.allclose(entities().detach(), expected, atol=1e-5)
    start = {name: weight.clone() for name, weight in entities.encoder.encoders.state_dict().items()}
    trained(model_with(entities, training), training, testing, epochs=2, rate=0.05)
    for name, weight in entities.encoder.encoders.state_dict().items():
        assert not np.allclose(weight, start[name]), name


def test_an_alignment_that_saw_the_test_triples_is_refused(aligned):
    alignment, _, _ = aligned
    training, testing = merged_factory(alignment).split([0.9, 0.1], random_state=0)
    with pytest.raises(InputError, match=f"trained on {testing.num_triples} triples that are not training triples"):
        MEAformerRepresentation.from_alignment(alignment, training)

    encoder = MEAformerRepresentation.from_alignment(alignment, training, allow_leak=True).encoder
    edges = encoder.encoders["graph"].adjacency.take(torch.arange(training.num_entities))
    neighbours = {frozenset(pair) for pair in zip(edges.owners.tolist(), edges.columns.tolist(), strict=True)}
    expected = [*training.mapped_triples[:, ::2].tolist(), *([node] for node in range(training.num_entities))]
    assert neighbours == set(map(frozenset, expected))
    assert encoder.encoders["relation"].bags.values.expm1().sum().round() == 2 * training.num_triples


def test_new_entities_start_blank_and_strangers_are_refused(aligned):
    alignment, training, _ = aligned
    larger = factory([*labelled(training), ("new", "other", "e1")])
    assert MEAformerRepresentation.from_alignment(alignment, larger)().isfinite().all()
    with pytest.raises(InputError, match="No label of the training triples"):
        MEAformerRepresentation.from_alignment(alignment, factory([("x", "y", "z")]))


def test_a_reopened_run_says_which_inputs_it_lacks(aligned, tmp_path):
    alignment, training, _ = aligned
    save_run(alignment, tmp_path / "run")
    with pytest.raises(InputError, match=r"pass without=\['image'\]"):
        MEAformerRepresentation.from_alignment(open_run(tmp_path / "run"), training)
    assert MEAformerRepresentation.from_alignment(open_run(tmp_path / "run"), training, without=["image"]).shape == (
        32,
    )


def test_a_dataset_with_plain_labels_goes_in(tmp_path, monkeypatch):
    left, right, gold = twins("", "")
    files = {"P_en_v6": left, "P_de_v6": right, "en2de_fk": gold[:30], "de2en_fk": [link[::-1] for link in gold[20:]]}
    with zipfile.ZipFile(path := tmp_path / "wk3l.zip", "w") as archive:
        for name, rows in (files | {"P_en_de_v6": [left[0] + right[0]]}).items():
            archive.writestr(f"data/WK3l-15k/en_de/{name}.csv", "".join("@@@".join(row) + "\n" for row in rows))
    monkeypatch.setattr(type(wk3l.WK3L_MODULE), "ensure_from_google", lambda *_, **__: path)

    benchmark = load_dataset(wk3l.WK3l15k(side="right"))
    assert [(label_for(one), label_for(other)) for one, other in benchmark.links] == sorted(gold)
    assert benchmark.left.index.keys().isdisjoint(benchmark.right.index)


def test_an_entity_alignment_dataset_goes_in_and_comes_out_merged(tmp_path, monkeypatch):
    left, right, gold = twins()
    with zipfile.ZipFile(path := tmp_path / "openea.zip", "w") as archive:
        for name, rows in (("rel_triples_1", left), ("rel_triples_2", right), ("ent_links", gold)):
            archive.writestr(f"OpenEA_dataset_v2.0/D_W_15K_V1/{name}", "".join("\t".join(row) + "\n" for row in rows))
    monkeypatch.setattr(type(openea.OPEN_EA_MODULE), "ensure", lambda *_, **__: path)  # in place of the download

    benchmark = load_dataset(openea.OpenEA())
    assert (len(benchmark.left.edges), len(benchmark.right.edges)) == (len(left), len(right))
    assert benchmark.links == sorted(gold)
    seeds, test = benchmark.split(0.3)
    alignment = align(benchmark.left, benchmark.right, seeds=seeds, settings=QUICK)
    assert evaluate(alignment, test).among_test.hits_at_1 > 0.8
    assert merged_factory(alignment).num_entities == 120 - len(alignment)


@pytest.mark.parametrize("seed", range(3))
def test_rank_metrics_agree_with_pykeens(seed):
    gold = [(f"urn:a:{number:03}", f"urn:b:{number:03}") for number in range(80)]
    chance = np.random.default_rng(seed)
    scores = chance.integers(1, 30, (80, 80)) + np.diag(chance.integers(0, 30, 80))  # with many ties
    links = [Link(gold[row][0], gold[column][1], score / 60) for (row, column), score in np.ndenumerate(scores)]
    alignment = replace(alignment_of(links), embeddings=chance.normal(size=(160, 4)).astype(np.float32))

    table = torch.tensor(scores, dtype=torch.float32)
    ranks = Ranks.from_scores(table.diagonal()[:, None], table).realistic.numpy()
    expected = [metric(ranks) for metric in (HitsAtK(1), HitsAtK(10), InverseHarmonicMeanRank())]
    assert 0 < expected[0] < expected[1] < 1
    assert list(evaluate(alignment, gold).among_test) == pytest.approx(expected)
