"""Whether a pretrained model could change what cheaper evidence has found, and for which entities. None is loaded."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from kgalign.graph import Graph, Ints, Mask
from kgalign.numerics.rows import among, first_per_node
from kgalign.resolve.problem import Problem
from kgalign.resolve.state import Scored, State
from kgalign.scoring.schema import FAMILIES
from kgalign.settings import Encoded

_DECIDED = 0.95
"""A model would hardly move a link that is this likely."""
_PAST_PICTURES = 0.99
"""Pictures tell variants of one thing apart, so once their model is loaded it checks the links up to this too."""
_MOST_PICTURES = 0.5
"""Where more than this share need their pictures, the other links are not to be trusted either: all are encoded."""
_AT_STAKE = {"image": 0.01, "name": 0.02}
"""A model is left alone unless it could add this share of the links that were found."""
_MUCH_DOUBT = 0.1
"""With this many expected errors for each link, names are worth reading in any language."""
_SPELLED_ALIKE = 0.9
"""With this trigram cosine, the meaning of two names adds nothing to their spelling."""
_RECOGNISABLE = 0.5
"""With this one, two names would find each other by their spelling."""
_RECURRING, _SHARED = 0.2, 0.6
"""A graph has a vocabulary if this share of its words recur. Another shares it if its words come that near the rate."""
_PICTURED_LINKS = 500
"""The pictures of some sure links show how alike those of one thing are, and how one style maps to the other."""
_WORD = re.compile(r"[^\W\d_]+")


def worth_encoding(kind: Encoded, problem: Problem, state: State, scored: Scored) -> list[Mask]:
    """For each graph, the undecided nodes and their plausible partners; or no node, if the model would not matter."""
    holders = [_holding(graph.names if kind == "name" else graph.images, graph) for graph in problem.graphs]
    links = state.latest.above(_DECIDED)
    undecided = [own & nodes for own, nodes in zip(holders, problem.outside(links), strict=True)]
    entities = [nodes & graph.linkable for nodes, graph in zip(undecided, problem.graphs, strict=True)]
    count = (problem.graphs[0].linkable[links[:, 0]] & ~among(links, state.given.fixed)).sum()
    stake = _stake_in_names(entities, count, problem, state, scored) if kind == "name" else min(map(np.sum, entities))
    if stake <= _AT_STAKE[kind] * count:
        return [np.zeros_like(nodes) for nodes in undecided]

    pairs = scored.inputs.pairs
    chosen = pairs[(undecided[0][pairs.left] | undecided[1][pairs.right]) & (scored.scores > 0)].table
    if kind == "image":
        pictured = links[holders[0][links[:, 0]] & holders[1][links[:, 1]]]
        doubtful = pictured[~among(pictured, state.latest.above(_PAST_PICTURES))]
        chosen = np.concatenate([chosen, doubtful, np.random.default_rng(0).permutation(pictured)[:_PICTURED_LINKS]])
    for side, nodes in enumerate(undecided):
        nodes[chosen[:, side]] = True
    if kind == "image" and sum(map(np.sum, undecided)) > _MOST_PICTURES * sum(map(np.sum, holders)):
        return holders
    return undecided


def _stake_in_names(undecided: Sequence[Mask], links: int, problem: Problem, state: State, scored: Scored) -> float:
    """How many links the meaning of names could add to their spelling, at most."""
    pairs, confidence = scored.inputs.pairs, scored.assignment.confidence
    doubt = np.minimum(confidence, 1 - confidence)[undecided[0][pairs.left] & undecided[1][pairs.right]].sum()
    if doubt > _MUCH_DOUBT * links:
        return float(doubt)

    alike = pairs[scored.inputs.features.get("spelling", np.zeros(len(pairs))) > _SPELLED_ALIKE]
    strangers = [nodes.copy() for nodes in undecided]
    strangers[0][alike.left] = strangers[1][alike.right] = False
    described = "value" not in problem.settings.without and all(len(graph.attributes) for graph in problem.graphs)
    if described and _share_vocabulary(problem.graphs, strangers):
        # Records in one language have been compared by their words and values. A bare name may still be a synonym.
        for nodes, graph in zip(strangers, problem.graphs, strict=True):
            nodes[graph.attributes[:, 0]] = False
    stake = min(len(set(_best_names(*side))) for side in zip(problem.graphs, strangers, strict=True))
    return stake * (1 - _found_twice(state, scored)) if stake else 0


def _found_twice(state: State, scored: Scored) -> float:
    """The share of the sure links that both their edges and their spelling would have found. Few pairs escape both.

    Where spelling finds little, every link is one that edges found, which says nothing of how many they miss.
    """
    features = scored.inputs.features
    if not {"neighbours", "spelling"} <= features.keys():
        return 0
    shipped, _ = state.scorer.scores(scored.inputs, ~np.isin([FAMILIES], ["edge", "kind"]))
    twice = (shipped + state.overlap.prior(scored.inputs.pairs) > 0) & (features["spelling"] > _RECOGNISABLE)
    sure = (scored.assignment.confidence > _DECIDED) & (features["spelling known"] > 0)
    return float((twice & sure).sum() / (sure.sum() + 1))


def _share_vocabulary(graphs: Sequence[Graph], nodes: Sequence[Mask]) -> bool:
    """Whether the words in the names of either side's `nodes` are about as often in other names of the larger graph."""
    larger = int(len(graphs[1].names) > len(graphs[0].names))
    uses = Counter(_words(graphs[larger], np.ones_like(nodes[larger])))
    own = [uses[word] > 1 for word in _words(graphs[larger], nodes[larger])]
    other = [uses[word] > 0 for word in _words(graphs[1 - larger], nodes[1 - larger])]
    own_rate, other_rate = (sum(found) / max(len(found), 1) for found in (own, other))
    return own_rate >= _RECURRING and other_rate >= _SHARED * own_rate


def _words(graph: Graph, nodes: Mask) -> list[str]:
    return [word for name in _best_names(graph, nodes) for word in set(_WORD.findall(name.casefold()))]


def _best_names(graph: Graph, nodes: Mask) -> list[str]:
    best = first_per_node(graph.names, 1)
    return [graph.literals[name].text for name in best[nodes[best[:, 0]], 2].tolist()]


def _holding(table: Ints, graph: Graph) -> Mask:
    """The nodes that have a row in one of the graph's tables."""
    return np.bincount(table[:, 0], minlength=len(graph)) > 0
