"""Two graphs with their true links, from tables of labels.

Nothing is interpreted, as it is in RDF: every entity may be linked and every triple is an edge, as the papers have it.
"""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kgalign.errors import InputError
from kgalign.graph import FROM_IRI, Graph, Ints, Literal
from kgalign.numerics.rows import distinct_rows
from kgalign_adapters.iris import guessed_base
from kgalign_adapters.read import vocabulary
from kgalign_adapters.read.labels import iri_for
from kgalign_adapters.read.meaning.iri_names import names_from_iris
from kgalign_adapters.read.vectors import arrange

Pairs = Sequence[tuple[str, str]]
_NAMING = frozenset(vocabulary.NAMES + vocabulary.ALIASES)


class Split(NamedTuple):
    """The links to learn from, and those to be found."""

    seeds: Pairs
    test: Pairs


@dataclass(frozen=True, repr=False)
class Benchmark:
    """`links` are all the true links, as IRIs. `folds` are the splits that the data set prescribes, if any."""

    name: str
    left: Graph
    right: Graph
    links: Pairs
    folds: Sequence[Split] = ()

    def __repr__(self) -> str:
        return f"<Benchmark {self.name}: {len(self.links):,} links>"

    def split(self, seed_ratio: float, random_seed: int = 0) -> Split:
        """A random `seed_ratio` of the links as seeds, and the rest to be found."""
        if not 0 <= seed_ratio < 1:
            raise InputError(f"The seed ratio must be at least 0 and less than 1, not {seed_ratio}.")
        order = np.random.default_rng(random_seed).permutation(len(self.links)).tolist()
        links, count = [self.links[position] for position in order], round(seed_ratio * len(order))
        if count == len(links):
            raise InputError(f"A seed ratio of {seed_ratio} leaves none of the {count:,} links of {self.name} to test.")
        return Split(links[:count], links[count:])


@dataclass(frozen=True)
class Side:
    """One graph, by labels. An entity that is not in `names` is named by its label, if that is readable."""

    entities: Iterable[str]
    edges: Sequence[tuple[str, str, str]]
    attributes: Sequence[tuple[str, str, Literal]] = ()
    names: Mapping[str, str] = field(default_factory=dict)
    images: Mapping[str, ArrayLike] = field(default_factory=dict)


def benchmark_of(
    name: str, left: Side, right: Side, links: Iterable[tuple[str, str]], folds: Sequence[Split] = ()
) -> Benchmark:
    """`links` and `folds` are by labels too. An entity that only they name is kept, with nothing known about it."""
    bases = [guessed_base(hashlib.sha256(ascii((name, side)).encode()).hexdigest()) for side in (1, 2)]
    links = sorted(set(links))
    if not links:
        raise InputError(f"{name} has no links.")

    def as_iris(pairs: Pairs) -> Pairs:
        return [(iri_for(one, bases[0]), iri_for(other, bases[1])) for one, other in pairs]

    graphs = [
        _graph(replace(side, entities=[*side.entities, *(link[end] for link in links)]), base, f"{name} ({end + 1})")
        for end, (side, base) in enumerate(zip((left, right), bases, strict=True))
    ]
    return Benchmark(name, graphs[0], graphs[1], as_iris(links), [Split(*map(as_iris, fold)) for fold in folds])


def _graph(side: Side, base: str, source: str) -> Graph:
    facts = [*side.edges, *side.attributes]
    nodes, node = _numbered([*side.entities, *(row[0] for row in facts), *(row[2] for row in side.edges)], base)
    predicates, predicate = _numbered([row[1] for row in facts], base)
    readable = names_from_iris(nodes)
    names = {node[label]: Literal(text) for label, text in side.names.items() if text}
    names = {number: Literal(readable[iri]) for number, iri in enumerate(nodes) if iri in readable} | names
    literals = sorted({*names.values(), *(row[2] for row in side.attributes)})
    literal = {value: number for number, value in enumerate(literals)}

    values = _table((node[entity], predicate[key], literal[value]) for entity, key, value in side.attributes)
    is_name = np.array([iri in _NAMING for iri in predicates], bool)[values[:, 1]]
    own_names = np.array([(number, FROM_IRI, literal[name]) for number, name in names.items()], np.int64)
    all_names = np.concatenate([own_names.reshape(-1, 3), values[is_name]])
    return Graph(
        nodes=nodes,
        linkable=np.ones(len(nodes), bool),
        predicates=predicates,
        literals=literals,
        edges=_table((node[head], predicate[kind], node[tail]) for head, kind, tail in side.edges),
        attributes=values[~is_name],
        names=all_names[np.argsort(all_names[:, 0], kind="stable")],
        vectors=arrange({"image": side.images} if side.images else {}, node, source)[0],
        source=source,
    )


def _numbered(labels: Iterable[str], base: str) -> tuple[list[str], dict[str, int]]:
    """The sorted IRIs, and the place of each label among them."""
    ordered = sorted((iri_for(label, base), label) for label in set(labels))
    return [iri for iri, _ in ordered], {label: place for place, (_, label) in enumerate(ordered)}


def _table(rows: Iterable[tuple[int, int, int]]) -> Ints:
    return distinct_rows(np.array(list(rows), np.int64).reshape(-1, 3))
