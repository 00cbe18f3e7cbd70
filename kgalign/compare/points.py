"""Places on the Earth."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from kgalign.compare.comparison import Key, Prepared, first_met
from kgalign.compare.quantities import rounded
from kgalign.graph import Floats, Ints

EARTH_RADIUS = 6371.0
"""In kilometres."""

_DEGREES = r"([+-]?\d{1,3}(?:\.\d+)?(?:e-\d+)?)"
_WKT = re.compile(rf"(?:<([^>]*)>\s*|srid=4326;)?point\s*z?\s*\(\s*{_DEGREES}\s+{_DEGREES}(?:\s+\S+)?\s*\)")
_PAIR = re.compile(r"(?:geo:)?([+-]?\d{1,2}\.\d+)(?:[,;] ?| )([+-]?\d{1,3}\.\d+)")
_LATITUDE = re.compile(r"(^|[^a-z])(geo|decimal)?lat(itude)?(_?deg(rees)?)?$|geolatitude$")
_LONGITUDE = re.compile(r"(^|[^a-z])(geo|decimal)?(lon|lng|long|longitude)(_?deg(rees)?)?$|geolongitude$")


def read_point(text: str) -> str | None:
    """The point in WKT, as GeoSPARQL and Wikidata write it, or in "latitude, longitude"."""
    if found := _WKT.fullmatch(text.lower()):
        system, first, second = found.groups("")
        if system.endswith("/4326"):  # EPSG's order of the axes
            return point(first, second)
        return point(second, first) if not system or system.endswith(("crs84", "/q2")) else None
    return point(*found.groups()) if (found := _PAIR.fullmatch(text)) else None


def point(latitude: str, longitude: str) -> str | None:
    """The canonical spelling, unless that is off the Earth, or at 0, 0, where unknown places are put."""
    north, east = float(latitude), float(longitude)
    return f"{north:.15g} {east:.15g}" if abs(north) <= 90 and abs(east) <= 360 and (north or east) else None


def axis_of(predicate: str) -> int | None:
    """0 for a predicate that gives a latitude, and 1 for a longitude."""
    name = predicate.lower()
    return 0 if _LATITUDE.search(name) else 1 if _LONGITUDE.search(name) else None


def kilometres(left: Prepared, right: Prepared) -> Floats:
    """The great-circle distance between prepared points."""
    distance: Floats = 2 * EARTH_RADIUS * np.arcsin(np.minimum(np.linalg.norm(left - right, axis=1) / 2, 1))
    return distance


class Point:
    """A point is spelled "latitude longitude", and prepared as a vector on the unit sphere."""

    name = "place"
    levels: tuple[str, ...] = (
        "within 100 m",
        "within 500 m",
        "within 2 km",
        "within 10 km",
        "within 50 km",
        "far apart",
    )

    def keys(self, value: str) -> Iterator[Key]:
        for degrees in value.split():
            yield from rounded(float(degrees))

    def prepare(self, values: Sequence[str]) -> Prepared:
        north, east = np.radians(np.array([value.split() for value in values], float).reshape(-1, 2)).T
        return np.stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)], 1)

    def grade(self, left: Prepared, right: Prepared) -> Ints:
        distance = kilometres(left, right)
        return first_met(*(distance <= limit for limit in (0.1, 0.5, 2, 10, 50)))


POINT = Point()
