"""Evidence from the text of whole records, under whichever attributes: sources split and label it differently."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse import csr_array

from kgalign.compare.comparison import strings
from kgalign.compare.edits import best_substring
from kgalign.compare.identifiers import IDENTIFIER, codes
from kgalign.compare.phrases import PHRASE
from kgalign.evidence.names import Labels
from kgalign.evidence.source import Described, Static, lesser_and_greater
from kgalign.evidence.values import SAME_AS, Values
from kgalign.evidence.views import SparseView, shared
from kgalign.graph import Floats, Ints
from kgalign.numerics.matrices import counts, gram_bags, presence, rarity, with_values, word_bags
from kgalign.numerics.pairs import Pairs, crossed
from kgalign.numerics.rows import distinct_rows, first_per_node, first_rows

_LETTERS = 400
"""How much of one value is read."""
_CODES = 6
"""How many of a record's model numbers are looked for in the other."""
_SHORTEST_IDENTIFIER = 6
"""Unrelated sources share shorter ones by chance."""


class Texts:
    """The phrases and identifiers of each graph's nodes. `rows` are (node, place in `numbers`)."""

    def __init__(self, values: Values) -> None:
        tables = [values.of_kind(side, PHRASE, IDENTIFIER) for side in (0, 1)]
        self.numbers = np.unique(np.concatenate(tables)[:, 2])
        self.plain = [text[:_LETTERS] for text in values.texts(self.numbers)]
        self.written = [values.written[number][:_LETTERS] for number in self.numbers.tolist()]
        self.rows = [np.c_[table[:, 0], np.searchsorted(self.numbers, table[:, 2])] for table in tables]
        self.naming = [side.naming[table[:, 1]] for side, table in zip(values.sides, tables, strict=True)]
        self.shape = values.sides[0].nodes, values.sides[1].nodes

    def by_node(self, bags: csr_array) -> tuple[csr_array, csr_array]:
        """(texts, tokens) bags as each graph's (nodes, tokens)."""
        left, right = (
            presence(counts(rows[:, 0], rows[:, 1], (size, len(self.numbers))) @ bags).sorted_indices()
            for rows, size in zip(self.rows, self.shape, strict=True)
        )
        return left, right


def record_spelling(texts: Texts) -> SparseView:
    """The trigrams of all that a node has."""
    return SparseView("record spelling", *texts.by_node(gram_bags([f" {text} " for text in texts.plain], 3)))


class NamesInRecords(Static):
    """Looks for the words of each name anywhere in the other record, as a maker or an artist may have a field."""

    def __init__(self, texts: Texts, labels: Sequence[Labels]) -> None:
        super().__init__()
        firsts = [first_rows(side.nodes) for side in labels]
        names = [side.texts[row] for side, rows in zip(labels, firsts, strict=True) for row in rows.tolist()]
        bags, _ = word_bags([text.split() for text in texts.plain + names])
        self.records = texts.by_node(bags[: len(texts.plain)])
        weighted = with_values(bags, rarity(sparse.vstack(self.records, format="csr"))[bags.indices])
        starts = len(texts.plain), len(texts.plain) + len(firsts[0])
        self.names = [
            counts(side.nodes[rows], start + np.arange(len(rows)), (size, bags.shape[0])) @ weighted
            for side, rows, start, size in zip(labels, firsts, starts, texts.shape, strict=True)
        ]

    def compare(self, pairs: Pairs) -> Described:
        found = shared((self.names[0], self.records[1]), pairs), shared((self.records[0], self.names[1]), pairs)
        totals = [names.sum(1)[nodes] for names, nodes in zip(self.names, pairs.sides, strict=True)]
        shares = (own / np.maximum(total, 1e-6) for own, total in zip(found, totals, strict=True))
        missing = (np.tanh(np.maximum(total - own, 0) / 2) for own, total in zip(found, totals, strict=True))
        return {
            **lesser_and_greater("less of a name in the record", "more of a name in the record", *shares),
            **lesser_and_greater("less of a name nowhere", "more of a name nowhere", *missing),
        }


