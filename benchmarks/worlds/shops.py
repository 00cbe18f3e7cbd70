"""Catalogues. Each shop words its titles in its own way, and a model number or one word tells a product's variants."""

import random
from collections.abc import Callable, Iterator
from string import ascii_uppercase
from typing import NamedTuple

from worlds.telling import Record, World
from worlds.words import digits, vocabulary, word


class Product(NamedTuple):
    """`variant` are the words that tell it from the others of its `series`. `code` is in parts, or is empty."""

    brand: str
    kind: str
    series: str
    variant: tuple[str, ...]
    code: tuple[str, ...]
    features: tuple[str, ...]
    price: float


def world(dice: random.Random) -> World:
    brand, kind, feature = (vocabulary(size, dice) for size in (dice.choice([4, 40, 200]), dice.choice([3, 80]), 1500))
    coded, editions = dice.choice([0, 0, 0.8, 0.95, 1]), [word(dice)[:5] for _ in range(8)]

    def letters(count: int) -> str:
        return "".join(dice.choices(ascii_uppercase, k=count))

    def variants(count: int) -> list[tuple[str, ...]]:
        size, unit, number = dice.randint(1, 9), dice.choice(["GB", " ml", " cm", ""]), str(dice.randint(2, 30))
        ways = [
            [(word(dice), *[f"{size}{unit}"] * bool(unit)) for _ in range(count)],
            [(number,), *((number, edition) for edition in dice.sample(editions, count - 1))],
            [(edition,) for edition in dice.sample(editions, count)],
            [(f"{size * 2**step}{unit}",) for step in range(count)],
        ]
        return dice.choice(ways)

    def products() -> Iterator[Product]:
        while True:
            line, features = (brand(), kind(), word(dice)), [feature() for _ in range(24)]
            stem, number, price = letters(dice.randint(1, 4)), digits(dice.randint(2, 4), dice), dice.uniform(1, 3)
            has_code, by_number = dice.random() < coded, dice.random() < 0.7
            for place, variant in enumerate(variants(dice.choice([1, 1, 2, 3, 5]))):
                own = str(int(number) + place * by_number * 10 ** (len(number) // 3))
                code = stem, own, letters(dice.randint(0, 2)) if by_number else letters(1) + "BWSRG"[place]
                worded = tuple(each if dice.random() < 0.8 else feature() for each in features)
                yield Product(*line, variant, code * has_code, worded, 10**price * dice.uniform(0.8, 1.5))

    def shop() -> Callable[[Product], Record]:
        wordy, own_words = dice.choice([1, 3, 6, 8] if coded else [0, 0, 0, 1, 3]), vocabulary(60, dice)
        with_code, with_kind, with_brand = dice.choice([0.8, 0.95, 1]), dice.choice([0, 1]), dice.choice([0.5, 1, 1])
        maker, described, priced = (dice.choice([0, 0.6, 1]) for _ in range(3))
        spread, length, code_first = dice.choice([0.02, 0.1, 0.3]), dice.choice([5, 15, 40]), dice.random() < 0.5

        def words(product: Product, count: int, among: int) -> list[str]:
            found = (
                dice.choice(product.features[:among]) if dice.random() < 0.7 else own_words() for _ in range(count)
            )
            return list(dict.fromkeys(found))

        def describe(product: Product) -> Record:
            code = dice.choice(["", "", "-"]).join(part for part in product.code[: 2 + (dice.random() < 0.9)] if part)
            shown = code if dice.random() < with_code else ""
            model = [each for each in (product.series, *product.variant) if not shown or dice.random() < 0.4]
            rest = [
                *model,
                *words(product, dice.randint(wordy // 2, wordy), 8),
                product.kind * (with_kind or bool(code)),
            ]
            rest = " ".join(rest).title()
            title = f"{shown} {rest}" if code_first else f"{rest} {shown}"
            text = " ".join([*[title] * (length > 20), *words(product, length, 24), code * (dice.random() < 0.3)])
            return [
                ("name", " ".join([product.brand.title()] * (dice.random() < with_brand) + title.split())),
                ("maker", product.brand.title() * (dice.random() < maker)),
                ("description", text * (dice.random() < described)),
                ("price", f"{product.price * dice.lognormvariate(0, spread):.2f}" * (dice.random() < priced)),
            ]

        return describe

    return World(products(), shop)
