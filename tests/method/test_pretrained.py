"""Which weights are loaded, from where, and under which key their vectors are kept."""

import socket
from dataclasses import replace

import huggingface_hub
import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import StaticEmbedding
from transformers import AutoConfig, AutoModel, AutoModelForImageClassification, AutoTokenizer
from transformers.image_processing_base import ImageProcessingMixin

from kgalign import Graph, InputError, Settings
from kgalign.features.images import picture_vectors, square
from kgalign.features.names import encode_texts
from kgalign.features.pretrained import PINNED, find_model
from kgalign.numerics.spreading import on_threads
from kgalign.progress import silent

from .test_features import drawing

SMALL = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
VISION = SMALL | {"image_size": 32, "patch_size": 16}
NAME_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = ["Lake Victoria", "a much longer name than that"]
RED = drawing("red")


@pytest.fixture(scope="module")
def tokenizer():
    return AutoTokenizer.from_pretrained(NAME_MODEL)


def names(model):
    vectors = encode_texts(TEXTS, Settings(name_model=str(model), device="cpu"), silent)
    return np.array([vectors[text] for text in TEXTS], np.float32)


def picture(model, file=RED):
    graph = Graph(["a"], np.ones(1, bool), images=np.zeros((1, 2), int), image_links=["a"])
    settings = Settings(image_model=str(model), image_size=32, device="cpu")
    return picture_vectors([replace(graph, read_images=lambda _: [file])], settings, silent)[0].content.values


def saved(network, folder):
    network.save_pretrained(folder)
    ImageProcessingMixin(image_mean=[0.0] * 3, image_std=[1.0] * 3).save_pretrained(folder)
    return folder


def remove_weight(folder, ending):
    weights = load_file(folder / "model.safetensors")
    kept = {name: weight.clone() for name, weight in weights.items() if not name.endswith(ending)}
    assert len(kept) == len(weights) - 1
    save_file(kept, folder / "model.safetensors")


def pixels():
    return torch.tensor(np.array(square(RED, 32, trim=True))).permute(2, 0, 1)[None] / 255


def assert_same_direction(found, wanted):
    assert torch.cosine_similarity(torch.tensor(found), wanted).min() > 0.9995


def test_a_classifier_gives_what_its_head_reads(tmp_path):
    classifier = AutoModelForImageClassification.from_config(AutoConfig.for_model("vit", **VISION)).eval()
    found = picture(saved(classifier, tmp_path))
    classifier.classifier = torch.nn.Identity()
    assert_same_direction(found, classifier(pixels()).logits)


def test_clip_keeps_its_projection(tmp_path):
    clip = AutoModel.from_config(AutoConfig.for_model("clip", text_config=SMALL, vision_config=VISION)).eval()
    assert_same_direction(picture(saved(clip, tmp_path)), clip.get_image_features(pixels()).pooler_output)


def test_an_image_model_that_lacks_weights_is_refused(tmp_path):
    remove_weight(saved(AutoModel.from_config(AutoConfig.for_model("vit", **VISION)), tmp_path), "cls_token")
    with pytest.raises(InputError, match=r"lack 1 of its weights, such as embeddings\.cls_token"):
        picture(tmp_path)


def test_a_name_model_is_refused_only_if_it_lacks_weights_that_it_uses(tmp_path, tokenizer):
    AutoModel.from_config(AutoConfig.for_model("bert", **SMALL)).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    whole = names(tmp_path)
    remove_weight(tmp_path, "pooler.dense.weight")
    np.testing.assert_array_equal(names(tmp_path), whole)
    remove_weight(tmp_path, "position_embeddings.weight")
    with pytest.raises(InputError, match="lack some of its weights"):
        names(tmp_path)


def test_static_embeddings_serve_as_a_name_model(tmp_path, tokenizer):
    model = SentenceTransformer(modules=[StaticEmbedding(tokenizer, embedding_dim=16)], device="cpu")
    model.save(str(tmp_path), create_model_card=False)
    assert_same_direction(names(tmp_path), model.encode(TEXTS, convert_to_tensor=True))


def test_e5_gets_its_prefix():
    model = SentenceTransformer("intfloat/e5-small-v2", device="cpu")
    found = names("intfloat/e5-small-v2")
    prefixed, bare = ((found * model.encode(TEXTS, prompt=prompt)).sum(1) for prompt in ("query: ", ""))
    assert (prefixed > bare + 0.005).all()


def test_downloaded_models_are_used_without_asking_the_hub(tmp_path, monkeypatch):
    def vectors():
        return names(NAME_MODEL), names("all-MiniLM-L6-v2"), picture(Settings().image_model)

    def refuse(*address, **_):
        pytest.fail(f"{address} was looked up")

    online = vectors()
    huggingface_hub.close_session()
    monkeypatch.setenv("KGALIGN_CACHE", str(tmp_path))
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    np.testing.assert_equal(vectors(), online)


def test_revision_and_precision_are_in_the_key():
    assert PINNED.keys() == {Settings().name_model, Settings().image_model}
    model = find_model("name", NAME_MODEL, "cpu", silent, on_threads)
    assert len(model.revision) == 40
    others = model._replace(revision="0" * 40), model._replace(precision="bfloat16")
    assert len({each.identity for each in (model, *others)}) == 3


def test_loading_a_model_draws_none_of_the_runs_random_numbers(tmp_path):
    saved(AutoModelForImageClassification.from_config(AutoConfig.for_model("vit", **VISION)), tmp_path)
    before = torch.get_rng_state()
    picture(tmp_path)
    assert torch.equal(torch.get_rng_state(), before)
