"""Small inputs whose right answers are known."""

import random
from collections.abc import Sequence

import numpy as np

from kgalign import Alignment, Graph, Link, Settings
from kgalign.alignment import Candidates, no_pairs

SAME_AS = "http://www.w3.org/2002/07/owl#sameAs"
EXACT_MATCH = "http://www.w3.org/2004/02/skos/core#exactMatch"
QUICK = Settings(without=("name", "image"), width=16, min_steps=20, rounds=2)
_WORDS = ["Köln", "北京", "São_Paulo_(city)", "a%20b", "😀", "O'Neil,_Jr.", "x?q=1&r=$2", "Москва#я", "plain"]
_AWKWARD = [
    *"<>\"'{}|\\^` \t\n\r#%?&;,=+@$*[]/:.\x00\x1b\x85\u2028\ufffe\ud800éß字😀",
    "\\u003E",
    "> } } ; DROP ALL ; #",
    "]]>",
    "/../",
    ",=1+1",
    "abc",
]


def many_links(count: int) -> list[Link]:
    """Links between valid IRIs, most of them not ASCII."""
    return sorted(
        Link(
            f"http://left.example/{_WORDS[number % 9]}_{number}",
            f"http://right.example/{_WORDS[number % 7]}_{number}",
            (number % 100 + 1) / 100,
        )
        for number in range(count)
    )


def awkward_links(count: int, seed: int = 0) -> list[Link]:
    """Links whose IRIs hold whatever a lenient parser lets through."""
    choose = random.Random(seed).choices
    return [
        Link(*(f"http://{side}.example/{number}/{''.join(choose(_AWKWARD, k=4))}" for side in "ab"), 0.9)
        for number in range(count)
    ]


def alignment_of(links: Sequence[Link]) -> Alignment:
    """An untrained alignment with `links` as its candidates."""
    sides = [sorted({link[end] for link in links}) for end in (0, 1)]
    left, right = (Graph(nodes, np.ones(len(nodes), bool)) for nodes in sides)
    pairs = np.array([(left.index[link.left], right.index[link.right]) for link in links], np.int64).reshape(-1, 2)
    candidates = Candidates(pairs, np.array([link.confidence for link in links]), {})
    nothing, empty = no_pairs(), np.empty((len(left) + len(right), 0), np.float32)
    return Alignment(
        left=left,
        right=right,
        settings=Settings(threshold=0.5),
        candidates=candidates,
        seeds=nothing,
        anchors=nothing,
        forbidden=nothing,
        doubted=nothing,
        duplicates=(nothing, nothing),
        modalities=(),
        embeddings=empty,
        modality_weights=empty,
        weights={},
    )


def random_edges(entities: int = 60, count: int = 300, seed: int = 0) -> list[tuple[int, int, int]]:
    """Head, relation and tail of a graph in which every entity has an edge."""
    draw = random.Random(seed).randrange
    ring = {(entity, 0, (entity + 1) % entities) for entity in range(entities)}
    return sorted(ring | {(draw(entities), draw(5), draw(entities)) for _ in range(count)})


def twins(left: str = "http://a.example/", right: str = "http://b.example/", entities: int = 60):
    """One random graph under two sets of labels, and the true links."""
    edges, other = random_edges(entities, 5 * entities), random.Random(1).sample(range(entities), entities)
    return (
        [(f"{left}e{h}", f"{left}r{r}", f"{left}e{t}") for h, r, t in edges],
        [(f"{right}e{other[h]}", f"{right}r{r}", f"{right}e{other[t]}") for h, r, t in edges],
        [(f"{left}e{entity}", f"{right}e{other[entity]}") for entity in range(entities)],
    )


def n_triples(triples) -> str:
    return "".join("<{}> <{}> <{}> .\n".format(*triple) for triple in triples)
