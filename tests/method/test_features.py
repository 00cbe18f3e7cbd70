import io
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw

from kgalign import Graph, InputError, Settings, align
from kgalign.evaluation import evaluate
from kgalign.features.cache import VectorCache
from kgalign.features.images import picture_vectors, square
from kgalign.features.integers import has_integer_products, use_integers
from kgalign.features.names import encode_texts
from kgalign.features.pretrained import models_kept
from kgalign.progress import silent
from kgalign_adapters import load, read_links


def test_the_cache_drops_damaged_entries_and_files():
    cache, vectors = VectorCache("damaged"), np.eye(2, dtype=np.float32)
    cache.put([b"a", b"b"], vectors)
    with closing(sqlite3.connect(cache.path)) as database, database:
        database.execute("UPDATE vectors SET vector = x'00000000' WHERE key = ?", (b"a",))
    assert list(cache.get([b"a", b"b"])) == [b"b"]
    cache.path.write_bytes(b"not a database" * 100)
    assert not cache.get([b"b"])
    cache.put([b"a", b"b"], vectors)
    assert cache.get([b"a"])[b"a"].tolist() == [1, 0]


def test_an_interrupted_encoding_repeats_nothing(name_model):
    texts, encoded = [f"cached name {number}" for number in range(150)], []
    settings = Settings(name_model=name_model, device="cpu")

    def interrupting(batches, label, total=None):
        for batch in batches:
            yield batch
            if label == "Encoding names":
                raise KeyboardInterrupt

    def recording(function, items):
        for item in items:
            if isinstance(item, list):
                encoded.append(item)
            yield function(item)

    with pytest.raises(KeyboardInterrupt):
        encode_texts(texts, settings, interrupting, recording)
    assert len(encoded) == 1
    resumed = encode_texts(texts, settings, silent, recording)
    again = encode_texts(texts, settings, None, recording)  # not even the model is loaded
    assert sorted(text for batch in encoded for text in batch) == sorted(texts)
    assert all(np.array_equal(resumed[text], again[text]) for text in texts)


@pytest.mark.skipif(not has_integer_products(torch.device("cpu")), reason="no integer kernels")
def test_a_names_vector_does_not_depend_on_what_is_encoded_with_it(monkeypatch, tmp_path):
    short = [f"atlas {'of the rivers ' * (number % 4)}volume {number}" for number in range(40)]
    vectors = []
    with models_kept():
        for some in ([*short, "a much longer name " * 10], short[::2]):
            monkeypatch.setenv("KGALIGN_CACHE", str(tmp_path / str(len(some))))
            vectors.append(encode_texts(some, Settings(device="cpu"), silent))
    assert all(np.array_equal(vectors[0][text], vector) for text, vector in vectors[1].items())


@pytest.mark.skipif(not has_integer_products(torch.device("cpu")), reason="no integer kernels")
def test_integer_layers_are_close_and_treat_each_row_alone():
    torch.manual_seed(0)
    model, rows = (
        torch.nn.Sequential(torch.nn.Linear(256, 64)),
        torch.randn(3, 5, 256) * torch.logspace(-2, 2, 5)[:, None],
    )
    exact = model(rows).detach()
    use_integers(model)
    assert 0 < ((model(rows) - exact).norm(dim=2) / exact.norm(dim=2)).max() < 0.02
    assert torch.equal(model(rows[1, :2]), model(rows)[1, :2])


def test_a_model_that_cannot_be_loaded_is_named(tmp_path):
    with pytest.raises(InputError, match=f"Cannot load the name model {tmp_path}"):
        encode_texts(["a"], Settings(name_model=str(tmp_path)), silent)


def drawing(colour, **options):
    picture, file = Image.new("RGBA", (40, 40)), io.BytesIO()
    ImageDraw.Draw(picture).rectangle((10, 15, 29, 24), fill=colour)
    picture.save(file, "PNG", **options)
    return file.getvalue()


def test_pictures_are_put_on_white_trimmed_and_turned_upright():
    flat = square(drawing("black"), 20, trim=True)
    assert (flat.getpixel((0, 10)), flat.getpixel((10, 0))) == ((0, 0, 0), (255, 255, 255))
    rotation = Image.Exif()
    rotation[274] = 6
    assert square(drawing("black", exif=rotation), 20, trim=True) == flat.rotate(90)


def test_placeholders_and_broken_files_count_as_missing():
    def pictured(files):
        links = [str(number) for number in range(len(files))]
        images = np.arange(len(files)).repeat(2).reshape(-1, 2)
        return Graph(links, np.ones(len(files), bool), images=images, image_links=links, read_images=lambda _: files)

    graphs = pictured([drawing("red"), b"<html>", *[drawing("grey")] * 6]), pictured([drawing("grey"), drawing("red")])
    left, right = picture_vectors(graphs, Settings(), silent)
    assert (left.content.nodes.tolist(), right.content.nodes.tolist()) == ([0], [1])
    assert sorted(left.missing.values()) == [1, 6]


def test_the_example_aligns_on_every_modality(example, name_model):
    settings = Settings(name_model=name_model, encode_all=("image",), min_steps=20)
    alignment = align(load(example / "kg1.ttl"), load(example / "kg2.ttl"), settings=settings)
    assert alignment.modalities == ("graph", "relation", "attribute", "image", "name", "characters")
    scores = evaluate(alignment, read_links(example / "gold.tsv"), complete=True).links
    assert scores.precision > 0.95
    assert scores.recall > 0.9
