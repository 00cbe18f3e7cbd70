"""The default encoders in each runtime and precision, on one thread: `python benchmarks/runtimes.py`.

It needs `pip install onnx onnxruntime openvino`, which kgalign itself does without. See docs/speed.md.
"""

import tempfile
import time
import warnings
from copy import deepcopy
from pathlib import Path

import numpy as np
import onnxruntime
import openvino
import torch
from onnxruntime.quantization import quantize_dynamic
from running import TASKS, graph_file, print_header, print_row
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from kgalign import Settings
from kgalign.features.images import square
from kgalign.features.integers import use_integers
from kgalign.features.pretrained import PINNED
from kgalign_adapters import load

TOKENS, NAMES, PICTURES, REPEATS = 8, 64, 16, 3


class Layers(torch.nn.Module):
    """A model's transformer layers, which are nearly all of its work: embedded tokens in, the first token out."""

    def __init__(self, model):
        super().__init__()
        self.encoder = model.encoder

    def forward(self, tokens):
        return self.encoder(tokens).last_hidden_state[:, 0]


def pretrained(name):
    return AutoModel.from_pretrained(name, revision=PINNED[name], attn_implementation="sdpa").eval()


def names():
    model, graph = pretrained(Settings.name_model), load(graph_file(TASKS / "dblp-acm", 1))
    tokenizer = AutoTokenizer.from_pretrained(Settings.name_model, revision=PINNED[Settings.name_model])
    texts = tokenizer([literal.text for literal in graph.literals], truncation=True, max_length=TOKENS).input_ids
    return Layers(model), model.embeddings(torch.tensor([ids for ids in texts if len(ids) == TOKENS][-NAMES:]))


def pictures():
    model, files = pretrained(Settings.image_model), sorted((TASKS / "emoji" / "images").iterdir())[:PICTURES]
    squares = np.stack([square(file.read_bytes(), Settings.image_size, trim=True) for file in files])
    return Layers(model), model.embeddings((torch.from_numpy(squares).permute(0, 3, 1, 2) / 255 - 0.45) / 0.225)


def in_torch(layers, precision):
    if precision == "int8":
        use_integers(layers := deepcopy(layers))

    def run(tokens):
        with torch.autocast("cpu", torch.bfloat16, enabled=precision == "bfloat16"):
            return layers(tokens).float()

    return run


def exported(layers, tokens, precision, folder):
    path = Path(folder, "layers.onnx")
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(layers, (tokens,), path, input_names=["tokens"], dynamo=False)
    if precision == "int8":
        quantize_dynamic(path, path, per_channel=True, reduce_range=True)
    return str(path)


def in_onnx_runtime(path):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    return lambda tokens: torch.from_numpy(session.run(None, {"tokens": tokens.numpy()})[0])


def in_openvino(path, precision):
    options = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": "bf16" if precision == "bfloat16" else "f32"}
    model = openvino.Core().compile_model(path, "CPU", options)
    return lambda tokens: torch.from_numpy(model(tokens.numpy())[0])


def report(label, prepare, tokens, exact):
    """Rates are by processor time. The cosine is that of centred vectors, which is how they are compared."""
    start = time.process_time()
    run = prepare()
    found, ready = run(tokens), time.process_time()
    for _ in range(REPEATS):
        run(tokens)
    rate = REPEATS * len(tokens) / (time.process_time() - ready)
    cosine = functional.cosine_similarity(found - exact.mean(0), exact - exact.mean(0)).mean()
    print_row(*label, round(rate), f"{ready - start:.1f}", float(cosine))


@torch.no_grad()
def compare(what, layers, tokens, folder):
    exact = layers(tokens)
    for precision in ("float32", "bfloat16", "int8"):
        runtimes = {
            "torch": lambda p=precision: in_torch(layers, p),
            "ONNX Runtime": lambda p=precision: in_onnx_runtime(exported(layers, tokens, p, folder)),
            "OpenVINO": lambda p=precision: in_openvino(exported(layers, tokens, p, folder), p),
        }
        for runtime, prepare in runtimes.items():
            if (runtime, precision) != ("ONNX Runtime", "bfloat16"):  # it has no such kernels for x86
                report((what, runtime, precision), prepare, tokens, exact)


if __name__ == "__main__":
    torch.set_num_threads(1)
    print_header("input", "runtime", "precision", "a second", "seconds to prepare", "cosine with float32")
    for source in (names, pictures):
        with tempfile.TemporaryDirectory() as folder, torch.no_grad():
            compare(source.__name__, *source(), folder)
