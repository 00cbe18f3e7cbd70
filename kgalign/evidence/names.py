"""Evidence from names. Each pair is judged on the two of its labels that are spelled most alike."""

import re
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from kgalign.compare.comparison import strings
from kgalign.compare.edits import edit_similarity
from kgalign.compare.names import Words, singular
from kgalign.compare.text import plain
from kgalign.evidence.source import Described, Static, lesser_and_greater
from kgalign.evidence.values import local_name
from kgalign.evidence.views import SparseView, shared
from kgalign.graph import Floats, Graph, Ints, Mask
from kgalign.numerics.matrices import counts, gram_bags, presence
from kgalign.numerics.pairs import Pairs, Shortlists, best_per_group, crossed
from kgalign.numerics.rows import first_rows, join, places_in_runs

_ALWAYS_COMPARED = 3
"""A node's first labels meet those of every candidate. The others meet only labels that the search finds for them."""
_LONGEST = 250
"""Letters. A longer label is a description, and its start will do."""
_UNALIKE = 0.05
"""Below this trigram cosine, two names have no word in common that is worth looking for."""
_GIVEN = re.compile(r"(first|given|fore|christian)[ _-]?names?|first|given|vorname|pr[eé]nom|nombre")
_FAMILY = re.compile(r"(last|family|sur)[ _-]?name|last|family|nachname|nom|apellidos?")


class Labels(NamedTuple):
    """A graph's `text.plain` names, sorted by node and then best first. An alias is not `preferred`."""

    nodes: Ints
    texts: list[str]
    languages: list[str]
    preferred: Mask

    @classmethod
    def of(cls, graph: Graph, *, from_parts: bool) -> "Labels":
        """The stated names and, `from_parts`, a person's given name with the family name."""
        nodes, predicates, names = graph.names.T
        preferred = predicates == predicates[np.searchsorted(nodes, nodes)]
        literals = [graph.literals[name] for name in names.tolist()]
        rows = [
            (node, plain(literal.text[:_LONGEST]), literal.language.partition("-")[0], first)
            for node, literal, first in zip(nodes.tolist(), literals, preferred.tolist(), strict=True)
        ]
        if from_parts:
            rows += [(node, plain(name), "", True) for node, name in _full_names(graph)]
        rows = sorted((row for row in dict.fromkeys(rows) if row[1]), key=lambda row: row[0])
        owners, flags = np.array([row[0] for row in rows], np.int64), np.array([row[3] for row in rows], bool)
        return cls(owners, [row[1] for row in rows], [row[2] for row in rows], flags)


class Names(Static):
    def __init__(self, labels: tuple[Labels, Labels], shape: tuple[int, int]) -> None:
        super().__init__()
        distinct, numbers = np.unique(strings(labels[0].texts + labels[1].texts), return_inverse=True)
        texts = np.split(numbers, [len(labels[0].texts)])
        self.texts, self.words = distinct, Words(distinct.tolist())
        self.sorted_texts = strings([" ".join(sorted(text.split())) for text in distinct])
        self.equality = _Equality(labels, texts, shape)

        # From here on, a label is a node's text, in however many languages it has that.
        kept = [first_rows(side.nodes * len(distinct) + own) for side, own in zip(labels, texts, strict=True)]
        self.owners = [side.nodes[rows] for side, rows in zip(labels, kept, strict=True)]
        self.label_texts = [own[rows] for own, rows in zip(texts, kept, strict=True)]
        self.namesakes = [np.log(np.bincount(own)[own], dtype=np.float32) for own in self.label_texts]
        grams = gram_bags([f" {text} " for text in distinct], 3)
        self.spelling = SparseView("spelling", *(grams[own] for own in self.label_texts))
        self.first = [np.flatnonzero(places_in_runs(owners) < _ALWAYS_COMPARED) for owners in self.owners]
        self.starts = [
            np.searchsorted(owners[first], np.arange(size + 1))
            for owners, first, size in zip(self.owners, self.first, shape, strict=True)
        ]

    def propose(self) -> Shortlists:
        return self.spelling.shortlists._replace(owners=(self.owners[0], self.owners[1]))

    def compare(self, pairs: Pairs) -> Described:
        named, labels, spelling = self._best_labels(pairs)
        left, right = (texts[own] for texts, own in zip(self.label_texts, labels.T, strict=True))
        namesakes = (counts[own] for counts, own in zip(self.namesakes, labels.T, strict=True))
        of_named = {"spelling": spelling, "spelling known": np.ones_like(spelling)} | lesser_and_greater(
            "fewer namesakes", "more namesakes", *namesakes
        )
        alike = spelling > _UNALIKE
        features = self.equality.compare(pairs)
        for rows, found in ((named, of_named), (named[alike], self._word_by_word(left[alike], right[alike]))):
            for name, values in found.items():
                features[name] = np.zeros(len(pairs), np.float32)
                features[name][rows] = values
        for name in ("fewer words missing", "more words missing"):
            features[name][named[~alike]] = 1
        return features

    def _best_labels(self, pairs: Pairs) -> tuple[Ints, Ints, Floats]:
        """The pairs with a name at both ends, their (n, 2) most alike labels, and the trigram cosine of these."""
        _, left, right = crossed(self.starts, pairs.sides)
        searched = self._searched[pairs.find(self._owners(self._searched)) >= 0]
        firsts = np.stack([self.first[0][left], self.first[1][right]], 1)
        labels = Pairs.union([firsts, searched], (len(self.owners[0]), len(self.owners[1])))
        cosines, pair = self.spelling.similarity(labels), pairs.find(self._owners(labels.table)).astype(np.int64)
        best = best_per_group(pair, cosines, 1)
        return pair[best], labels.table[best], cosines[best]

    @cached_property
    def _searched(self) -> Ints:
        """The pairs of labels that the search found, less those that are always compared."""
        found = self.spelling.shortlists.table()
        later: Ints = found[~(np.isin(found[:, 0], self.first[0]) & np.isin(found[:, 1], self.first[1]))]
        return later

    def _owners(self, labels: Ints) -> Ints:
        return np.stack([self.owners[0][labels[:, 0]], self.owners[1][labels[:, 1]]], 1)

    def _word_by_word(self, left: Ints, right: Ints) -> dict[str, Floats]:
        sides = self.words.coverage(left, right)
        found = sides[0].found + sides[1].found
        shares = [side.found / (side.found + side.missing) for side in sides]
        as_written, reordered = (
            edit_similarity(texts[left], texts[right]) for texts in (self.texts, self.sorted_texts)
        )
        return {
            "name words": found / (found + sides[0].missing + sides[1].missing),
            "name edits": np.maximum(as_written, reordered),
            "one word swapped": ((sides[0].lost == 1) & (sides[1].lost == 1)) * np.tanh(found),
            "words found": np.log1p(np.minimum(sides[0].found, sides[1].found)),
            **lesser_and_greater("smaller share of words", "larger share of words", *shares),
            **lesser_and_greater(
                "fewer words missing", "more words missing", *(np.tanh(side.missing) for side in sides)
            ),
            **lesser_and_greater("numerals differ", "numeral missing", *(np.sign(side.numerals) for side in sides)),
        }


