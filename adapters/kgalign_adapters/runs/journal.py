"""What the review page remembers beside decisions.tsv: which lines each answer wrote, and how far an audit has come."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from kgalign.errors import InputError
from kgalign.known import Pair
from kgalign_adapters import run_layout
from kgalign_adapters.atomic import replacing
from kgalign_adapters.runs.decisions import Decision


class Answer(NamedTuple):
    """One press of a button. A skip has no decisions.

    Attributes:
        token: Names it in a form.
        pair: The pair that it was about.
        in_audit: Whether it was given during an audit.
    """

    token: str
    pair: Pair
    in_audit: bool
    decisions: Sequence[Decision]


@dataclass
class Journal:
    """`drawn` is how many links an audit has drawn: of those `proposed`, and of those found with what was `learned`."""

    answers: list[Answer] = field(default_factory=list)
    drawn: dict[str, int] = field(default_factory=dict)

    def lines(self, decisions: Sequence[Decision]) -> dict[str, list[int]]:
        """Each answer's positions in the log, by its token. One whose lines were edited by hand has none."""
        places: dict[Decision, list[int]] = defaultdict(list)
        for position, decision in enumerate(decisions):
            places[decision].append(position)
        return {
            answer.token: [places[decision].pop() for decision in answer.decisions]
            for answer in reversed(self.answers)
            if all(places[decision] for decision in answer.decisions)
        }


def read_journal(folder: Path) -> Journal:
    path = folder / run_layout.JOURNAL
    try:
        stored = json.loads(path.read_bytes())
        answers = [
            Answer(token, (left, right), in_audit, [Decision(*line) for line in lines])
            for token, (left, right), in_audit, lines in stored["answers"]
        ]
        return Journal(answers, dict(stored["drawn"]))
    except FileNotFoundError:
        return Journal()
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"{path} is damaged. Delete it; the decisions are not in it.") from error


def write_journal(folder: Path, journal: Journal) -> None:
    """Skips last until the review is stopped, and are left out."""
    answers = [[*each[:3], [line[:4] for line in each.decisions]] for each in journal.answers if each.decisions]
    with replacing(folder / run_layout.JOURNAL) as draft:
        draft.write_text(json.dumps({"answers": answers, "drawn": journal.drawn}), "utf-8")
