"""Links with their confidences and the entities' names, as TSV or CSV.

A spreadsheet runs a cell that starts with `=`, `+`, `-` or `@`. A valid IRI starts with a letter, but a spreadsheet
that splits on another delimiter than the file's would start a cell inside it, so such an IRI goes in quotes.
"""

import re

from kgalign_adapters.write.link_set import LinkSet
from kgalign_adapters.write.spreadsheets import inert_line, quoted, tsv_cell

_COLUMNS = ("left", "right", "confidence", "left_name", "right_name")
_FORMULA_AFTER_DELIMITER = re.compile(r"[,;][=+\-@]")


def tsv(link_set: LinkSet) -> str:
    rows = [
        (iri_cell(left), iri_cell(right), f"{confidence:.6g}", *map(tsv_cell, details.names))
        for (left, right, confidence), details in link_set.detailed()
    ]
    return "".join("\t".join(row) + "\n" for row in [_COLUMNS, *rows])


def csv(link_set: LinkSet) -> str:
    rows = [
        (quoted(left), quoted(right), f"{confidence:.6g}", *(quoted(inert_line(name)) for name in details.names))
        for (left, right, confidence), details in link_set.detailed()
    ]
    return "".join(",".join(row) + "\n" for row in [_COLUMNS, *rows])


def iri_cell(iri: str) -> str:
    return quoted(iri) if _FORMULA_AFTER_DELIMITER.search(iri) else iri
