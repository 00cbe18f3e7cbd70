"""The review's addresses. Each says all that its page shows, so tabs do not disturb each other."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self
from urllib.parse import urlencode

from kgalign.explain.base import BaseExplainer, pair_of
from kgalign.explain.comparison import SIDES
from kgalign.known import Pair
from kgalign.review.queue import Filter, State

FILTERS = ("class", "state", "from", "to")


@dataclass(frozen=True)
class Place:
    """An entity's page.

    Attributes:
        shown: The node of the other side that is beside it, if one was chosen.
        asked: The node that the queue paired it with, if the visitor came from there.
        filters: The queue's filters, as typed.
    """

    side: int
    node: int
    shown: int | None = None
    asked: int | None = None
    filters: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, explainer: BaseExplainer, side: int, node: int, query: Mapping[str, str]) -> Self:
        """Raises ValueError unless every node is one that has an IRI."""
        shown, asked = (
            checked_node(explainer, 1 - side, int(query[name])) if name in query else None for name in ("with", "asked")
        )
        entity = explainer.locate(side, checked_node(explainer, side, node))
        if entity in (explainer.locate(1 - side, other) for other in (shown, asked) if other is not None):
            raise ValueError("An entity cannot be paired with itself.")
        return cls(side, node, shown, asked, filters_in(query))

    def pair(self, other: int) -> Pair:
        return pair_of(self.side, self.node, other)

    def showing(self, other: int | None) -> Self:
        return replace(self, shown=other)

    @property
    def path(self) -> str:
        return f"{SIDES[self.side]}/{self.node}"

    @property
    def query(self) -> dict[str, object]:
        chosen = {name: node for name, node in (("with", self.shown), ("asked", self.asked)) if node is not None}
        return {**chosen, **self.filters}

    def __str__(self) -> str:
        return address(self.path, self.query)


def address(path: str, query: Mapping[str, object]) -> str:
    """Relative to the review's secret path."""
    return f"./{path}?{urlencode(query)}" if query else f"./{path}"


def checked_node(explainer: BaseExplainer, side: int, node: int) -> int:
    if node not in range(explainer.size(side)) or explainer.iri(side, node).startswith("_:"):
        raise ValueError(node)
    return node


def filters_in(query: Mapping[str, str]) -> dict[str, str]:
    return {name: query[name] for name in FILTERS if query.get(name)}


def read_filter(filters: Mapping[str, str]) -> Filter:
    """Raises ValueError if they are not what the page's form sends."""
    side, _, number = filters.get("class", "").partition("-")
    return Filter(
        kind=(SIDES.index(side), int(number)) if side else None,
        lowest=float(filters.get("from", 0)),
        highest=float(filters.get("to", 1)),
        state=State(filters.get("state", State.OPEN)),
    )
