"""Small data sets in the layouts of MEAformer's and OpenEA's downloads."""

import json
import os
import pickle
import random
from collections import OrderedDict

import numpy as np
import pytest

from integrations.samples import twins
from kgalign import InputError
from kgalign.graph import Literal
from kgalign_adapters.read.research.layouts import load_benchmark
from kgalign_adapters.read.research.pickles import read_vectors
from kgalign_adapters.research.protocol import splits


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), "utf-8")


def meaformer_layout(folder, pickle_name, prefixes):
    *sides, gold = twins(*prefixes)
    ids = [{link[end]: 2 * number + end for number, link in enumerate(gold)} for end in (0, 1)]
    for number, (triples, own) in enumerate(zip(sides, ids, strict=True), 1):
        write(folder / f"ent_ids_{number}", [(id_, label) for label, id_ in own.items()])
        write(folder / f"triples_{number}", [(own[h], f"{number}{r[-1]}", own[t]) for h, r, t in triples])
        attributes = [(label, *(f"key{key}" for key in range(id_ // 2 % 4))) for label, id_ in own.items()]
        write(folder / f"training_attrs_{number}", [*attributes, ("not an entity", "key9")])
    write(folder / "ill_ent_ids", [(ids[0][left], ids[1][right]) for left, right in gold])
    vectors = {id_: np.random.default_rng(id_ // 2).random(8, np.float32) for id_ in range(100)}
    (folder.parent.parent / "pkls").mkdir(exist_ok=True)
    (folder.parent.parent / "pkls" / pickle_name).write_bytes(pickle.dumps(vectors))
    return folder


@pytest.fixture
def dbp(tmp_path):
    prefixes = "http://zh.example/resource/北京", "http://en.example/resource/"
    folder = meaformer_layout(tmp_path / "mmkg/DBP15K/zh_en", "zh_en_GA_id_img_feature_dict.pkl", prefixes)
    names = [[id_, ["town", str(id_ // 2)]] for id_ in range(120)]
    write(folder.parent / "translated_ent_name/dbp_zh_en.json", [[json.dumps(names)]])
    return folder


@pytest.fixture
def open_ea(tmp_path):
    folder, (left, right, gold) = tmp_path / "D_W_15K_V1", twins()
    for name, rows in (("rel_triples_1", left), ("rel_triples_2", right), ("ent_links", gold)):
        write(folder / name, rows)
    values = ['"07"^^<http://www.w3.org/2001/XMLSchema#int>', '"a "b""@en', "bare\twith a tab"]
    label = (gold[0][0], "http://xmlns.com/foaf/0.1/name", "First")
    write(folder / "attr_triples_1", [label, *((gold[0][0], "http://a.example/value", value) for value in values)])
    write(folder / "attr_triples_2", [(gold[0][1], "http://b.example/value", "7")])
    for fold in (1, 2):
        links = random.Random(fold).sample(gold, len(gold))
        for name, part in (("train", links[:12]), ("valid", links[12:18]), ("test", links[18:])):
            write(folder / f"721_5fold/{fold}/{name}_links", part)
    return folder


@pytest.fixture
def quick(tmp_path):
    (tmp_path / "quick.toml").write_text("width = 16\nepochs = 30\nmin_steps = 0\nlearning_rate = 0.01\nrounds = 2\n")
    return "--config", tmp_path / "quick.toml"


def test_meaformers_layout_with_its_vectors_and_names(dbp):
    benchmark = load_benchmark(dbp)
    assert (benchmark.name, len(benchmark.links), len(benchmark.left.edges)) == ("zh_en", 60, len(twins()[0]))
    for graph, iri in zip((benchmark.left, benchmark.right), twins("", "")[2][7], strict=True):
        [node] = [node for node, own in enumerate(graph.nodes) if own.endswith(iri)]
        assert [graph.literals[name].text for own, _, name in graph.names if own == node] == ["town 7"]
        assert [graph.predicates[key][-4:] for own, key, _ in graph.attributes if own == node] == [
            "key0",
            "key1",
            "key2",
        ]
        nodes, values = graph.vectors["image"]
        assert len(nodes) == 50
        assert values[nodes == node].tolist() == [np.random.default_rng(7).random(8, np.float32).tolist()]


def test_labels_that_are_no_iris_stay_apart(tmp_path):
    folder = meaformer_layout(tmp_path / "mmkg/FBDB15K/norm", "FBDB15K_id_img_feature_dict.pkl", ("/m/0", "/m/0"))
    benchmark = load_benchmark(folder)
    assert (benchmark.name, list(benchmark.right.vectors)) == ("FBDB15K", ["image"])
    assert benchmark.left.index.keys().isdisjoint(benchmark.right.index)


def test_openeas_layout_with_its_folds(open_ea):
    benchmark = load_benchmark(open_ea)
    left = benchmark.left
    assert {left.literals[value] for value in left.attributes[:, 2]} == {
        Literal("7", "", "http://www.w3.org/2001/XMLSchema#integer"),
        Literal('a "b"', "en"),
        Literal("bare\twith a tab"),
    }
    assert [left.literals[name].text for name in left.names[:, 2]] == ["First"]
    assert [tuple(map(len, split)) for split in splits(benchmark, seed_ratio=None, repeats=2)] == [(12, 42)] * 2


def test_random_splits_partition_the_links(open_ea):
    benchmark = load_benchmark(open_ea)
    first, second = splits(benchmark, seed_ratio=0.25, repeats=2)
    assert len(first.seeds) == 15
    assert sorted([*first.seeds, *first.test]) == benchmark.links
    assert first != second
    assert first == benchmark.split(0.25)


def test_the_command_prints_the_papers_table(kgalign, dbp, open_ea, quick):
    status, output, messages = kgalign("benchmark", dbp, open_ea, "--repeats", 2, "--without", "name", *quick)
    assert status == 0
    assert "zh_en was aligned by: graph, relation, attribute, image." in messages
    header, first, second = (line.split() for line in output.splitlines()[1:4])
    assert header[-3:] == ["Hits@1", "Hits@10", "MRR"]
    assert (first[:3], second[:3], first[4]) == (["zh_en", "18", "42"], ["D_W_15K_V1", "12", "42"], "+-")
    assert float(first[3]) > 0.8


def test_the_method_never_sees_the_test_links(kgalign, dbp, quick):
    def hits():
        options = "--preset", "paper", "--without", "name", "--seed-ratio", 0.5, "--json"
        [result] = json.loads(kgalign("benchmark", dbp, *options, *quick)[1])
        return result["repeats"][0]["among_all"]["hits_at_1"]

    assert hits() > 0.6
    write(dbp / "ill_ent_ids", zip(range(0, 120, 2), random.Random(0).sample(range(1, 120, 2), 60), strict=True))
    assert hits() < 0.2


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("triples_1", b"0\t1\t2\n0\t1\t3\n", "line 2.*'3' is not an id in ent_ids_1"),
        ("ill_ent_ids", b"0 1\n", "1 tab-separated cells, not 2"),
        ("ill_ent_ids", b"", "has no links"),
        ("ent_ids_2", b"1\t\xff\n", "not UTF-8"),
        ("../translated_ent_name/dbp_zh_en.json", b'{"a": 1}', "JSON list"),
    ],
)
def test_a_damaged_data_set_is_named(dbp, file, content, message):
    (dbp / file).write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_benchmark(dbp)


def test_the_downloads_top_folder_points_to_a_data_set(dbp):
    with pytest.raises(InputError, match=r"Try .*zh_en"):
        load_benchmark(dbp.parent.parent)


@pytest.mark.parametrize("protocol", range(6))
def test_every_pickle_protocol_is_read(tmp_path, protocol):
    vector = np.array([1.5, -2, 3])
    values = [vector, vector.astype(">f4"), vector.astype("f2")[None], list(vector), np.repeat(vector, 2)[::2]]
    content = pickle.dumps(OrderedDict(zip(np.arange(5), values, strict=True)), protocol)
    variants = [content, content.replace(b"numpy._core", b"numpy.core")] if protocol < 4 else [content]
    for variant in variants:  # the second is as numpy 1 wrote it
        (tmp_path / "vectors.pkl").write_bytes(variant)
        found = read_vectors(tmp_path / "vectors.pkl")
        assert {key: value.tolist() for key, value in found.items()} == {key: [1.5, -2, 3] for key in range(5)}


def test_a_pickle_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    for value, message in ((Trap(), "asks to run .*mkdir"), (np.array([None, 1]), "which are not numbers")):
        (tmp_path / "vectors.pkl").write_bytes(pickle.dumps({0: value}))
        with pytest.raises(InputError, match=message):
            read_vectors(tmp_path / "vectors.pkl")
    assert not (tmp_path / "sprung").exists()


def test_a_truncated_pickle_is_refused(tmp_path):
    content = pickle.dumps({0: np.ones(4), 1: np.zeros(4)})
    for length in range(len(content)):
        (tmp_path / "vectors.pkl").write_bytes(content[:length])
        with pytest.raises(InputError, match="Cannot read"):
            read_vectors(tmp_path / "vectors.pkl")
