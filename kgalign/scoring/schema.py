"""The features that describe a pair, and the scorer's inputs that are made of them.

No feature depends on the order of the graphs. One that a run lacks is 0. A change here needs a new shipped scorer:
see benchmarks/train_scorer.py.
"""

from collections.abc import Mapping
from typing import NamedTuple

FOR, AGAINST, CONTEXT = 1, -1, 0
FAMILIES = ("name", "value", "image", "edge", "kind", "MEAformer")
"""What evidence is drawn from. Different families err independently."""


class Feature(NamedTuple):
    """One number about a pair.

    Attributes:
        label: What it says, for people.
        direction: The only way in which the shipped scorer lets it move a score, unless it is `CONTEXT`.
        ranked: Whether the scorer also sees its lead over each end's best other candidate.
        typical: Whether the scorer also sees how few of the likely pairs have less of it.
    """

    id: str
    family: str
    label: str
    direction: int = FOR
    ranked: bool = False
    typical: bool = False


def _view(id: str, family: str, what: str) -> list[Feature]:
    return [
        Feature(id, family, f"likeness of {what}", ranked=True, typical=True),
        Feature(f"{id} known", family, f"both have {what}", CONTEXT),
    ]


def _bag_view(id: str, what: str) -> list[Feature]:
    return [
        *_view(id, "value", what),
        Feature(f"{id} contained", "value", f"share of the smaller record's {what} that the other has"),
        Feature(f"{id} shared", "value", f"amount of rare {what} in common"),
    ]


def _shared_facts(what: str, family: str) -> list[Feature]:
    return [
        Feature(f"rare {what}", family, f"shared {what} that few unmatched entities have", ranked=True),
        Feature(f"specific {what}", family, f"shared {what} that few entities have", ranked=True),
        Feature(f"reliable {what}", family, f"shared {what} of predicates that correspond", ranked=True),
        Feature(f"agreeing {what}", family, f"{what} that usually agree, and do"),
        Feature(f"conflicting {what}", family, f"{what} that usually agree, and do not", AGAINST),
        Feature(
            f"conflicting keys among {what}", family, f"unique {what} that nearly always agree, and do not", AGAINST
        ),
    ]


