"""Links that are ready to leave: every IRI in them is valid, so none can break out of a file or a query."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import filterfalse
from typing import Self

from kgalign.alignment import Link
from kgalign.errors import InputError
from kgalign.known import IriPair
from kgalign_adapters.iris import GUESSED_BASE, PREFIXES, expand, is_valid, valid_iri
from kgalign_adapters.messages import excerpt
from kgalign_adapters.write.details import Details

SAME_AS = PREFIXES["owl"] + "sameAs"
DEFAULT_GRAPH = "urn:kgalign:links"


@dataclass(frozen=True)
class LinkSet:
    """Sorted links, the predicate that states them, the graph they go into, and what the user should be told."""

    links: list[Link]
    predicate: str
    graph: str
    notes: list[str]
    details: Mapping[IriPair, Details]

    @classmethod
    def of(
        cls,
        links: Iterable[Link],
        *,
        predicate: str = SAME_AS,
        graph: str | None = None,
        details: Mapping[IriPair, Details] | None = None,
    ) -> Self:
        given, details = list(links), details or {}
        iris = {*(link.left for link in given), *(link.right for link in given)}
        notes = []
        if mended := {iri: valid_iri(iri) for iri in filterfalse(is_valid, iris)}:
            given = [Link(mended.get(left, left), mended.get(right, right), rest) for left, right, rest in given]
            details = {(mended.get(a, a), mended.get(b, b)): each for (a, b), each in details.items()}
            notes.append(
                f"{len(mended):,} of {len(iris):,} IRIs are not valid and were percent-encoded, so they differ from "
                f"the graphs' own: {excerpt(min(mended))!r} became {excerpt(mended[min(mended)])!r}."
            )
        if relative := list(filter(GUESSED_BASE.match, iris)):
            notes.append(
                f"{len(relative):,} of {len(iris):,} IRIs have a made-up base, such as "
                f"{excerpt(min(relative))!r}. Align with --base to get links that others can use."
            )
        return cls(
            sorted(given),
            checked_iri(predicate, "predicate"),
            checked_iri(DEFAULT_GRAPH if graph is None else graph, "graph"),
            notes,
            details,
        )

    def detailed(self) -> list[tuple[Link, Details]]:
        return [(link, self.details.get((link.left, link.right), Details())) for link in self.links]


def checked_iri(name: str, role: str) -> str:
    """The IRI that an option names. It is refused if invalid, since mending it would name something else."""
    iri = expand(name)
    if not is_valid(iri) or not ("/" in iri or iri.lower().startswith(("urn:", "tag:"))):
        raise InputError(
            f"The {role} {excerpt(name)!r} is neither a valid absolute IRI nor a name with a well-known prefix."
        )
    return iri
