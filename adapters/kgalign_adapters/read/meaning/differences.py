"""The members of each owl:AllDifferent, as pairs."""

from itertools import combinations

from kgalign_adapters.read import vocabulary
from kgalign_adapters.read.limits import MAX_ALL_DIFFERENT
from kgalign_adapters.read.rdf.statements import Statements


def all_different(statements: Statements) -> tuple[list[tuple[str, str]], list[str]]:
    """The pairs of IRIs, and a note for each list that is too long to spell out."""
    classes = statements.find(vocabulary.ALL_DIFFERENT)
    if not classes:
        return [], []
    typing, lists = statements.having(vocabulary.TYPES), statements.having(vocabulary.TO_MEMBERS)
    axioms = statements.mask(typing[typing[:, 2] == classes[0], 0])
    first, rest = (dict(statements.having([step])[:, ::2].tolist()) for step in vocabulary.FROM_LISTS)
    pairs: list[tuple[str, str]] = []
    notes = []
    for cell in lists[axioms[lists[:, 0]], 2].tolist():
        cells: set[int] = set()
        while cell in first and cell not in cells:  # a broken list may run in a circle
            cells.add(cell)
            cell = rest.get(cell)
        members = sorted({statements.iris[first[cell]] for cell in cells if first[cell] < len(statements.iris)})
        if len(members) > MAX_ALL_DIFFERENT:
            notes.append(
                f"An owl:AllDifferent of {len(members):,} members is not applied, as the limit is {MAX_ALL_DIFFERENT}."
            )
        else:
            pairs += combinations(members, 2)
    return pairs, notes
