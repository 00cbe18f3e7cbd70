"""An entity as a person is shown it."""

from typing import NamedTuple

from kgalign.explain.facts import EDGE, NAME, TYPE, Describer, Fact
from kgalign.explain.labels import LONG_TEXT, clipped, path_label

_KEY_VALUES, _KEY_LENGTH, _KEY_SHARERS = 3, 40, 10
"""Three short values fill a line under a name. One that more entities share does not tell them apart."""


class Value(NamedTuple):
    """`node` is set where the value is a neighbour."""

    text: str
    node: int | None = None


class Statement(NamedTuple):
    """A few of the values of one relation, and how many `more` there are."""

    relation: str
    values: list[Value]
    more: int

    def __str__(self) -> str:
        return "; ".join(value.text for value in self.values) + (f"; and {self.more:,} more" if self.more else "")


def statements(describer: Describer, node: int, *, listed: int = 5, length: int = LONG_TEXT) -> list[Statement]:
    """What the graph says about a node: values first, then neighbours that have a name, then those that have none.

    Each relation has at most `listed` values, clipped to `length`.
    """

    def rank(fact: Fact) -> tuple[bool, bool, bool, int]:
        is_edge = fact.kind == EDGE
        return is_edge, is_edge and not describer.named[fact.item], fact.path[0].startswith("^"), len(fact.path)

    facts = describer.facts(node)
    pointed_at = {fact.item for fact in facts if fact.kind == EDGE and not fact.path[0].startswith("^")}
    by_path: dict[tuple[str, ...], list[Fact]] = {}
    for fact in sorted(facts, key=rank):
        is_own_name = fact.kind == NAME and len(fact.path) == 1
        is_class_of_part = fact.kind == TYPE and len(fact.path) > 1
        is_unnamed_repeat = fact.path[0].startswith("^") and fact.item in pointed_at and not describer.named[fact.item]
        if not (is_own_name or is_class_of_part or is_unnamed_repeat):
            by_path.setdefault(fact.path, []).append(fact)

    by_label: dict[str, list[Fact]] = {}
    for path, found in by_path.items():
        by_label.setdefault(path_label(path), []).extend(found)
    return [
        Statement(label, [_value(describer, fact, length) for fact in found[:listed]], max(len(found) - listed, 0))
        for label, found in by_label.items()
    ]


def key_values(describer: Describer, node: int) -> list[str]:
    """A few short, rare values, such as a catalogue number, which tell a node from its namesakes."""
    rare = (fact for fact in describer.values(node) if describer.commonness(fact) <= _KEY_SHARERS)
    texts = dict.fromkeys(map(describer.text, sorted(rare, key=describer.commonness)))
    return [text for text in texts if 0 < len(text) <= _KEY_LENGTH][:_KEY_VALUES]


def _value(describer: Describer, fact: Fact, length: int) -> Value:
    return Value(clipped(describer.text(fact), length), fact.item if fact.kind == EDGE else None)
