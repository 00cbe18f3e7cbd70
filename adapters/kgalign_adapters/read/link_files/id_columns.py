"""The two linked columns of a table that names entities by the ids of their rows."""

from collections import Counter
from collections.abc import Sequence
from itertools import permutations
from pathlib import Path

from kgalign.errors import InputError
from kgalign.graph import Graph
from kgalign_adapters.read.link_files.spelling import entity_in
from kgalign_adapters.read.link_files.verdicts import Row, is_about_the_pair


def id_pairs(row: Row, graphs: Sequence[Graph]) -> list[tuple[int, int]]:
    """The pairs of columns whose cells could be a link's two ends. With two graphs, the first graph's comes first."""
    found = [[column for column, cell in enumerate(row.cells) if cell and entity_in(graph, cell)] for graph in graphs]
    if len(graphs) == 2:
        return [(left, right) for left in found[0] for right in found[1] if left != right]
    return list(permutations(sorted(set().union(*found)), 2))


def id_columns(path: Path, header: Sequence[str], rows: Sequence[Row], graphs: Sequence[Graph]) -> list[int]:
    """The columns that link the most rows. Any column of numbers may pass for ids, so a close rival is refused.

    A column without a heading among others that have one holds row numbers.
    """
    others = {column for column, heading in enumerate(header) if not heading or is_about_the_pair(heading)}
    counts = Counter(pair for row in rows for pair in id_pairs(row, graphs))
    counts = Counter({pair: count for pair, count in counts.items() if others.isdisjoint(pair)}) or counts
    ranked = sorted(counts, key=lambda pair: (-counts[pair], pair))
    likely = {column for pair in ranked if 2 * counts[pair] > counts[ranked[0]] for column in pair}
    if len(likely) > 2 and (header or sorted(ranked[0]) != [0, 1]):
        numbers = ", ".join(str(column + 1) for column in sorted(likely))
        raise InputError(f"{path} may have ids in columns {numbers}. Head the two that are linked left and right.")
    return list(ranked[0])
