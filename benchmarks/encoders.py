"""How well each pretrained model ranks true partners first, with no training: `python benchmarks/encoders.py`."""

import random
from dataclasses import replace

import numpy as np
from running import TASKS, graph_file, print_header, print_row

from kgalign import Settings
from kgalign.features.images import picture_vectors
from kgalign.features.names import name_vectors
from kgalign.features.pretrained import unit
from kgalign.progress import silent
from kgalign_adapters import load, read_links

PAIRS = 300
NAME_MODELS = ["sentence-transformers/LaBSE", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"]
IMAGE_MODELS = ["facebook/dinov2-small", "microsoft/resnet-50", "google/siglip-base-patch16-224"]


def sample(name):
    """A task's graphs with the names and images of some gold pairs only, and those pairs."""
    task = TASKS / name
    graphs = [load(graph_file(task, side), images=task) for side in (1, 2)]
    gold = random.Random(0).sample(sorted(read_links(task / "gold.tsv")), PAIRS)
    pairs = np.array([[graph.index[iri] for graph, iri in zip(graphs, pair, strict=True)] for pair in gold])
    kept = [
        replace(
            graph,
            names=graph.names[np.isin(graph.names[:, 0], nodes)],
            images=graph.images[np.isin(graph.images[:, 0], nodes)],
        )
        for graph, nodes in zip(graphs, pairs.T, strict=True)
    ]
    return kept, pairs


def hits_at_1(sides, pairs):
    pairs = pairs[np.isin(pairs[:, 0], sides[0].nodes) & np.isin(pairs[:, 1], sides[1].nodes)]
    left, right = (
        unit(side.values - side.values.mean(0))[np.searchsorted(side.nodes, nodes)]
        for side, nodes in zip(sides, pairs.T, strict=True)
    )
    return float(((left @ right.T).argmax(1) == np.arange(len(pairs))).mean())


if __name__ == "__main__":
    samples = {name: sample(name) for name in ("dbp15k-zh-en", "emoji")}
    print_header("model", "task", "Hits@1")
    for model in NAME_MODELS:
        for name, (graphs, pairs) in samples.items():
            print_row(model, name, hits_at_1(name_vectors(graphs, Settings(name_model=model), silent), pairs))
    graphs, pairs = samples["emoji"]
    for model in IMAGE_MODELS:
        pictures = picture_vectors(graphs, Settings(image_model=model), silent)
        print_row(model, "emoji", hits_at_1([side.content for side in pictures], pairs))
