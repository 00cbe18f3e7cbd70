"""Finding each entity's image links, however many hops away."""

from typing import NamedTuple

import numpy as np

from kgalign.graph import Ints, Mask
from kgalign.numerics.rows import first_rows, join, places_in_runs
from kgalign_adapters.read import vocabulary
from kgalign_adapters.read.choices import Role
from kgalign_adapters.read.limits import MAX_IMAGES_PER_ENTITY
from kgalign_adapters.read.meaning.names import represented
from kgalign_adapters.read.meaning.roles import Roles
from kgalign_adapters.read.rdf.statements import Statements

_MAX_HOPS = 3
"""Enough for Linked Art's path from a representation to its file, the longest known."""


class Pictures(NamedTuple):
    """`rows` is (n, 3) node, predicate, the term that holds the link, best first.

    `used` marks the triples that link to an image or describe one. `surplus` counts the links beyond an entity's limit.
    """

    rows: Ints
    used: Mask
    surplus: int


def find_pictures(statements: Statements, roles: Roles, alive: Mask) -> Pictures:
    """The image links among the `alive` triples."""
    triples = statements.triples
    subjects, predicates, objects = triples.T
    locations = _locations(statements)

    forward = roles.rows(Role.IMAGE) & alive
    forward[forward] = [
        term < statements.first_literal or bool(statements.text(term).strip()) for term in objects[forward].tolist()
    ]
    forward &= ~_entities_among(statements, roles, objects[forward], locations)[objects]
    backward = statements.mask(statements.find(vocabulary.DEPICTS), roles.called(vocabulary.CRM_DEPICTS))
    backward = backward[predicates] & alive & ~statements.mask(list(roles.chosen))[predicates]
    backward &= ~statements.is_literal(objects)
    # A painting depicts its subject too, but is an entity: it has no file.
    is_file = [bool(vocabulary.IMAGE_FILE.search(statements.text(term))) for term in subjects[backward].tolist()]
    backward[backward] = np.array(is_file, bool) | np.isin(subjects[backward], locations[:, 0])

    rows = np.concatenate([triples[forward], triples[backward, ::-1]])
    rows[:, 0] = represented(statements)[rows[:, 0]]
    is_image = statements.mask(rows[rows[:, 0] != rows[:, 2], 2])
    for _ in range(_MAX_HOPS):
        row, location = join(rows[:, 2], locations[:, 0])
        rows[row, 2] = locations[location, 2]
        is_image[locations[location, 2]] = True
    rows = rows[~is_image[rows[:, 0]] & ~statements.is_blank(rows[:, 2])]

    rows = rows[np.lexsort((rows[:, 2], rows[:, 1], roles.rank[rows[:, 1]], rows[:, 0]))]
    rows = rows[first_rows(rows[:, 0] * statements.term_count + rows[:, 2])]
    kept = places_in_runs(rows[:, 0]) < MAX_IMAGES_PER_ENTITY
    describes = is_image[subjects] | is_image[objects] & ~statements.is_literal(objects)
    return Pictures(rows[kept], forward | backward | describes & alive, int((~kept).sum()))


def _locations(statements: Statements) -> Ints:
    """For each node that has one, the best triple that leads towards an image file."""
    rows = np.concatenate([statements.having([predicate]) for predicate in vocabulary.IMAGE_LOCATIONS])
    # An image that is a file already may have a page as its URL.
    rows = rows[first_rows(rows[:, 0])]
    pages = np.isin(rows[:, 1], statements.find(vocabulary.PAGES))
    pages[pages] = [bool(vocabulary.IMAGE_FILE.search(statements.text(term))) for term in rows[pages, 0].tolist()]
    return rows[~pages]


def _entities_among(statements: Statements, roles: Roles, targets: Ints, locations: Ints) -> Mask:
    """(terms,) the supposed images that are no file and that the graph treats as it does its entities."""
    subjects, _, objects = statements.triples.T
    typed = statements.having(vocabulary.TYPES)
    declared = statements.mask(typed[np.isin(typed[:, 2], statements.find(vocabulary.IMAGE_TYPES)), 0], locations[:, 0])
    is_target = statements.mask(targets[~statements.is_literal(targets)])
    relations = np.bincount(objects[roles.rows(Role.RELATION) & ~is_target[subjects]], minlength=len(is_target))
    suspects = np.flatnonzero(is_target & (relations + statements.mask(subjects) > 1) & ~declared).tolist()
    return statements.mask([term for term in suspects if not vocabulary.IMAGE_FILE.search(statements.text(term))])
