"""Invented words, and the ways in which they are mistyped."""

import random
from collections.abc import Callable
from itertools import accumulate

_SYLLABLES = [
    start + vowel + end
    for start in (*"bcdfghjklmnprstvwz", "br", "ch", "st", "tr", "")
    for vowel in "aeiou"
    for end in ("", "", "n", "r", "l", "s", "t")
]


def word(dice: random.Random) -> str:
    return "".join(dice.choices(_SYLLABLES, k=dice.choice([2, 2, 3])))


def vocabulary(size: int, dice: random.Random) -> Callable[[], str]:
    """Draws from `size` words, a few of which are far commoner than the rest."""
    words, weights = [word(dice) for _ in range(size)], list(accumulate(1 / (rank + 3) for rank in range(size)))
    return lambda: dice.choices(words, cum_weights=weights)[0]


def digits(count: int, dice: random.Random) -> str:
    return str(dice.randrange(10 ** (count - 1), 10**count))


def mistyped(text: str, dice: random.Random) -> str:
    """With a character changed, or else two swapped, one dropped or one added."""
    place = dice.choice([place for place, letter in enumerate(text) if letter.isalnum()])
    before, letter, after = text[:place], text[place], text[place + 1 :]
    other = dice.choice("0123456789" if letter.isdigit() else "aeiouklmnrst")
    ways = [before + other + after, before + after[:1] + letter + after[1:]]
    if not letter.isdigit() and len(text) > 3:
        ways += [before + after, before + letter + other + after]
    return dice.choice(ways)
