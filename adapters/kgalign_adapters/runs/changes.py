"""A run beside an earlier one on changed graphs: what has changed."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kgalign.alignment import Alignment, Link
from kgalign.clusters.result import Clustering, Result
from kgalign.known import IriPair
from kgalign_adapters.iris import valid_iri
from kgalign_adapters.runs.tables import Row

KINDS = ("added", "removed", "changed")


class Change(NamedTuple):
    """What became of a left entity's link. `before` or `after` is empty where there is no link."""

    change: str
    left: str
    before: str
    after: str


def compare(now: Result, earlier: Result) -> list[Change]:
    """The differences between two runs' links, in whichever order the earlier one had the graphs."""
    before = _as_in_clusters(earlier, now) if isinstance(now, Clustering) else _as_between(earlier, now)
    after = {(link.left, link.right) for link in now}
    gone: dict[str, list[str]] = {}
    for left, right in sorted(before - after):
        gone.setdefault(left, []).append(right)
    changes = [
        Change("changed", left, gone[left].pop(), right) if gone.get(left) else Change("added", left, "", right)
        for left, right in sorted(after - before)
    ]
    return sorted([*changes, *(Change("removed", left, right, "") for left in gone for right in gone[left])])


def _as_between(earlier: Result, now: Alignment) -> set[IriPair]:
    def pair(link: Link) -> IriPair:
        swapped = link.left not in now.left.index and (link.right in now.left.index or link.left in now.right.index)
        return (link.right, link.left) if swapped else (link.left, link.right)

    return set(map(pair, earlier))


def _as_in_clusters(earlier: Result, now: Clustering) -> set[IriPair]:
    """The links that the earlier clusters would have now: to the member that comes first in the present graphs."""
    links: set[IriPair] = set()
    for members in earlier.clusters():
        iris = list(dict.fromkeys(member.iri for member in members))
        first = min(iris, key=lambda iri: min(now.numbering.nodes(iri), default=math.inf))
        links |= {(iri, first) for iri in iris if iri != first}
    return links


def count(changes: Sequence[Change]) -> dict[str, int]:
    counts = Counter(each.change for each in changes)
    return {kind: counts[kind] for kind in KINDS}


def change_rows(changes: Iterable[Change]) -> Iterator[Row]:
    yield Change._fields
    for change, *iris in changes:
        yield [change, *(iri and valid_iri(iri) for iri in iris)]
