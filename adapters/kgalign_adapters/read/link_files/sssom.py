"""SSSOM's TSV: CURIEs in named columns, with their prefixes in a YAML header or in a file beside it."""

import csv
import re
from io import StringIO
from pathlib import Path

import yaml

from kgalign_adapters.iris import PREFIXES
from kgalign_adapters.messages import excerpt
from kgalign_adapters.read.link_files.rdf import IDENTITY
from kgalign_adapters.read.rdf.faults import refusal
from kgalign_adapters.read.rdf.files import opened

_HEADER = re.compile(r"^(?!#)(?=.*\bsubject.id\b)(?=.*\bobject.id\b).*", re.MULTILINE | re.IGNORECASE)
_BUILT_IN = {prefix: PREFIXES[prefix] for prefix in ("owl", "rdf", "rdfs", "skos", "xsd")}
_NO_TERM = "sssom:NoTermFound"


def is_sssom(text: str) -> bool:
    return bool(_HEADER.search(text))


def read_sssom(path: Path, text: str) -> list[tuple[str, str]]:
    """The mappings that state an identity and are not negated."""
    header = _HEADER.search(text)
    assert header
    preamble = text[: header.start()]
    prefixes = _BUILT_IN | _curie_map(path, preamble)
    rows = csv.DictReader(StringIO(text[header.start() :], newline=""), delimiter=max("\t,;", key=header[0].count))

    def line() -> int:
        return preamble.count("\n") + rows.reader.line_num

    def iri(curie: str) -> str:
        prefix, colon, local = curie.partition(":")
        if colon and prefix in prefixes:
            return prefixes[prefix] + local
        if local.startswith("//") or prefix == "urn":
            return curie
        raise refusal(path, line(), f"{excerpt(curie)!r} has no prefix that the curie_map defines")

    links = []
    try:
        rows.fieldnames = [re.sub(r"\W", "_", name.strip().lower()) for name in rows.fieldnames or ()]
        for row in rows:
            left, predicate, right, modifier = (
                (row.get(column) or "").strip()
                for column in ("subject_id", "predicate_id", "object_id", "predicate_modifier")
            )
            name, _, local = predicate.partition(":")
            is_identity = not predicate or predicate in IDENTITY or prefixes.get(name, "") + local in IDENTITY
            if (left or right) and is_identity and not modifier and _NO_TERM not in (left, right):
                links.append((iri(left), iri(right)))
    except csv.Error as error:
        raise refusal(path, line(), str(error)) from error
    return links


def _curie_map(path: Path, preamble: str) -> dict[str, str]:
    metadata = "\n".join(line[1:].rstrip("\t") for line in preamble.split("\n") if line.startswith("#"))
    beside = [file for file in (path.with_suffix(".yml"), path.with_suffix(".yaml")) if file.is_file()]
    try:
        if not metadata and beside:
            with opened(beside[0]) as stream:
                document = yaml.load(stream.read(), yaml.BaseLoader)
        else:
            document = yaml.load(metadata, yaml.BaseLoader)  # all text: a prefix may be called "no"
    except (yaml.YAMLError, RecursionError) as error:
        raise refusal(path, None, f"its SSSOM metadata is not YAML: {excerpt(str(error))}") from error
    prefixes = document.get("curie_map") if isinstance(document, dict) else None
    return {k: v for k, v in prefixes.items() if isinstance(v, str)} if isinstance(prefixes, dict) else {}
