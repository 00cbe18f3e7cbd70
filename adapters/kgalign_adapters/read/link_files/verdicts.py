"""What a row says of its pair: that they are the same, that they are not, or neither."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from kgalign_adapters.iris import expand
from kgalign_adapters.messages import excerpt
from kgalign_adapters.read import vocabulary
from kgalign_adapters.read.faults import refusal


class Verdict(Enum):
    SAME = auto()
    DIFFERENT = auto()
    RELATED = auto()
    """A relation that leaves open whether the two are one."""


class Claim(NamedTuple):
    left: str
    right: str
    verdict: Verdict


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


IDENTITY = vocabulary.SAME_AS + vocabulary.terms("owl:equivalentClass owl:equivalentProperty")
DIFFERENCE = vocabulary.terms("owl:differentFrom owl:disjointWith skos:broadMatch skos:narrowMatch skos:relatedMatch")
PREDICATES = {
    **dict.fromkeys(IDENTITY, Verdict.SAME),
    **dict.fromkeys(DIFFERENCE, Verdict.DIFFERENT),
    **dict.fromkeys(vocabulary.terms("skos:closeMatch rdfs:seeAlso rdfs:subClassOf"), Verdict.RELATED),
}


def _words(same: str, different: str) -> dict[str, Verdict]:
    return dict.fromkeys(same.split(), Verdict.SAME) | dict.fromkeys(different.split(), Verdict.DIFFERENT)


_ANSWERS = _words(
    same="1 yes y true t x ok ja j wahr oui vrai si sí sim verdadero vero waar ✓ ✔",
    different="0 -1 no n false f nein falsch non faux não falso nee onwaar ✗ ✘",
)
"""Yes and no, to a question that only the column's heading tells."""

_JUDGEMENTS = _words(
    same="= ≡ accept accepted approved confirmed correct right positive match matched same equivalent equivalence",
    different="< > % != ≠ reject rejected declined incorrect wrong negative nonmatch nomatch notamatch notmatch "
    "mismatch unmatched different distinct notsame notthesame",
) | {vocabulary.local_name(iri).lower(): verdict for iri, verdict in PREDICATES.items()}
_DOUBTS = frozenset({"?", "unsure", "uncertain", "maybe", "unknown", "pending", "skip", "skipped", "open", "todo"})

_ASKS = re.compile(
    r"(is)?(verdict|decision|judge?ment|relation|predicate|match|same|sameas|correct|valid|accept(ed)?|keep|ok)"
)
_MAY_ASK = re.compile(r"(is)?(label|status|result|answer|gold|truth|groundtruth)")
_DESCRIBES = re.compile(r".*(name|label|title|confidence|score|measure|similarity|probability)")


def verdict_of(cell: str) -> Verdict | None:
    """What `cell` clearly says, if it does."""
    word = _plain(cell)
    return PREDICATES.get(expand(cell)) or _JUDGEMENTS.get(word) or _ANSWERS.get(word)


def is_about_the_pair(heading: str) -> bool:
    """Whether a column with this heading judges or describes a pair, and so is not one of its ends."""
    return any(pattern.fullmatch(_plain(heading).rstrip("?")) for pattern in (_ASKS, _MAY_ASK, _DESCRIBES))


def verdict_columns(path: Path, header: Sequence[str], rows: Sequence[Row], columns: Iterable[int]) -> list[int]:
    """Those of `columns` that give verdicts, by their heading or their words."""
    found, unheaded_numbers = [], []
    for column in columns:
        heading = _plain(header[column]).rstrip("?") if column < len(header) else ""
        cells = {row.cell(column) for row in rows}
        words = [_plain(row.cell(column)) for row in rows if row.cell(column)]
        has_predicates = any(expand(cell) in PREDICATES for cell in cells)
        verdicts = sum(word in _ANSWERS or word in _JUDGEMENTS or word in _DOUBTS for word in words)
        looks_so = bool(words) and 2 * verdicts >= len(words)
        if has_predicates or _ASKS.fullmatch(heading) or (_MAY_ASK.fullmatch(heading) and (looks_so or not words)):
            found.append(column)
        elif not looks_so or _DESCRIBES.fullmatch(heading):
            continue
        elif any(word in _JUDGEMENTS for word in words):
            if any(verdict_of(cell) is not Verdict.SAME for cell in cells if cell):
                found.append(column)
        elif not heading and all(re.fullmatch(r"-?[\d.,]+", word) for word in words):
            if column > 0 and verdicts == len(words):  # neither row numbers nor confidences
                unheaded_numbers.append(column)
        elif not heading:
            found.append(column)
        elif verdicts == len(words) and not found:
            _refuse_unclear_question(path, header[column], column, rows)
    return found or unheaded_numbers


def judge(path: Path, row: Row, columns: Iterable[int]) -> Verdict:
    """Only a yes in every one of `columns` is a link, and one no is enough for a difference."""
    verdicts = set()
    for column in columns:
        if (verdict := verdict_of(row.cell(column))) is None:
            what = repr(excerpt(row.cell(column), 60)) if row.cell(column) else "nothing"
            cause = f"column {column + 1} holds {what}, which is neither a clear yes nor a clear no"
            raise refusal(path, row.line, f"{cause}. Write accept or reject there, or remove the row")
        verdicts.add(verdict)
    return next((each for each in (Verdict.DIFFERENT, Verdict.RELATED) if each in verdicts), Verdict.SAME)


def _refuse_unclear_question(path: Path, heading: str, column: int, rows: Sequence[Row]) -> None:
    """Under `checked` a no need not deny the link, and under `wrong` a yes does."""
    denies = verdict_of(heading) is Verdict.DIFFERENT
    for row in rows:
        if verdict_of(row.cell(column)) is (Verdict.SAME if denies else Verdict.DIFFERENT):
            raise refusal(
                path,
                row.line,
                f"the column {excerpt(heading, 60)!r} holds {row.cell(column)!r}, which may or may not deny the link. "
                "Head the column verdict if yes means a link, and otherwise remove it",
            )


def _plain(cell: str) -> str:
    """`cell` without what differs between people and programs: `Non-match.` is `nonmatch`, and `1,0` is `1`."""
    text = unicodedata.normalize("NFKC", cell).casefold().strip()
    if number := re.fullmatch(r"(-?[01])([.,]0*)?(e[+-]?0+)?", text):
        return number[1]
    return re.sub(r"(?<=[^\W\d])[\s._-]+", "", text)
