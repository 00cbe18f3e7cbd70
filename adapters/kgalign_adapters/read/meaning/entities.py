"""Which nodes are entities, and why the others are not."""

from collections.abc import Sequence

import numpy as np

from kgalign.errors import InputError
from kgalign.graph import Ints, Mask
from kgalign_adapters.iris import expand, shorten
from kgalign_adapters.read import vocabulary
from kgalign_adapters.read.meaning.names import identifiers
from kgalign_adapters.read.rdf.statements import Statements

CLASSES = "classes"
BLANK_NODES = "blank nodes"


def non_entities(statements: Statements, types: Ints, name_carriers: Ints) -> dict[str, Mask]:
    """Masks over the terms, by what the nodes are instead. `types` is (n, 2) node, class."""
    find, mask = statements.find, statements.mask

    def instances(classes: Sequence[str]) -> Ints:
        return types[mask(find(classes))[types[:, 1]], 0]

    def subjects(predicates: Sequence[str]) -> Ints:
        return statements.having(predicates)[:, 0]

    def objects(predicates: Sequence[str]) -> Ints:
        return statements.having(predicates)[:, 2]

    suspects = [(term, iri) for term, iri in enumerate(statements.iris) if "wiki" in iri or "/statement/" in iri]
    return {
        BLANK_NODES: statements.is_blank(np.arange(statements.term_count)),
        "statements": mask(
            instances(vocabulary.STATEMENT_TYPES),
            subjects(vocabulary.FROM_STATEMENTS),
            [term for term, iri in suspects if vocabulary.WIKIBASE_STATEMENT.match(iri)],
        ),
        CLASSES: mask(
            types[:, 1],
            instances(vocabulary.METACLASSES),
            subjects(vocabulary.BETWEEN_CLASSES),
            objects(vocabulary.BETWEEN_CLASSES + vocabulary.TO_CLASSES),
        ),
        "properties": mask(
            statements.triples[:, 1],
            instances(vocabulary.PROPERTY_TYPES),
            subjects(vocabulary.BETWEEN_PROPERTIES + vocabulary.TO_CLASSES),
            objects(vocabulary.BETWEEN_PROPERTIES),
        ),
        "list cells": mask(subjects(vocabulary.FROM_LISTS), find(vocabulary.NIL)),
        "ontology and dataset headers": mask(instances(vocabulary.HEADER_TYPES), objects(vocabulary.TO_HEADERS)),
        "names and identifiers of other nodes": mask(name_carriers, instances(vocabulary.NAME_TYPES))
        | identifiers(statements),
        "records about entities": mask(subjects(vocabulary.STANDS_FOR)),
    }


def about_wiki_pages(statements: Statements) -> Mask:
    """(triples,) those about Wikidata's sitelinks and DBpedia's source pages, which only repeat their entities.

    The address alone does not tell: some graphs use Wikipedia's addresses for the entities themselves.
    """
    pages = statements.mask(
        statements.having(vocabulary.FROM_PAGES)[:, 0], statements.having(vocabulary.TO_PAGES)[:, 2]
    )
    is_page = statements.mask(
        [p for p in np.flatnonzero(pages).tolist() if vocabulary.WIKI_PAGE.match(statements.text(p))]
    )
    return is_page[statements.triples[:, 0]] | is_page[statements.triples[:, 2]]


def to_outside_values(statements: Statements) -> Mask:
    """(triples,) those whose object is an IRI that only serves as a value, and that the graph says nothing about.

    These are media files and map shapes on Commons, Wikibase's normalised identifiers, and any other address outside
    Wikidata that one of its properties gives for one of its items or statements.
    """
    subjects, predicates, objects = statements.triples.T
    suspects = [(term, iri) for term, iri in enumerate(statements.iris) if "wiki" in iri or "-normalized/" in iri]
    files = statements.mask([term for term, iri in suspects if vocabulary.COMMONS_FILE.match(iri)])
    normalised = statements.mask([term for term, iri in suspects if vocabulary.WIKIBASE_NORMALISED.match(iri)])
    own = statements.mask([term for term, iri in suspects if iri.startswith(vocabulary.WIKIDATA)])
    leaves_wikidata = own[subjects] & own[predicates] & ~own[objects]
    is_bare_iri = (objects < len(statements.iris)) & ~statements.mask(subjects)[objects]
    is_value: Mask = (files[objects] | normalised[predicates] | leaves_wikidata) & is_bare_iri
    return is_value


def instances_of(statements: Statements, types: Ints, classes: Mask, wanted: Sequence[str], source: str) -> Mask:
    """(terms,) the instances of the `wanted` classes and of their subclasses."""
    subclass = statements.having(vocabulary.SUBCLASS)
    chosen = statements.mask()
    for name in wanted:
        iris = vocabulary.spellings(expand(name))
        family = statements.mask(statements.find(iris))
        while (below := family[subclass[:, 2]] & ~family[subclass[:, 0]]).any():
            family[subclass[below, 0]] = True
        found = statements.mask(types[family[types[:, 1]], 0])
        if (
            iris[0] in vocabulary.METACLASSES
        ):  # a class need not be declared, but those of RDF and OWL are not the graph's
            found = classes.copy()
            found[
                [c for c in np.flatnonzero(classes).tolist() if statements.text(c).startswith(vocabulary.BUILT_IN)]
            ] = False
        if not found.any():
            used, counts = np.unique(types[:, 1], return_counts=True)
            common = ", ".join(shorten(statements.text(c)) for c in used[np.argsort(-counts, kind="stable")[:5]])
            hint = f"Its most used types are {common}." if common else "It states no types."
            raise InputError(f"{source} has nothing of the type {name}. {hint}")
        chosen |= found
    return chosen
