"""Numbers as a person reads them."""

import math


def probability(value: float) -> str:
    """Rounded down, so that a pair just under a threshold never seems to reach it."""
    return f"{math.floor(value * 1000 + 1e-9) / 1000:.3f}"


def percent(share: float) -> str:
    """To one decimal. Only all is 100%, and only none is 0%."""
    if 0 < share < 1:
        share = min(max(share, 0.001), 0.999)
    return f"{share:.1%}"


def estimated_percent(share: float) -> str:
    """As `percent`, for an estimate, which is never certain."""
    return percent(min(share, 0.999))


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 100 else f"{seconds / 60:.1f} min"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
