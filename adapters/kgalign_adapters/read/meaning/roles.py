"""The role of each predicate: the user's choice, else its vocabulary's meaning, else a guess from words and values."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice

import numpy as np

from kgalign.errors import InputError
from kgalign.graph import Ints, Mask
from kgalign.numerics.rows import distinct_rows
from kgalign_adapters.iris import expand
from kgalign_adapters.read import vocabulary
from kgalign_adapters.read.choices import Role
from kgalign_adapters.read.rdf.statements import Statements

KNOWN = {
    **dict.fromkeys(vocabulary.NAMES, Role.NAME),
    **dict.fromkeys(vocabulary.ALIASES, Role.ALIAS),
    **dict.fromkeys(vocabulary.IMAGES, Role.IMAGE),
    **dict.fromkeys(vocabulary.TYPES, Role.TYPE),
    **dict.fromkeys(vocabulary.SAME_AS, Role.SAME_AS),
    **dict.fromkeys(vocabulary.DIFFERENT_FROM, Role.DIFFERENT_FROM),
    **dict.fromkeys(vocabulary.PAGES + vocabulary.NOT_NAMES, Role.ATTRIBUTE),
}
_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Za-z][a-z]*\d*")
_FILLER = r"([a-z]\d+ )?(has )?"  # as in P102_has_title
_NOUN = r"(name|label|title)s?( (en|de|fr|es|it|nl|pt|ru|ja|zh))?"
_NAME = re.compile(rf"{_FILLER}((pref|preferred|full|display|common|main|primary|canonical) ?)?{_NOUN}")
_ALIAS = re.compile(
    rf"{_FILLER}((alt|alternate|alternative|other|variant|official|formal|legal|short|long|native|local|original|former"
    rf"|birth|nick|english|scientific|conventional long) ?({_NOUN}|spellings?)"
    r"|alias(es)?|((exact|related) )?synonyms?|acronym)"
)
_SAMPLE = 50
"""Values of a predicate: enough to tell what most are like."""
_MOSTLY = 0.8
"""The share of them that decides, which leaves room for stray values."""


@dataclass(frozen=True, eq=False)
class Roles:
    """The roles of a graph's predicates.

    Attributes:
        of: The role of each predicate's number.
        chosen: The predicates whose role the user gave.
        unused: The predicates that the user gave a role and the graph does not use.
        rank: (terms,) lower for the better of two predicates with one role.
    """

    statements: Statements
    of: Mapping[int, Role]
    chosen: frozenset[int]
    unused: list[str]
    rank: Ints

    def terms(self, *roles: Role) -> Mask:
        """(terms,) the predicates with one of `roles`."""
        return self.statements.mask([predicate for predicate, role in self.of.items() if role in roles])

    def rows(self, *roles: Role) -> Mask:
        """(triples,) those whose predicate has one of `roles`."""
        return self.terms(*roles)[self.statements.triples[:, 1]]

    def called(self, local_name: re.Pattern[str]) -> list[int]:
        """The predicates with such a local name, but for those whose role the user gave."""
        iris = self.statements.iris
        return [p for p in self.of if p not in self.chosen and local_name.fullmatch(vocabulary.local_name(iris[p]))]


def assign_roles(statements: Statements, given: Mapping[str, Role]) -> Roles:
    chosen = {iri: Role(role) for name, role in given.items() for iri in vocabulary.spellings(expand(name))}
    stated = chosen | {iri: role for iri, role in KNOWN.items() if iri not in chosen}
    triples = distinct_rows(statements.triples[:, [1, 0, 2]])[:, [1, 0, 2]]
    starts = np.flatnonzero(np.diff(triples[:, 1], prepend=-1))
    uses = dict(zip(triples[starts, 1].tolist(), np.split(triples, starts[1:]), strict=False))
    roles = {p: stated.get(statements.iris[p]) or _guess(statements, p, rows) for p, rows in uses.items()}
    if misplaced := [statements.iris[p] for p, role in roles.items() if role is Role.COORDINATES]:
        raise InputError(f"Only a table's columns can be read as coordinates, and {misplaced[0]} is a predicate.")

    names = [rows for p, rows in uses.items() if roles[p] == Role.NAME]
    if names:
        all_names = np.concatenate(names)
        for p, rows in uses.items():
            if (
                statements.iris[p] not in stated
                and roles[p] == Role.RELATION
                and _translates(statements, rows, all_names)
            ):
                roles[p] = Role.ALIAS

    rank = np.full(statements.term_count, len(stated))
    rank[statements.find(stated)] = np.arange(len(statements.find(stated)))
    unused = [name for name in given if not roles.keys() & statements.find(vocabulary.spellings(expand(name)))]
    return Roles(statements, roles, frozenset(statements.find(chosen)), unused, rank)


def role_of_words(words: str) -> Role | None:
    """The role that a predicate's lower-case words give it, if they speak of a name."""
    return Role.NAME if _NAME.fullmatch(words) else Role.ALIAS if _ALIAS.fullmatch(words) else None


def _guess(statements: Statements, predicate: int, rows: Ints) -> Role:
    local_name = vocabulary.local_name(statements.iris[predicate])
    words = _words(statements.iris[predicate])
    if _names_its_class(statements, words, rows):
        return Role.NAME
    if role := role_of_words(words):
        return role
    is_location = statements.iris[predicate] in vocabulary.IMAGE_LOCATIONS
    if vocabulary.CRM_IMAGE.fullmatch(local_name) or (not is_location and _mostly_image_files(statements, rows)):
        return Role.IMAGE
    return Role.RELATION


def _mostly_image_files(statements: Statements, rows: Ints) -> bool:
    sample = rows[:: len(rows) // _SAMPLE + 1, 2].tolist()
    others = (term for term in sample if not vocabulary.IMAGE_FILE.search(statements.text(term)))
    return next(islice(others, len(sample) - math.ceil(_MOSTLY * len(sample)), None), None) is None


def _words(iri: str) -> str:
    return " ".join(_WORD.findall(vocabulary.local_name(iri))).lower()


def _names_its_class(statements: Statements, words: str, rows: Ints) -> bool:
    """Whether a predicate is like `productName` on products, and not like `makerName` on them."""
    qualifier, _, noun = words.rpartition(" ")
    if not qualifier or noun not in ("name", "label", "title"):
        return False
    starts = np.searchsorted(statements.triples[:, 0], [rows[0, 0], rows[0, 0] + 1])
    about_first = statements.triples[slice(*starts)]
    classes = about_first[np.isin(about_first[:, 1], statements.find(vocabulary.TYPES)), 2]
    return any(_words(statements.text(term)) == qualifier for term in classes.tolist())


def _translates(statements: Statements, rows: Ints, names: Ints) -> bool:
    """Whether `rows` give their subjects one text in each of several languages, and that is often their name."""
    subjects = rows[np.diff(rows[:, 0], prepend=-1) > 0, 0]
    if len(rows) < 2 * len(subjects) or not statements.is_literal(rows[:, 2]).all():
        return False
    sample = subjects[:: len(subjects) // _SAMPLE + 1]
    values = [
        (subject, statements.literals[value - statements.first_literal])
        for subject, _, value in rows[np.isin(rows[:, 0], sample)].tolist()
    ]
    if len({(subject, value.language) for subject, value in values}) < _MOSTLY * len(values):
        return False
    known = {(subject, statements.text(name)) for subject, _, name in names[np.isin(names[:, 0], sample)].tolist()}
    return 2 * len({subject for subject, value in values if (subject, value.text) in known}) >= len(sample)
