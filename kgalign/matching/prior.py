"""What the scorer believes before it has seen an example. Features that are not listed start at 0."""


def _compared(name: str, weight: float, lead: float) -> dict[str, float]:
    return {name: weight, f"{name}, lead in row": lead, f"{name}, lead in column": lead}


PRIOR = {
    "bias": -5.0,
    **_compared("rare edges", 1.5, 0.5),
    **_compared("specific edges", 1.5, 0.5),
    **_compared("neighbours", 1.0, 0.5),
    **_compared("two hops", 1.0, 0.5),
    **_compared("rare values", 1.5, 0.5),
    **_compared("specific values", 0.5, 0.5),
    **_compared("value overlap", 1.0, 1.0),
    **_compared("name", 3.0, 3.0),
    **_compared("spelling", 2.0, 1.0),
    **_compared("image", 2.0, 3.0),
    **_compared("colours", 1.0, 1.0),
    **_compared("MEAformer", 1.0, 1.0),
    "conflicting edges": -0.5,
    "conflicting values": -0.5,
    "conflicting keys among values": -10.0,
    "left class unmatched": -0.5,
    "right class unmatched": -0.5,
    "same words": 1.0,
    "one name within the other": -2.0,
    "numerals differ": -2.0,
}

CSLS_PRIOR = {"bias": 0.0, "CSLS": 1.0}
