"""One kind for each node, so that entities can be counted, filtered and described by it."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from kgalign.explain.labels import SHORT_TEXT, clipped, plain_name
from kgalign.graph import Graph, Ints
from kgalign.numerics.rows import first_rows

_WORDS = re.compile(r"[^\W\d]{4,}")
"""A step of an IRI that is a word, and no language code or number."""
_FEWEST_IN_FOLDER = 3
"""A path that fewer IRIs start with is part of their ids."""


class Kinds:
    """A node's kind is its commonest class, passing over any that every typed entity has.

    Entities without a class are told apart by a word in their IRIs, such as `work` in `/work/17`, if those differ.

    Attributes:
        labels: The name of each kind. The first is empty, and stands for none.
        numbers: (nodes,) each node's position in `labels`.
    """

    def __init__(self, graph: Graph) -> None:
        labels = np.full(len(graph), "", object)
        nodes, classes = _main_classes(graph).T
        distinct, positions = np.unique(classes, return_inverse=True)
        labels[nodes] = np.array([_class_label(graph, each) for each in distinct.tolist()], object)[positions]
        untyped = np.flatnonzero(graph.linkable & (labels == ""))
        labels[untyped] = _iri_words([graph.nodes[node] for node in untyped.tolist()])
        self.labels: list[str] = sorted({"", *labels})
        numbers = {label: number for number, label in enumerate(self.labels)}
        self.numbers: Ints = np.array([numbers[label] for label in labels], np.int64)

    def of(self, node: int) -> str:
        return self.labels[int(self.numbers[node])]


def merged_kinds(kinds: Sequence[Kinds]) -> tuple[list[str], Ints]:
    """The labels and numbers of several graphs, with their nodes one after another."""
    labels = sorted({label for each in kinds for label in each.labels})
    numbers = {label: number for number, label in enumerate(labels)}
    return labels, np.concatenate([np.array([numbers[it] for it in each.labels])[each.numbers] for each in kinds])


def _main_classes(graph: Graph) -> Ints:
    """(node, class) for each node that has a class."""
    of_entities = graph.types[graph.linkable[graph.types[:, 0]]]
    members = np.bincount(of_entities[:, 1], minlength=len(graph))
    members[members == len(np.unique(of_entities[:, 0]))] = 0
    commonest_first = graph.types[np.argsort(-members[graph.types[:, 1]], kind="stable")]
    return commonest_first[first_rows(commonest_first[:, 0])]


def _class_label(graph: Graph, node: int) -> str:
    first = np.searchsorted(graph.names[:, 0], node)
    if first < len(graph.names) and graph.names[first, 0] == node:
        return clipped(graph.literals[int(graph.names[first, 2])].text, SHORT_TEXT)
    return clipped(plain_name(graph.nodes[node]), SHORT_TEXT)


def _iri_words(iris: list[str]) -> list[str]:
    folders = [iri.rpartition("/")[0] for iri in iris]
    words = {folder: _last_word(folder) for folder, size in Counter(folders).items() if size >= _FEWEST_IN_FOLDER}
    if len(set(words.values()) - {""}) < 2:
        return [""] * len(iris)
    return [words.get(folder, "") for folder in folders]


def _last_word(folder: str) -> str:
    steps = folder.split("/")[3:]  # those after the host
    return next((clipped(plain_name(step), SHORT_TEXT) for step in reversed(steps) if _WORDS.fullmatch(step)), "")