FEATURES = (
    *_view("name", "name", "names in meaning"),
    *_view("spelling", "name", "names in spelling"),
    Feature("translated name", "name", "likeness of names, translated by the other links", ranked=True),
    Feature("name words", "name", "share of the names' words that agree, rare ones counting more", ranked=True),
    Feature("name edits", "name", "likeness of the names letter by letter, in any order of words"),
    Feature("same name", "name", "they have a label in common, but for a plural"),
    Feature("same preferred name", "name", "they have a preferred label in common"),
    Feature("same words", "name", "their best names have the same words"),
    Feature("languages agreeing", "name", "labels that are the same in the same language"),
    Feature("languages differing", "name", "languages in which both have labels, and these differ", AGAINST),
    Feature("words found", "name", "rarity of the words that the names share"),
    Feature("smaller share of words", "name", "share of the longer name that the other has"),
    Feature("larger share of words", "name", "share of the shorter name that the other has"),
    Feature("fewer words missing", "name", "each name has words that the other lacks", AGAINST),
    Feature("more words missing", "name", "one name has words that the other lacks", AGAINST),
    Feature("less surprising omission", "name", "each name lacks words that links usually keep", AGAINST),
    Feature("more surprising omission", "name", "one name lacks words that links usually keep", AGAINST),
    Feature("one name within the other", "name", "one name is the other with more words", CONTEXT),
    Feature("one word swapped", "name", "the names are alike but for one word, as those of siblings are", AGAINST),
    Feature("common words swapped", "name", "the names differ in words that many names have, as variants do", AGAINST),
    Feature("common words added", "name", "one name adds words that many names have, as a variant does", AGAINST),
    Feature("unusual word", "name", "the names differ in a word, where other links are worded alike", AGAINST),
    Feature("unusual mark", "name", "the names differ in a number, in Pro or South, or in order, as few do", AGAINST),
    Feature("numerals differ", "name", "each name has a numeral that the other lacks", AGAINST),
    Feature("numeral missing", "name", "one name has a numeral that the other lacks", AGAINST),
    Feature("fewer namesakes", "name", "both have namesakes in their own graphs", AGAINST),
    Feature("more namesakes", "name", "one has namesakes in its own graph", AGAINST),
    *_bag_view("value overlap", "words and numbers"),
    *_bag_view("record spelling", "runs of letters"),
    *_bag_view("codes", "model numbers"),
    Feature("translated values", "value", "likeness of values, translated by the other links", ranked=True),
    Feature("less of a name in the record", "value", "each name's words are in the other record", ranked=True),
    Feature("more of a name in the record", "value", "one name's words are in the other record", ranked=True),
    Feature("less of a name nowhere", "value", "each name has words that the other record lacks", AGAINST),
    Feature("more of a name nowhere", "value", "one name has words that the other record lacks", AGAINST),
    Feature("code found", "value", "a model number of one is in the other", ranked=True),
    Feature("code found both ways", "value", "a model number of each is in the other"),
    Feature("code nearly found", "value", "a model number of one is nearly in the other", ranked=True),
    Feature("code of a name missing", "value", "one name's model number is not in the other record", AGAINST),
    Feature("codes of both names missing", "value", "neither name's model number is in the other record", AGAINST),
    Feature("same identifier", "value", "they share an identifier that few others have"),
    Feature("same identity link", "value", "both are said to be the same item of a third source"),
    Feature("identity links differ", "value", "they are said to be different items of one third source", AGAINST),
    Feature("dates known", "value", "both have dates", CONTEXT),
    Feature("same day", "value", "they share a date to the day"),
    Feature("years in common", "value", "they share years"),
    Feature("days differ", "value", "both have dates to the day, and none is close", AGAINST),
    Feature("least gap in years", "value", "years between their closest dates", AGAINST),
    Feature("greatest gap in years", "value", "years from a date to the other's closest, at worst", AGAINST),
    *_view("closeness", "value", "coordinates"),
    Feature("fields", "value", "balance of the fields that correspond", ranked=True),
    Feature("fields compared", "value", "corresponding fields that both have", CONTEXT),
    Feature("fields for", "value", "weight of the fields that agree"),
    Feature("fields against", "value", "weight of the fields that differ", AGAINST),
    Feature("worst field", "value", "weight of the field that differs most surprisingly", AGAINST),
    Feature("other fields against", "value", "weight of further fields that differ", AGAINST),
    Feature("identifiers differ", "value", "weight of identifiers that otherwise agree, and here differ", AGAINST),
    *_shared_facts("values", "value"),
    *_view("image", "image", "pictures"),
    *_view("colours", "image", "pictures by colour"),
    Feature("translated image", "image", "likeness of pictures, translated by the other links", ranked=True),
    *_shared_facts("edges", "edge"),
    Feature("neighbours", "edge", "likeness of their linked neighbours", ranked=True),
    Feature("two hops", "edge", "likeness of the links two edges away", ranked=True),
    Feature("shared neighbours", "edge", "neighbours that are linked to each other"),
    Feature("fewer unshared neighbours", "edge", "each has linked neighbours that the other lacks", AGAINST),
    Feature("more unshared neighbours", "edge", "one has linked neighbours that the other lacks", AGAINST),
    Feature("lower degree", "edge", "edges of the one with fewer", CONTEXT),
    Feature("higher degree", "edge", "edges of the one with more", CONTEXT),
    Feature("degree gap", "edge", "one has many more edges", AGAINST),
    Feature("profile", "kind", "likeness of classes and predicates, translated by the other links", ranked=True),
    Feature("same class", "kind", "they have a class of the same name"),
    Feature("classes clash", "kind", "they have different classes, where the same was to be had", AGAINST),
    Feature("kinds go together", "kind", "their kinds are linked more often than by chance"),
    Feature("kinds go with others", "kind", "both their kinds are linked to other kinds", AGAINST),
    Feature("MEAformer", "MEAformer", "likeness of MEAformer's embeddings", ranked=True),
    Feature("MEAformer known", "MEAformer", "MEAformer was trained", CONTEXT),
    Feature("smaller graph", "run", "size of the smaller graph", CONTEXT),
    Feature("larger graph", "run", "size of the larger graph", CONTEXT),
)
BY_ID = {feature.id: feature for feature in FEATURES}

LEADS = (", smaller lead", ", larger lead")
TYPICAL = ", typical"


class Contradiction(NamedTuple):
    """For each unit of a feature: the least that it costs in log-odds, and the share of the rest that it voids.

    Each unit of one of its `excuses` takes so much off that share, as a record with many fields has some wrong ones.
    """

    cost: float
    voids: float = 0
    excuses: Mapping[str, float] = {}


_NOT_SIBLINGS = {"same identifier": 1, "same identity link": 1, "fields for": 0.4, "closeness": 0.4}
"""What speaks for one thing under two names. Siblings often share a date and their neighbours."""
CONTRADICTIONS = {
    "fields against": Contradiction(2),
    "other fields against": Contradiction(0, voids=0.9, excuses={"fields for": 0.7}),
    "identifiers differ": Contradiction(3, voids=0.5),
    "identity links differ": Contradiction(4, voids=1),
    "classes clash": Contradiction(3, voids=0.5),
    "unusual word": Contradiction(0, voids=0.9, excuses=_NOT_SIBLINGS | {"same day": 1, "shared neighbours": 0.4}),
    "unusual mark": Contradiction(0, voids=1, excuses=_NOT_SIBLINGS),
}
"""Real data holds too few namesakes and siblings for training alone to find these. However alike two records are, a
second field that differs, or an identifier, must be able to outweigh that."""


def _inputs() -> dict[str, int]:
    directions = {f"{family} used": CONTEXT for family in FAMILIES}
    for feature in FEATURES:
        directions[feature.id] = feature.direction
        if feature.ranked:
            directions |= {feature.id + lead: FOR for lead in LEADS}
        if feature.typical:
            directions[feature.id + TYPICAL] = FOR
    return directions


INPUTS = _inputs()
"""The scorer's inputs in their order, each with its direction."""
