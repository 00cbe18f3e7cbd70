"""Records without IRIs, as in much schema.org data."""

from collections.abc import Sequence

import numpy as np

from kgalign.graph import Ints
from kgalign.numerics.rows import distinct_rows, first_rows
from kgalign_adapters.iris import expand, record_iri, shorten
from kgalign_adapters.read import vocabulary
from kgalign_adapters.read.rdf.statements import Statements, Term, canonical


def identify(statements: Statements, predicates: Sequence[str], base: str) -> tuple[Statements, list[str]]:
    """Give an IRI to each blank node with a value of one of `predicates`, and say what happened.

    A web address or URN is the IRI itself; any other value is put after `base`. A value that several nodes have
    identifies none of them, since merging them could join different things.
    """
    rows = np.concatenate([statements.having(vocabulary.spellings(expand(name))) for name in predicates])
    rows = rows[statements.is_blank(rows[:, 0])]
    owners: dict[str, list[int]] = {}
    for node, _, value in rows[first_rows(rows[:, 0])].tolist():
        if text := statements.text(value).strip():
            owners.setdefault(record_iri(text, base), []).append(node)
    terms: list[Term] = [*statements.iris, *(f"_:{n}" for n in range(statements.blank_count)), *statements.literals]
    for iri, nodes in owners.items():
        if len(nodes) == 1:
            terms[nodes[0]] = iri
    shared = sum(len(nodes) for nodes in owners.values() if len(nodes) > 1)
    by = " or ".join(predicates)
    notes = [f"{sum(len(nodes) == 1 for nodes in owners.values()):,} blank nodes were identified by {by}."]
    if shared:
        notes.append(f"{shared:,} blank nodes share their {by} with another, so they stay blank and cannot be linked.")
    return canonical(terms, statements.triples), notes


def advice_on_records(statements: Statements, named: Ints) -> str:
    """What to tell the user of the `named` blank nodes that nothing refers to; empty if there are none."""
    subjects, _, objects = statements.triples.T
    is_record = statements.mask(named[statements.is_blank(named)]) & ~statements.mask(objects)
    if not is_record.any():
        return ""
    rows = statements.triples[is_record[subjects] & ~statements.is_blank(objects)]
    uses = np.bincount(rows[:, 1])
    values = np.bincount(distinct_rows(rows[:, 1:])[:, 0])
    unique = np.flatnonzero((uses == values) & (uses == is_record.sum())).tolist()
    keys = [shorten(statements.iris[key]) for key in unique if statements.iris[key] not in vocabulary.TYPES]
    hint = f" These have a different value in every record: {', '.join(keys[:8])}." if keys else ""
    return (
        f"{is_record.sum():,} named records have no IRI, so they cannot be linked. "
        f"--identify-by PREDICATE gives them one.{hint}"
    )
