"""Three gazetteers whose candidates are set here, so that the clusters can be worked out on paper."""

from dataclasses import replace

import numpy as np

from kgalign.alignment import Candidates
from kgalign.clusters.given import given
from kgalign.clusters.joining import joined
from kgalign.clusters.numbering import Numbering
from kgalign.known import resolve
from kgalign.resolve.agreement import agreement_keys
from kgalign.settings import Settings
from pages.samples import items
from runs.samples import MARKUP, graph

ESCAPED = "".join(f"\\u{ord(letter):04x}" for letter in MARKUP)
GAZETTEERS = {
    "a": """:quincy label "Quincy" ; :state "Florida" . :salem label "Salem" ; :state "Oregon" ; depiction "s.png" .
        :troy label "Troy" . :ames label "Ames" .""",
    "b": f""":quincy label "Quincy" . :salem label "Salem" ; :state "Oregon" . :troy label "Troy" .
        :odd label "={ESCAPED}" ; :state "{ESCAPED}" .""",
    "c": """:quincy label "Quincy" ; :state "Illinois" . :salem label "Salem, OR" ; :state "Oregon" .
        :troy label "Troy, NY" . :odd label "Odd" .""",
}
CANDIDATES = [
    ("a:quincy", "b:quincy", 0.99),
    ("b:quincy", "c:quincy", 0.9),
    ("a:quincy", "c:quincy", 0.001),
    ("a:salem", "b:salem", 0.999),
    ("a:salem", "c:salem", 0.99),
    ("b:salem", "c:salem", 0.6),
    ("a:troy", "b:troy", 0.8),
    ("a:troy", "c:troy", 0.4),
    ("b:troy", "c:troy", 0.3),
    ("b:odd", "c:odd", 0.95),
]
CLUSTERS = ["a:quincy b:quincy", "a:salem b:salem c:salem", "a:troy b:troy", "b:odd c:odd"]


def iri(name):
    return "http://{}.example/{}".format(*name.split(":"))


def short(full):
    return full.removeprefix("http://").replace(".example/", ":")


def pair(names):
    return tuple(map(iri, names.split()))


def groups(clustering, threshold=None):
    return [" ".join(short(member.iri) for member in members) for members in clustering.clusters(threshold)]


def clustering_of(turtles=GAZETTEERS, candidates=CANDIDATES, *, seeds=(), forbidden=(), **settings):
    """`turtles` are by the graph's letter, and entities are written `letter:name`."""
    graphs = [graph(turtle, iri(f"{letter}:")) for letter, turtle in turtles.items()]
    numbering, settings = Numbering(graphs), Settings(**settings)
    ends = [(left, right) for left in range(len(graphs)) for right in range(left)] or [(0, 0)]
    alignments = {(left, right): _alignment(graphs[left], graphs[right], candidates) for left, right in ends}
    known = given(numbering, map(pair, seeds), map(pair, forbidden), None)
    return joined(numbering, alignments, settings, known, agreement_keys(graphs, settings.must_agree))


def _alignment(left, right, candidates):
    rows = sorted(
        (left.index[iri(first)], -confidence, right.index[iri(second)])
        for *names, confidence in candidates
        for first, second in (names, names[::-1])
        if iri(first) in left.index and iri(second) in right.index
    )
    table = np.array(rows).reshape(-1, 3)
    embeddings = np.tile(np.float32([1, 0]), (len(left) + len(right), 1))
    alignment = replace(
        items(1, 1),
        left=left,
        right=right,
        candidates=Candidates(table[:, ::2].astype(np.int64), -table[:, 1], {"spelling": np.float32(-table[:, 1] / 2)}),
        modalities=("name",),
        embeddings=embeddings,
        modality_weights=embeddings[:, :1],
        weights={"s": np.float32([len(rows)])},
    )
    return alignment if left is right else replace(alignment, anchors=resolve(left, right, None, ()).anchors)
