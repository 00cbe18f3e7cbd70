"""What a user may decide about how statements are understood."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any


class Role(StrEnum):
    """What a predicate's triples, or a column's cells, become."""

    NAME = "name"
    ALIAS = "alias"
    IMAGE = "image"
    RELATION = "relation"
    """Edges, and attributes where the object is a literal."""
    ATTRIBUTE = "attribute"
    """Attributes, even where the object is an IRI."""
    TYPE = "type"
    SAME_AS = "same-as"
    DIFFERENT_FROM = "different-from"
    IGNORE = "ignore"
    COORDINATES = "coordinates"
    """In a table: a column of points, or each of two columns with latitude and longitude."""

    @classmethod
    def _missing_(cls, value: object) -> "Role | None":
        return cls.ATTRIBUTE if value == "value" else None


@dataclass(frozen=True)
class Choices:
    """Overrides of kgalign's own reading. IRIs may be shortened with the well-known prefixes.

    Attributes:
        roles: What to read each of these predicates or columns as.
        types: Link only the instances of these classes and their subclasses. `owl:Class` links the classes.
        identify_by: Predicates whose value gives a blank node an IRI, so that it can be linked; or the column that
            identifies a table's rows.
        languages: Languages whose names come first. The graph's most used ones follow.
        sheet: The sheet to read from a workbook, if not its largest.
    """

    roles: Mapping[str, Role] = field(default_factory=dict)
    types: Sequence[str] = ()
    identify_by: Sequence[str] = ()
    languages: Sequence[str] = ()
    sheet: str | None = None

    def as_json(self) -> dict[str, Any]:
        """Plain values, from which `Choices(**values)` makes it again."""
        lists = {name: list(getattr(self, name)) for name in ("types", "identify_by", "languages")}
        return {"roles": dict(self.roles), **lists, "sheet": self.sheet}


NO_CHOICES = Choices()