class Codes(SparseView):
    """Model numbers, such as KX-TG6700B: by their 4-grams, and each as a part of the other record's text."""

    def __init__(self, texts: Texts) -> None:
        bags, found = word_bags([codes(text) for text in texts.written])
        super().__init__("codes", *texts.by_node(bags @ gram_bags(found, 4)))
        self.codes = strings(found)
        lengths = np.array([len(code) for code in found])
        lettered = np.array([not code.isdigit() for code in found], bool)
        self.weights = rarity(sparse.vstack(texts.by_node(bags), format="csr")) * np.minimum(lengths / 8, 1)
        self.weights *= np.where(lettered, 1, 0.5)
        self.tables, self.starts, self.records, self.in_names = [], [], [], []
        for rows, naming, size in zip(texts.rows, texts.naming, texts.shape, strict=True):
            row, code = bags[rows[:, 1]].tocoo().coords
            table = np.c_[rows[row, 0], code, naming[row]]
            table = table[np.lexsort([-self.weights[code], ~naming[row], table[:, 0]])]
            table = first_per_node(table[first_rows(table[:, 0] * len(found) + table[:, 1])], _CODES)
            self.tables.append(table)
            self.starts.append(np.searchsorted(table[:, 0], np.arange(size + 1)))
            self.records.append(_joined(rows, size, lambda text: texts.plain[text].replace(" ", "").replace(".", "")))
            named = table[table[:, 2] > 0]
            self.in_names.append(_largest(self.weights[named[:, 1]], named[:, 0], size))

    def compare(self, pairs: Pairs) -> dict[str, Floats]:
        features = super().compare(pairs)
        near = np.flatnonzero(features["codes"] > 0)
        whole, nearest, lost = [], [], []
        for side in (0, 1):
            own, other = pairs.sides[side][near], pairs.sides[1 - side][near]
            pair, row, _ = crossed((self.starts[side], np.arange(len(near) + 1)), (own, np.arange(len(near))))
            _, code, in_name = self.tables[side][row].T
            match, weight = best_substring(self.codes[code], self.records[1 - side][other[pair]]), self.weights[code]
            whole.append(_largest(weight * (match == 1), near[pair], len(pairs)))
            nearest.append(_largest(weight * np.maximum(2 * match - 1, 0), near[pair], len(pairs)))
            found = _largest(weight * (match == 1) * in_name, near[pair], len(pairs))
            lost.append(self.in_names[side][pairs.sides[side]] - found)
        return {
            **features,
            **lesser_and_greater("code found both ways", "code found", *whole),
            "code nearly found": np.maximum(*nearest),
            **lesser_and_greater("codes of both names missing", "code of a name missing", *lost),
        }


class Identifiers(Static):
    """Identifiers that both records have, and identity links to the same or to different items of a third source."""

    def __init__(self, values: Values) -> None:
        super().__init__()
        sources: dict[str, int] = {}
        tables = [values.of_kind(side, IDENTIFIER) for side in (0, 1)]
        links = []
        for side, rows in zip(values.sides, tables, strict=True):
            of_path = [sources.setdefault(path[1], len(sources)) if path[0] == SAME_AS else -1 for path in side.paths]
            source = np.array(of_path, np.int64)[rows[:, 1]]
            links.append(np.c_[rows[:, 0], source, rows[:, 2] * 2**20 + source][source >= 0])
        telling = np.array([len(value.text) >= _SHORTEST_IDENTIFIER for value in values.values], bool)
        shape = values.sides[0].nodes, values.sides[1].nodes
        own = _bags([distinct_rows(rows[telling[rows[:, 2]]][:, ::2]) for rows in tables], shape)
        self.identifiers = [with_values(bags, 1 / bags.sum(0)[bags.indices]) for bags in own]
        self.sources, self.items = (_bags([rows[:, [0, column]] for rows in links], shape) for column in (1, 2))

    def compare(self, pairs: Pairs) -> Described:
        same = shared(self.items, pairs)
        return {
            "same identifier": np.minimum(shared(self.identifiers, pairs), 1),
            "same identity link": np.minimum(same, 1),
            "identity links differ": np.clip(shared(self.sources, pairs) - same, 0, 1),
        }


def _bags(tables: list[Ints], shape: tuple[int, int]) -> list[csr_array]:
    """Each graph's (node, token) rows as a matrix."""
    tokens = np.unique(np.concatenate(tables)[:, 1])
    return [
        presence(counts(rows[:, 0], np.searchsorted(tokens, rows[:, 1]), (size, len(tokens))))
        for rows, size in zip(tables, shape, strict=True)
    ]


def _joined(rows: Ints, size: int, text_of: Callable[[int], str]) -> np.ndarray:
    """Each node's texts as one."""
    records = [""] * size
    for node, text in rows.tolist():
        if len(records[node]) < 2 * _LETTERS:
            records[node] += text_of(text) + "|"
    return strings(records)


def _largest(values: Floats, groups: Ints, count: int) -> Floats:
    largest = np.zeros(count, np.float32)
    np.maximum.at(largest, groups, values.astype(np.float32))
    return largest
