"""What the pages show of an entity and of a pair."""

from collections.abc import Sequence
from typing import NamedTuple

from kgalign.explain.entities import Statement, key_values, statements
from kgalign.explain.explainer import Comparison, Explainer
from kgalign.explain.facts import Describer
from kgalign.known import Pair
from kgalign_adapters.pages.places import Place

OPTIONS = 10
_NEAR, _VALUES, _VALUE_LENGTH = 3, 30, 1500


class Mention(NamedTuple):
    """An entity in a list or a sentence. `key_values` tell it from its namesakes."""

    side: int
    node: int
    name: str
    kind: str
    iri: str
    key_values: list[str]

    @property
    def place(self) -> Place:
        return Place(self.side, self.node)


class Profile(NamedTuple):
    """An entity in full. One without a name has the nearest neighbours with one, or with key values, as `near`."""

    mention: Mention
    other_names: list[str]
    near: list[Mention]
    statements: list[Statement]


class Card(NamedTuple):
    comparison: Comparison
    profiles: tuple[Profile, Profile]


class Option(NamedTuple):
    """A possible partner. `rival` names the entity that it is linked to, if that is another."""

    mention: Mention
    confidence: float | None
    status: str
    rival: str | None


def mention(explainer: Explainer, side: int, node: int) -> Mention:
    describer = explainer.sides[side]
    iri = describer.graph.nodes[node]
    return Mention(side, node, describer.label(node), describer.kinds.of(node), iri, key_values(describer, node))


def profile(explainer: Explainer, side: int, node: int) -> Profile:
    describer = explainer.sides[side]
    near = [] if describer.named[node] else describer.named_neighbours(node, _NEAR) or _with_key_values(describer, node)
    return Profile(
        mention(explainer, side, node),
        describer.names(node)[1:],
        [mention(explainer, side, other) for other in near],
        statements(describer, node, listed=_VALUES, length=_VALUE_LENGTH),
    )


def _with_key_values(describer: Describer, node: int) -> list[int]:
    return [other for other in describer.neighbours(node, OPTIONS).tolist() if key_values(describer, other)][:_NEAR]


def card(explainer: Explainer, pair: Pair) -> Card:
    return Card(explainer.compare(*pair), (profile(explainer, 0, pair[0]), profile(explainer, 1, pair[1])))


def candidates(explainer: Explainer, place: Place) -> list[int]:
    """The partners to choose from. Where the run offers no choice, as for a seed, lookalikes fill the list."""
    other_side = 1 - place.side
    pairs = explainer.pairs_of(place.side, place.node)
    if sum(explainer.status(*pair) != "rejected" for pair in pairs[:OPTIONS]) < 2:
        pairs += explainer.lookalikes(place.side, place.node)[:OPTIONS]
    pairs.sort(key=lambda pair: explainer.status(*pair) == "rejected")
    asked = [] if place.asked is None else [place.asked]
    return list(dict.fromkeys([*asked, *(pair[other_side] for pair in pairs)]))[:OPTIONS]


def options(explainer: Explainer, place: Place, others: Sequence[int]) -> list[Option]:
    found = []
    for other in others:
        pair, rival = place.pair(other), explainer.partner(1 - place.side, other)
        rivals_name = None if rival is None or rival == place.node else explainer.sides[place.side].label(rival)
        described = mention(explainer, 1 - place.side, other)
        found.append(Option(described, explainer.confidence(*pair), explainer.status(*pair), rivals_name))
    return found
