"""Finding the stated names, however many hops away, and putting each node's best first."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kgalign.graph import Ints, Literal, Mask
from kgalign.numerics.rows import distinct_rows, first_rows, join
from kgalign_adapters.read import vocabulary
from kgalign_adapters.read.choices import Role
from kgalign_adapters.read.meaning.roles import Roles
from kgalign_adapters.read.rdf.statements import Statements

_NEUTRAL_LANGUAGES = ("en", "mul", "")


class Names(NamedTuple):
    """`rows` is (n, 3) node, predicate, literal, best first. `used` marks the triples that they came from.

    `carriers` are the nodes that only stand for a name.
    """

    rows: Ints
    used: Mask
    carriers: Ints


def find_names(statements: Statements, roles: Roles, alive: Mask, languages: Sequence[str]) -> Names:
    """The names among the `alive` triples."""
    triples = statements.triples
    subjects, predicates, objects = triples.T
    has_text = statements.is_literal(np.arange(statements.term_count))
    low = bisect_left(statements.literals, Literal("!"))  # blank texts sort first
    has_text[statements.first_literal :][:low] = [bool(value.text.strip()) for value in statements.literals[:low]]
    naming = roles.rows(Role.NAME, Role.ALIAS) & alive

    # A private `title` may well point at an entity, so only these hops are known to lead to a name.
    xl = [p for p in roles.of if "/skos-xl#" in statements.iris[p] and roles.of[p] in (Role.NAME, Role.ALIAS)]
    hops = statements.mask(xl, roles.called(vocabulary.CRM_NAMED_BY))[predicates] & alive
    to_text = statements.mask(statements.find(vocabulary.NAME_TEXTS), roles.called(vocabulary.CRM_NAME_TEXT))
    says_more = statements.mask(subjects[~to_text[predicates] & ~roles.rows(Role.TYPE)])
    is_used = statements.mask(objects[~naming])
    hops |= naming & statements.is_blank(objects) | roles.rows(Role.ALIAS) & alive & ~(says_more | is_used)[objects]
    hops &= ~identifiers(statements)[objects]
    texts = to_text[predicates] & has_text[objects] & statements.mask(objects[hops])[subjects] & alive
    hops &= statements.mask(subjects[texts])[objects]
    hop, text = join(objects[hops], subjects[texts])

    direct = naming & has_text[objects] & ~texts
    rows = np.concatenate([triples[direct], np.column_stack([triples[hops][hop, :2], objects[texts][text]])])
    rows[:, 0] = represented(statements)[rows[:, 0]]
    return Names(_best_first(statements, roles, rows, languages), direct | hops | texts, objects[hops])


def represented(statements: Statements) -> Ints:
    """(terms,) the entity that each record stands for. Any other term stands for itself."""
    entity = np.arange(statements.term_count)
    records = statements.having(vocabulary.STANDS_FOR)
    records = records[~statements.is_literal(records[:, 2])]
    entity[records[:, 0]] = records[:, 2]
    return entity


def identifiers(statements: Statements) -> Mask:
    """(terms,) CIDOC-CRM's inventory numbers and the like, which hang on the same predicate as names."""
    typed = statements.having(vocabulary.TYPES)
    classes = np.unique(typed[:, 2]).tolist()
    wanted = [c for c in classes if vocabulary.CRM_IDENTIFIER.fullmatch(vocabulary.local_name(statements.text(c)))]
    return statements.mask(typed[np.isin(typed[:, 2], wanted), 0])


def _best_first(statements: Statements, roles: Roles, rows: Ints, preferred: Sequence[str]) -> Ints:
    """Sort by node, names before aliases, language and predicate. A node keeps each text once."""
    nodes, predicates, values = rows.T
    distinct, which = np.unique(values, return_inverse=True)
    literals = [statements.literals[value] for value in (distinct - statements.first_literal).tolist()]
    numbers: dict[str, int] = {}
    language = np.array([numbers.setdefault(value.language, len(numbers)) for value in literals], np.int64)[which]
    texts: dict[str, int] = {}
    text = np.array([texts.setdefault(value.text, len(texts)) for value in literals], np.int64)[which]

    is_alias = roles.terms(Role.ALIAS)[predicates]
    named = distinct_rows(np.column_stack([nodes, language])[~is_alias])[:, 1]
    language_rank = _rank_languages(list(numbers), np.bincount(named, minlength=len(numbers)), preferred)
    order = np.lexsort((predicates, values, roles.rank[predicates], language_rank[language], is_alias, nodes))
    return rows[order[first_rows((nodes * len(texts) + text)[order])]]


def _rank_languages(tags: Sequence[str], nodes_named: Ints, preferred: Sequence[str]) -> Ints:
    """The user's languages, then the most used. English and untagged names count double, as most graphs have them."""
    wanted = [tag.lower() for tag in preferred]

    def key(number: int) -> tuple[int, int, str]:
        tag = tags[number]
        places = (place for place, want in enumerate(wanted) if want in (tag, tag.partition("-")[0]))
        weight = 2 if tag in _NEUTRAL_LANGUAGES else 1
        return next(places, len(wanted)), -nodes_named[number] * weight, tag

    return np.argsort(np.array(sorted(range(len(tags)), key=key), np.int64))
