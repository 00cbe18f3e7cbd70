"""What the pages show of an entity and of a pair."""

from collections.abc import Sequence
from typing import NamedTuple

from kgalign.explain.base import BaseExplainer
from kgalign.explain.cluster_explainer import ClusterExplainer
from kgalign.explain.cluster_outcome import obstacle
from kgalign.explain.comparison import Comparison
from kgalign.explain.entities import Statement, key_values, statements
from kgalign.explain.facts import Describer
from kgalign.known import Pair
from kgalign_adapters.pages.places import Place

OPTIONS = 10
"""One for each digit key."""
_NEAR, _FELLOWS = 3, 5
"""The neighbours and the cluster's members that fit under a name."""
_VALUES, _VALUE_LENGTH = 30, 1500
"""The values of one relation, and the characters of each: a product's whole description, but not a hub's every edge."""


class Mention(NamedTuple):
    """An entity in a list or a sentence. It is node `own` of its `graph`; `key_values` tell it from its namesakes."""

    side: int
    node: int
    graph: int
    own: int
    name: str
    kind: str
    iri: str
    key_values: list[str]

    @property
    def place(self) -> Place:
        return Place(self.side, self.node)

    def neighbour(self, own: int) -> Place:
        """The page of another node of the same graph."""
        return Place(self.side, self.node - self.own + own)


class Profile(NamedTuple):
    """An entity in full. One without a name has the nearest neighbours with one, or with key values, as `near`.

    `fellows` are some of the other members of its cluster, which has `more_fellows` besides.
    """

    mention: Mention
    other_names: list[str]
    near: list[Mention]
    statements: list[Statement]
    fellows: list[Mention]
    more_fellows: int


class Card(NamedTuple):
    """`obstacle` says what keeps the two out of one cluster, if that needs saying."""

    comparison: Comparison
    profiles: tuple[Profile, Profile]
    obstacle: str


class Option(NamedTuple):
    """A possible partner. `rival` names the entity that it is linked to, if that is another."""

    mention: Mention
    confidence: float | None
    status: str
    rival: str | None


def mention(explainer: BaseExplainer, side: int, node: int) -> Mention:
    graph, own = explainer.locate(side, node)
    describer = explainer.describers[graph]
    name, kind, iri = describer.label(own), describer.kinds.of(own), describer.graph.nodes[own]
    return Mention(side, node, graph, own, name, kind, iri, key_values(describer, own))


def profile(explainer: BaseExplainer, side: int, node: int) -> Profile:
    entity = mention(explainer, side, node)
    describer, own = explainer.describers[entity.graph], entity.own
    near = [] if describer.named[own] else describer.named_neighbours(own, _NEAR) or _with_key_values(describer, own)
    fellows = explainer.fellows(node) if isinstance(explainer, ClusterExplainer) else []
    return Profile(
        entity,
        describer.names(own)[1:],
        [mention(explainer, side, entity.neighbour(other).node) for other in near],
        statements(describer, own, listed=_VALUES, length=_VALUE_LENGTH),
        [mention(explainer, side, other) for other in fellows[:_FELLOWS]],
        len(fellows[_FELLOWS:]),
    )


def _with_key_values(describer: Describer, node: int) -> list[int]:
    return [other for other in describer.neighbours(node, OPTIONS).tolist() if key_values(describer, other)][:_NEAR]


def card(explainer: BaseExplainer, pair: Pair) -> Card:
    reason = obstacle(explainer, *pair) if isinstance(explainer, ClusterExplainer) else ""
    return Card(explainer.compare(*pair), (profile(explainer, 0, pair[0]), profile(explainer, 1, pair[1])), reason)


def candidates(explainer: BaseExplainer, place: Place) -> list[int]:
    """The partners to choose from. Where the run offers no choice, as for a seed, lookalikes fill the list."""
    other_side = 1 - place.side
    pairs = explainer.pairs_of(place.side, place.node)
    if sum(explainer.status(*pair) != "rejected" for pair in pairs[:OPTIONS]) < 2:
        pairs += explainer.lookalikes(place.side, place.node)[:OPTIONS]
    pairs.sort(key=lambda pair: explainer.status(*pair) == "rejected")
    asked = [] if place.asked is None else [place.asked]
    return list(dict.fromkeys([*asked, *(pair[other_side] for pair in pairs)]))[:OPTIONS]


def options(explainer: BaseExplainer, place: Place, others: Sequence[int]) -> list[Option]:
    found = []
    for other in others:
        pair, rival = place.pair(other), explainer.partner(1 - place.side, other)
        rivals_name = None if rival is None or explainer.are_one(*pair) else explainer.label(place.side, rival)
        described = mention(explainer, 1 - place.side, other)
        found.append(Option(described, explainer.confidence(*pair), explainer.status(*pair), rivals_name))
    return found
