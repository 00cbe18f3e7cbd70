"""Sorting statements into the tables of a `Graph`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from kgalign.errors import InputError
from kgalign.figures import counted
from kgalign.graph import FROM_IRI, Graph, Ints, Literal, Mask
from kgalign.numerics.rows import distinct_rows, first_rows
from kgalign_adapters.iris import GUESSED_BASE, SCHEME, is_valid
from kgalign_adapters.read.choices import Choices, Role
from kgalign_adapters.read.images.wikimedia import wiki_file
from kgalign_adapters.read.limits import MAX_IMAGES_PER_ENTITY
from kgalign_adapters.read.meaning import entities
from kgalign_adapters.read.meaning.differences import all_different
from kgalign_adapters.read.meaning.iri_names import names_from_iris
from kgalign_adapters.read.meaning.names import find_names
from kgalign_adapters.read.meaning.pictures import find_pictures
from kgalign_adapters.read.meaning.records import advice_on_records, identify
from kgalign_adapters.read.meaning.roles import Roles, assign_roles
from kgalign_adapters.read.rdf.lines import BadLine
from kgalign_adapters.read.rdf.statements import Statements, sorted_distinct


@dataclass(frozen=True, eq=False)
class Reading:
    """A graph, with the decisions that made it.

    Attributes:
        triples: How many distinct triples were read.
        uses: For each role, how many facts each predicate gave it.
        unlinkable: How many nodes are not entities, by what they are instead.
        obstacle: Why the graph cannot be aligned, if it cannot.
        warnings: What the user should hear before the long work starts.
        bad_lines: The lines that were skipped.
        columns: For a table, what each column was read as.
    """

    graph: Graph
    triples: int
    uses: dict[Role, dict[str, int]]
    unlinkable: dict[str, int]
    obstacle: str
    warnings: Sequence[str]
    bad_lines: Sequence[BadLine] = ()
    columns: Mapping[str, str] = field(default_factory=dict)

    def alignable(self) -> Graph:
        """The graph, if it has something to link."""
        if self.obstacle:
            raise InputError(self.obstacle)
        return self.graph


def build(statements: Statements, choices: Choices, *, source: str, base: str) -> Reading:
    """Understand `statements`. `base` starts the IRIs made for records."""
    notes: list[str] = []
    if choices.identify_by:
        statements, notes = identify(statements, choices.identify_by, base)
    roles = assign_roles(statements, choices.roles)
    triples = statements.triples
    to_literal, to_blank = statements.is_literal(triples[:, 2]), statements.is_blank(triples[:, 2])

    same_as, different_from = roles.rows(Role.SAME_AS), roles.rows(Role.DIFFERENT_FROM)
    on_identity = same_as | different_from
    ignored = roles.rows(Role.IGNORE) | entities.about_wiki_pages(statements) & ~on_identity
    pictures = find_pictures(statements, roles, ~ignored & ~on_identity)
    alive = ~ignored & ~on_identity & ~pictures.used
    names = find_names(statements, roles, alive, choices.languages)
    typing = roles.rows(Role.TYPE) & alive & ~to_literal
    alive &= ~names.used & ~typing
    is_address = entities.to_outside_values(statements) & ~statements.mask(list(roles.chosen))[triples[:, 1]]
    is_value = to_literal | is_address | roles.rows(Role.ATTRIBUTE) & ~to_blank
    edges, attributes, types = triples[alive & ~is_value], triples[alive & is_value], triples[typing][:, ::2]

    is_node = statements.mask(edges[:, ::2].ravel(), types.ravel(), attributes[:, 0], names.rows[:, 0])
    is_node[pictures.rows[:, 0]] = True
    kinds = entities.non_entities(statements, types, names.carriers)
    linkable, unlinkable = _linkable(statements, is_node, kinds, types, choices, source)
    named = statements.mask(names.rows[~roles.terms(Role.ALIAS)[names.rows[:, 1]], 0])
    is_class = kinds[entities.CLASSES] & is_node
    is_entity = (linkable | is_node & ~np.any(list(kinds.values()), axis=0)) & ~is_class
    iri_names = _iri_names(statements, [is_entity, is_class], named)

    node_number = np.cumsum(is_node) - 1
    iris = [statements.iris[term] for term in np.flatnonzero(is_node[: len(statements.iris)]).tolist()]
    is_predicate = statements.mask(edges[:, 1], attributes[:, 1], names.rows[:, 1])
    predicate_number = np.cumsum(is_predicate) - 1
    literals, literal_number, iri_name_literals = _literals(
        statements, statements.mask(attributes[:, 2], names.rows[:, 2]), list(iri_names.values())
    )

    def numbered(rows: Ints, last: Ints) -> Ints:
        return np.column_stack([node_number[rows[:, 0]], predicate_number[rows[:, 1]], last[rows[:, 2]]])

    from_iris = np.column_stack([node_number[list(iri_names)], np.full(len(iri_names), FROM_IRI), iri_name_literals])
    all_names = np.concatenate([from_iris, numbered(names.rows, literal_number)])
    pictured = pictures.rows[linkable[pictures.rows[:, 0]]]  # no other node's image is worth a download
    images, image_links = _image_links(statements, pictured, node_number)

    advice = advice_on_records(statements, names.rows[:, 0])
    distinct, unapplied = all_different(statements)
    notes += filter(None, [advice, *unapplied, *_remarks(statements, roles, linkable, pictures.surplus)])
    graph = Graph(
        nodes=[*iris, *(f"_:{number}" for number in range(is_node.sum() - len(iris)))],
        linkable=linkable[is_node],
        predicates=[statements.iris[term] for term in np.flatnonzero(is_predicate).tolist()],
        literals=literals,
        edges=numbered(edges, node_number),
        types=distinct_rows(node_number[types]),
        attributes=distinct_rows(numbered(attributes, literal_number)),
        names=all_names[np.argsort(all_names[:, 0], kind="stable")],
        images=images,
        image_links=image_links,
        same_as=_iri_pairs(statements, triples[same_as]),
        different_from=sorted({*_iri_pairs(statements, triples[different_from]), *distinct}),
        source=source,
        notes=notes,
    )
    is_alias = roles.terms(Role.ALIAS)[names.rows[:, 1]]
    tables = {
        Role.NAME: names.rows[~is_alias],
        Role.ALIAS: names.rows[is_alias],
        Role.IMAGE: pictured,
        Role.RELATION: edges,
        Role.ATTRIBUTE: attributes,
        Role.TYPE: triples[typing],
        Role.SAME_AS: triples[same_as],
        Role.DIFFERENT_FROM: triples[different_from],
        Role.IGNORE: triples[ignored],
    }
    uses = {role: _count_predicates(statements, rows) for role, rows in tables.items()}
    obstacle = _obstacle(statements, linkable, unlinkable, advice, source)
    return Reading(graph, len(triples), uses, unlinkable, obstacle, [advice] if advice else [])


def _linkable(
    statements: Statements, is_node: Mask, kinds: dict[str, Mask], types: Ints, choices: Choices, source: str
) -> tuple[Mask, dict[str, int]]:
    if choices.types:
        wanted = entities.instances_of(statements, types, kinds[entities.CLASSES], choices.types, source)
        kinds = {kind: mask if kind == entities.BLANK_NODES else mask & ~wanted for kind, mask in kinds.items()}
        kinds["entities of other types"] = ~wanted
    linkable, counts = is_node.copy(), {}
    for kind, mask in kinds.items():
        if found := int((linkable & mask).sum()):
            counts[kind] = found
        linkable &= ~mask
    return linkable, counts


def _iri_names(statements: Statements, groups: Sequence[Mask], named: Mask) -> dict[int, str]:
    """Names for the nodes that have none. Each group is judged apart, as entities and classes differ in style."""
    names: dict[int, str] = {}
    for group in groups:
        members = group[: len(statements.iris)]
        if nameless := np.flatnonzero(members & ~named[: len(members)]).tolist():
            found = names_from_iris(statements.iris[term] for term in np.flatnonzero(members).tolist())
            names |= {term: name for term in nameless if (name := found.get(statements.iris[term]))}
    return names


def _literals(statements: Statements, used: Mask, extra: Sequence[str]) -> tuple[list[Literal], Ints, Ints]:
    """The sorted literals for the `used` terms and the `extra` texts, and the places of both among them."""
    terms, first = np.flatnonzero(used), statements.first_literal
    values = [statements.literals[t - first] if t >= first else Literal(statements.iris[t]) for t in terms.tolist()]
    values += map(Literal, extra)
    literals, places = sorted_distinct(values) if extra or used[:first].any() else (values, np.arange(len(values)))
    number = np.zeros(statements.term_count, np.int64)
    number[terms] = places[: len(terms)]
    return literals, number, places[len(terms) :]


def _image_links(statements: Statements, rows: Ints, node_number: Ints) -> tuple[Ints, list[str]]:
    links = [GUESSED_BASE.sub("", statements.text(term).strip()) for term in rows[:, 2].tolist()]
    files, file = sorted_distinct([str(wiki_file(link) or link) for link in links])
    kept = first_rows(rows[:, 0] * len(files) + file)  # DBpedia links to each file twice
    image_links, places = sorted_distinct([links[row] for row in kept.tolist()])
    return np.column_stack([node_number[rows[kept, 0]], places]), image_links


def _iri_pairs(statements: Statements, rows: Ints) -> list[tuple[str, str]]:
    pairs = {(statements.text(subject), statements.text(other).strip()) for subject, _, other in rows.tolist()}
    return sorted((one, other) for one, other in pairs if one and one != other and SCHEME.match(other))


def _count_predicates(statements: Statements, rows: Ints) -> dict[str, int]:
    counts = np.bincount(rows[:, 1])
    used = np.flatnonzero(counts)
    return {statements.iris[p]: int(counts[p]) for p in used[np.argsort(-counts[used], kind="stable")].tolist()}


def _remarks(statements: Statements, roles: Roles, linkable: Mask, surplus: int) -> list[str]:
    remarks = []
    iris = [statements.iris[term] for term in np.flatnonzero(linkable).tolist()]
    if relative := list(filter(GUESSED_BASE.match, iris)):
        remarks.append(
            f"{counted(len(relative), 'entity has', 'entities have')} no absolute IRI, and got one like "
            f"{relative[0]!r}. --base sets the real base."
        )
    if invalid := [iri for iri in iris if not is_valid(iri)]:
        remarks.append(
            f"{counted(len(invalid), 'entity has', 'entities have')} an invalid IRI, such as {invalid[0]!r}. "
            "Links to them are written with the offending characters percent-encoded."
        )
    if surplus:
        remarks.append(f"{surplus:,} image links beyond an entity's first {MAX_IMAGES_PER_ENTITY} were left out.")
    if roles.unused:
        remarks.append(
            f"No triple has the predicate or column {' or '.join(roles.unused)}, for which a role was given."
        )
    return remarks


def _obstacle(statements: Statements, linkable: Mask, unlinkable: dict[str, int], advice: str, source: str) -> str:
    if not len(statements.triples):
        return f"{source} is empty: it holds no triples."
    if advice and not linkable[statements.triples[:, 0]].any():
        return f"{source} describes no entity that has an IRI. {advice}"
    if not linkable.any():
        found = ", ".join(f"{kind} ({number:,})" for kind, number in unlinkable.items()) or "identity links"
        hint = " The type filter owl:Class links classes." if entities.CLASSES in unlinkable else ""
        return f"{source} has no entity to link, only {found}.{hint}"
    return ""