class _Equality:
    """Counts the labels that two nodes have in common, in every language."""

    def __init__(self, labels: tuple[Labels, Labels], texts: list[Ints], shape: tuple[int, int]) -> None:
        tags, numbers = np.unique(strings(["", *labels[0].languages, *labels[1].languages]), return_inverse=True)
        languages = np.split(numbers[1:], [len(labels[0].texts)])
        tagged = [side > 0 for side in languages]

        def bags(columns: list[Ints], kept: list[Mask]) -> list[csr_array]:
            distinct = np.unique(np.concatenate(columns))
            return [
                presence(counts(side.nodes[rows], np.searchsorted(distinct, own[rows]), (size, len(distinct))))
                for side, own, rows, size in zip(labels, columns, kept, shape, strict=True)
            ]

        stems = np.unique(strings([singular(text) for side in labels for text in side.texts]), return_inverse=True)[1]
        self.any = bags(np.split(stems, [len(texts[0])]), [np.ones(len(side), bool) for side in texts])
        self.preferred = bags(texts, [side.preferred for side in labels])
        self.languages = bags(languages, tagged)
        self.in_language = bags([own * len(tags) + tag for own, tag in zip(texts, languages, strict=True)], tagged)

    def compare(self, pairs: Pairs) -> dict[str, Floats]:
        agreeing = shared(self.in_language, pairs)
        return {
            "same name": np.minimum(shared(self.any, pairs), 1),
            "same preferred name": np.minimum(shared(self.preferred, pairs), 1),
            "languages agreeing": np.log1p(agreeing),
            "languages differing": np.log1p(np.maximum(shared(self.languages, pairs) - agreeing, 0)),
        }


def _full_names(graph: Graph) -> list[tuple[int, str]]:
    def rows_of(pattern: re.Pattern[str]) -> Ints:
        wanted = [place for place, iri in enumerate(graph.predicates) if pattern.fullmatch(local_name(iri).lower())]
        rows: Ints = graph.attributes[np.isin(graph.attributes[:, 1], wanted)]
        return rows

    given, family = rows_of(_GIVEN), rows_of(_FAMILY)
    if not (len(given) and len(family)):
        return []
    both = join(given[:, 0], family[:, 0])
    parts = [[row, other] for row, other in zip(given[both[0]].tolist(), family[both[1]].tolist(), strict=True)]
    for own, other in ((given, family), (family, given)):
        parts += [[row] for row in own[~np.isin(own[:, 0], other[:, 0])].tolist()]
    return [(rows[0][0], " ".join(graph.literals[row[2]].text for row in rows)) for rows in parts]
