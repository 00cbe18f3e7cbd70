"""Links with their confidences, as TSV or CSV.

A spreadsheet runs a cell that starts with `=`, `+`, `-` or `@`. A valid IRI starts with a letter, but a spreadsheet
that splits on another delimiter than the file's would start a cell inside it, so such an IRI goes in quotes.
"""

import re

from kgalign_adapters.write.link_set import LinkSet

_FORMULA_AFTER_DELIMITER = re.compile(r"[,;][=+\-@]")


def tsv(link_set: LinkSet) -> str:
    rows = (f"{_cell(left)}\t{_cell(right)}\t{confidence:.6g}\n" for left, right, confidence in link_set.links)
    return "left\tright\tconfidence\n" + "".join(rows)


def csv(link_set: LinkSet) -> str:
    rows = (f'"{left}","{right}",{confidence:.6g}\n' for left, right, confidence in link_set.links)
    return "left,right,confidence\n" + "".join(rows)


def _cell(iri: str) -> str:
    return f'"{iri}"' if _FORMULA_AFTER_DELIMITER.search(iri) else iri
