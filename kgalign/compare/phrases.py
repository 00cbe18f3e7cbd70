"""Words, phrases and longer text."""

from collections.abc import Iterator, Sequence

from kgalign.compare.comparison import Key, Prepared, first_met, strings
from kgalign.compare.edits import containment, edit_similarity
from kgalign.compare.quantities import leading_number, rounded
from kgalign.graph import Ints

MAX_WORDS = 64
"""A long text is known by its whole and by its first distinct words."""
_COMPARED_LETTERS = 200
"""Edit distance takes quadratic time, and says little about more text than this."""


class Phrase:
    """A text is spelled as `text.plain` gives it."""

    name = "text"
    levels: tuple[str, ...] = (
        "the same",
        "a typo apart",
        "one within the other",
        "similar",
        "a little alike",
        "different",
    )

    def keys(self, value: str) -> Iterator[Key]:
        yield "text", value.replace(" ", "")
        for word in list(dict.fromkeys(value.split()))[:MAX_WORDS]:
            yield "word", word
        if (number := leading_number(value)) is not None:
            yield from rounded(number)

    def prepare(self, values: Sequence[str]) -> Prepared:
        return strings([_ungrouped(value[:_COMPARED_LETTERS]) for value in values])

    def grade(self, left: Prepared, right: Prepared) -> Ints:
        spelling, shared = edit_similarity(left, right), containment(left, right)
        return first_met(spelling == 1, spelling >= 0.75, shared >= 0.95, shared >= 0.7, shared >= 0.5)


def _ungrouped(value: str) -> str:
    """The groups of a telephone number are not words: two numbers are no more alike for sharing one."""
    digits = value.replace(" ", "")
    return digits if digits.isdigit() else value


PHRASE = Phrase()
