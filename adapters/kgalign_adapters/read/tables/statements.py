"""A table as triples: a row is an entity, and a column a predicate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from itertools import repeat

import numpy as np
import pandas as pd

from kgalign.errors import InputError
from kgalign.graph import Ints
from kgalign_adapters.iris import PREFIXES, expand, record_iri
from kgalign_adapters.read.choices import Choices, Role
from kgalign_adapters.read.rdf.collector import Collector
from kgalign_adapters.read.rdf.literals import new_literal
from kgalign_adapters.read.rdf.statements import Term
from kgalign_adapters.read.tables import headings, identity, values
from kgalign_adapters.read.tables.cells import stored_form
from kgalign_adapters.read.tables.columns import axes, column_roles
from kgalign_adapters.read.tables.layout import Table
from kgalign_adapters.read.tables.values import Texts

_SEPARATORS = {
    Role.ALIAS: r"\s*[|;]\s*",
    **dict.fromkeys((Role.IMAGE, Role.TYPE, Role.SAME_AS, Role.DIFFERENT_FROM, Role.RELATION), r"\s*\|\s*"),
    Role.ATTRIBUTE: r"(?<=\S)\|(?=\S)",
}
"""What parts several values in one cell."""


@dataclass(frozen=True, eq=False)
class TableReading:
    """What was made of a table.

    Attributes:
        rows: The user's own rows, with their IRIs as the index.
        base: What the rows' ids follow.
        columns: What each column was read as.
        roles: The role of each predicate that a column gave.
        unused: The user's roles that name no column.
    """

    rows: pd.DataFrame
    base: str
    columns: dict[str, str]
    roles: Mapping[str, Role]
    unused: dict[str, Role]
    notes: list[str]


def add_table(
    table: Table, collector: Collector, choices: Choices, *, name: str, base: str | None, verbatim: bool = False
) -> TableReading:
    """Give `collector` the table's triples. `name` is what messages call it.

    With `verbatim`, no column is ignored, and numbers and dates keep their spelling.
    """
    if table.rows.empty:
        raise InputError(f"{name} is empty: it holds no rows{' below its header' if len(table.rows.columns) else ''}.")
    columns = dict(table.texts.items())
    key = identity.id_column(columns, choices.identify_by, name)
    roles = column_roles(columns, key, choices.roles)
    if base is None:
        names = [heading for heading in columns if roles.of[heading] is Role.NAME]
        lasting = [key, *names] if key is not None and names else list(columns)
        base = identity.made_up_base(_stem(name), (columns[heading] for heading in lasting))
    iris, id_notes = identity.identify(columns, key, base)

    read = {heading: role for heading, role in roles.of.items() if role is not Role.IGNORE}
    degrees = axes(columns, read, name)
    if verbatim:
        read |= {heading: Role.ATTRIBUTE for heading in columns if heading not in read}
    predicates = _predicates(read, degrees)
    has_values = {heading for heading in read if read[heading] in (Role.ATTRIBUTE, Role.COORDINATES)}
    mark = values.decimal_mark({heading: columns[heading] for heading in has_values})
    notes = [*table.notes, *id_notes, *roles.notes]
    subjects, distinct_iris = pd.factorize(iris, sort=True)
    terms: list[Term] = distinct_iris.tolist()
    triples = [np.empty((0, 3), np.int64)]
    for heading, role in read.items():
        rows, codes, texts = _cells(columns[heading], role)
        if heading in has_values and not verbatim:
            if heading in degrees:  # which never reach a thousand
                texts = texts.str.replace(",", ".", regex=False)
            texts, remarks = values.respelled(heading, texts, "." if role is Role.COORDINATES else mark)
            notes += remarks
        kept = (texts != "").to_numpy()
        rows, codes = rows[kept[codes]], (np.cumsum(kept) - 1)[codes[kept[codes]]]
        predicate = len(terms)
        terms += [predicates[heading], *_objects(texts[kept], role, iris, base)]
        triples.append(np.column_stack([subjects[rows], np.full(len(rows), predicate), predicate + 1 + codes]))
    collector.add_numbered(terms, np.concatenate(triples))

    shown = {
        heading: "id" if heading == key and role is Role.IGNORE else str(role) for heading, role in roles.of.items()
    }
    plain = {predicates[each]: Role.ATTRIBUTE if role is Role.COORDINATES else role for each, role in read.items()}
    return TableReading(stored_form(table.rows).set_axis(pd.Index(iris.array)), base, shown, plain, roles.unused, notes)


def stored_rows(tables: Sequence[TableReading]) -> bytes:
    """The user's rows as one Parquet file."""
    stored_form(pd.concat([table.rows for table in tables])).to_parquet(file := BytesIO(), index=True)
    return file.getvalue()


def _stem(name: str) -> str:
    return name.replace("\\", "/").rpartition("/")[2].partition(".")[0].lower()


def _predicates(roles: Mapping[str, Role], axes: Mapping[str, str]) -> dict[str, str]:
    """A predicate of its own for each column."""
    predicates: dict[str, str] = {}
    for number, heading in enumerate(roles, 1):
        words = axes.get(heading) or headings.words_of(heading)
        iri = (heading not in axes and headings.stated_predicate(heading)) or headings.predicate_for(words)
        is_taken = iri in predicates.values() or iri == PREFIXES["column"]
        predicates[heading] = headings.predicate_for(f"{words}_{number}") if is_taken else iri
    return predicates


def _cells(texts: Texts, role: Role) -> tuple[Ints, Ints, Texts]:
    """For each value in the column its row, and its place among the distinct texts; and those."""
    texts = texts.reset_index(drop=True)
    if role in _SEPARATORS and (several := texts.str.contains("[|;]" if role is Role.ALIAS else r"\|")).any():
        parts = texts[several].astype(object).str.split(_SEPARATORS[role], regex=True).explode()
        texts = pd.concat([texts[~several], parts.astype("str")])
    if (is_empty := texts == "").any():  # selecting copies the column
        texts = texts[~is_empty]
    codes, distinct = pd.factorize(texts, sort=True)  # here it is quick, and later sorting finds them in order
    return texts.index.to_numpy(np.int64), codes, pd.Series(distinct)


def _objects(texts: Texts, role: Role, rows: Texts, base: str) -> list[Term]:
    """A relation leads to another row, or else gives a value: a table describes its rows and nothing else."""
    if role is Role.TYPE:
        return [record_iri(expand(text), base + "type/") for text in texts.tolist()]
    if role is Role.DIFFERENT_FROM:  # another row's id, or any IRI
        return list(identity.iris_for(texts.map(expand), base).tolist())
    if role is Role.SAME_AS:
        texts = texts.map(expand)
    terms: list[Term] = list(map(new_literal, zip(texts.tolist(), repeat(""), repeat(""))))
    if role is Role.RELATION:
        iris = identity.iris_for(texts, base)
        is_row = iris.isin(rows).to_numpy()
        for place, iri in zip(np.flatnonzero(is_row).tolist(), iris[is_row].tolist(), strict=True):
            terms[place] = iri
    return terms
