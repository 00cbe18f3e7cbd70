"""SSSOM's TSV: CURIEs in named columns, with their prefixes in a YAML header.

The `sssom` package drops a row whose CURIE is not plain ASCII, and says nothing. So an IRI is split where the rest of
it is plain, and all that comes before goes into a prefix.
"""

import hashlib
import json
import string
from collections.abc import Iterable

from kgalign_adapters.iris import PREFIXES
from kgalign_adapters.write.details import Origin
from kgalign_adapters.write.link_set import LinkSet
from kgalign_adapters.write.spreadsheets import tsv_cell

_PLAIN = string.ascii_letters + string.digits + "_-.~%()',!$&*"
_BUILT_IN = {PREFIXES[prefix]: prefix for prefix in ("owl", "rdf", "rdfs", "skos")}
_JUSTIFICATIONS = {
    Origin.FOUND: "semapv:SemanticSimilarityThresholdMatching",
    Origin.SEED: "semapv:UnspecifiedMatching",
    Origin.REVIEW: "semapv:MappingReview",
}
_COLUMNS = "subject_id\tpredicate_id\tobject_id\tmapping_justification\tconfidence\tsubject_label\tobject_label\n"


def sssom(link_set: LinkSet) -> str:
    prefixes = dict(_BUILT_IN)
    lefts = _curies((link.left for link in link_set.links), "left", prefixes)
    rights = _curies((link.right for link in link_set.links), "right", prefixes)
    [predicate] = _curies([link_set.predicate], "predicate", prefixes)
    rows = "".join(
        "\t".join([left, predicate, right, _JUSTIFICATIONS[origin], f"{link.confidence:.6f}", *map(tsv_cell, names)])
        + "\n"
        for left, right, (link, (names, origin)) in zip(lefts, rights, link_set.detailed(), strict=True)
    )
    curie_map = [f"  {prefix}: {json.dumps(start, ensure_ascii=False)}" for start, prefix in prefixes.items()]
    digest = hashlib.sha256("\n".join([*curie_map, rows]).encode()).hexdigest()
    metadata = [
        "curie_map:",
        *curie_map,
        "  semapv: https://w3id.org/semapv/vocab/",
        "license: https://w3id.org/sssom/license/unspecified",
        f"mapping_set_id: urn:kgalign:mappings:{digest[:32]}",
        "mapping_tool: kgalign",
    ]
    return "".join(f"# {line}\n" for line in metadata) + _COLUMNS + rows


def _curies(iris: Iterable[str], name: str, prefixes: dict[str, str]) -> list[str]:
    """The CURIE of each IRI. New prefixes are called `name`, `name2` and so on, and are added to `prefixes`."""
    curies, known = [], len(prefixes)
    for iri in iris:
        start = iri.rstrip(_PLAIN)
        if start not in prefixes:
            number = len(prefixes) - known + 1
            prefixes[start] = f"{name}{number}" if number > 1 else name
        curies.append(f"{prefixes[start]}:{iri.removeprefix(start)}")
    return curies
