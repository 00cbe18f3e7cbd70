"""Names taken from IRIs.

An IRI's namespace ends at its last separator, unless a shorter one is far more common in the graph: that keeps the
slash in `resource/AC/DC`. A namespace in which most local names look like codes gives no names. Any other gives them
all, so that `U2` and `1984` survive among readable neighbours.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from urllib.parse import unquote

_SELF_FRAGMENTS = ("#id", "#this", "#me", "#it", "#i", "#self", "#thing", "#entity", "#concept")
_HASH = re.compile(r"(?=[a-f-]*\d)(?=[\d-]*[a-f])[0-9a-f]{8}(-?[0-9a-f]{4})+", re.IGNORECASE)
_CODE = re.compile(
    r"[\W\d_]*"  # no letter
    r"|[^_ ]*_?\d+[xX]?"  # Q42, row_17
    r"|[mg][./_][01]\w+"  # Freebase
    r"|(?=[^_ ]*\d[a-zA-Z])[!-^`-~]{6,}"  # one word of mixed digits and letters
)
_SAMPLE = 500
"""IRIs of a namespace: enough to tell whether most are codes."""


def names_from_iris(iris: Iterable[str]) -> dict[str, str]:
    """The name of each IRI that has a readable one."""
    members = defaultdict(list)
    for iri in iris:
        stem = _stem(iri)
        members[stem[: max(stem.rfind("/"), stem.rfind("#")) + 1 or stem.rfind(":") + 1]].append(iri)
    sizes = Counter({namespace: len(some) for namespace, some in members.items()})
    for namespace in sorted(sizes, key=len, reverse=True):
        parents = [namespace[: slash.end()] for slash in re.finditer("(?<![:/])/(?=.)", namespace)]
        parent = max(parents, key=sizes.__getitem__, default=namespace)
        if sizes[parent] > sizes[namespace] ** 2:
            members[parent] += members.pop(namespace)

    names = {}
    for namespace, some in members.items():
        sample = [_stem(iri)[len(namespace) :].lstrip("_") for iri in some[:: len(some) // _SAMPLE + 1]]
        if 2 * sum(bool(_CODE.fullmatch(local) or _HASH.search(local)) for local in sample) > len(sample):
            continue
        for iri in some:
            local = _stem(iri)[len(namespace) :]
            if (name := unquote(local).replace("_", " ").strip()) and not _HASH.fullmatch(local):
                names[iri] = name
    return names


def _stem(iri: str) -> str:
    """`iri` without an ending that all its kind share."""
    if iri.endswith(_SELF_FRAGMENTS):
        iri = iri.rpartition("#")[0]
    return iri.removesuffix("/")
