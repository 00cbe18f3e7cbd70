"""A `Graph` as named arrays, and back."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from kgalign.graph import Graph, Literal

Arrays = Mapping[str, NDArray[Any]]
_TABLES = ("linkable", "edges", "types", "attributes", "names", "images")


def graph_arrays(graph: Graph) -> Arrays:
    """The facts of `graph`. Precomputed vectors are inputs to the model, not facts, and are left out."""
    arrays = {
        **{name: getattr(graph, name) for name in _TABLES},
        **_pack("nodes", graph.nodes),
        **_pack("predicates", graph.predicates),
        **_pack("literals", chain.from_iterable(graph.literals)),
        **_pack("image_links", graph.image_links),
        **_pack("same_as", chain.from_iterable(graph.same_as)),
    }
    if graph.different_from:
        arrays |= _pack("different_from", chain.from_iterable(graph.different_from))
    if graph.table:
        arrays["table"] = np.frombuffer(graph.table, np.uint8)
    return arrays


def graph_from(arrays: Arrays) -> Graph:
    """The graph that `graph_arrays` gave. Literals are decoded when they are asked for."""
    tables: dict[str, Any] = {name: arrays[name] for name in _TABLES}
    return Graph(
        nodes=list(_Texts(arrays, "nodes")),
        predicates=list(_Texts(arrays, "predicates")),
        literals=_Literals(_Texts(arrays, "literals")),
        image_links=list(_Texts(arrays, "image_links")),
        same_as=_iri_pairs(arrays, "same_as"),
        different_from=_iri_pairs(arrays, "different_from") if "different_from/utf8" in arrays else [],
        table=arrays["table"].tobytes() if "table" in arrays else b"",
        **tables,
    )


def _iri_pairs(arrays: Arrays, name: str) -> list[tuple[str, str]]:
    iris = list(_Texts(arrays, name))
    return list(zip(iris[::2], iris[1::2], strict=True))


def _pack(name: str, texts: Iterable[str]) -> Arrays:
    encoded = [text.encode(errors="surrogatepass") for text in texts]
    return {
        f"{name}/utf8": np.frombuffer(b"".join(encoded), np.uint8),
        f"{name}/offsets": np.cumsum([0, *map(len, encoded)], dtype=np.int64),
    }


class _Texts:
    def __init__(self, arrays: Arrays, name: str) -> None:
        self.content, self.offsets = arrays[f"{name}/utf8"].tobytes(), arrays[f"{name}/offsets"]

    def __iter__(self) -> Iterator[str]:
        return self.between(0, len(self.offsets) - 1)

    def between(self, first: int, last: int) -> Iterator[str]:
        spans = pairwise(self.offsets[first : last + 1].tolist())
        return (self.content[start:end].decode(errors="surrogatepass") for start, end in spans)


class _Literals(Sequence[Literal]):
    def __init__(self, texts: _Texts) -> None:
        self._texts = texts
        self._starts = range(0, len(texts.offsets) - 1, 3)

    def __len__(self) -> int:
        return len(self._starts)

    @overload
    def __getitem__(self, index: int) -> Literal: ...
    @overload
    def __getitem__(self, index: slice) -> list[Literal]: ...
    def __getitem__(self, index: int | slice) -> Literal | list[Literal]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        return Literal(*self._texts.between(self._starts[index], self._starts[index] + 3))
