"""SSSOM's TSV: CURIEs in named columns, with their prefixes in a YAML header or in a file beside it."""

import csv
import re
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path

import yaml

from kgalign_adapters.iris import PREFIXES
from kgalign_adapters.messages import excerpt
from kgalign_adapters.read.faults import refusal
from kgalign_adapters.read.link_files.rows import delimited_rows
from kgalign_adapters.read.link_files.verdicts import PREDICATES, Claim, Row, Verdict, judge, verdict_columns
from kgalign_adapters.read.streams import opened

_HEADER = re.compile(r'^(?!"?#)(?=.*\bsubject.id\b)(?=.*\bobject.id\b).*', re.MULTILINE | re.IGNORECASE)
_SLOT = re.compile(
    r"(subject|object|predicate|mapping|match|author|reviewer|creator|curation|similarity|review)_\w+"
    r"|comment|confidence|license|other|see_also"
)
_BUILT_IN = {prefix: PREFIXES[prefix] for prefix in ("owl", "rdf", "rdfs", "skos", "xsd")}
_NO_TERM = "sssom:NoTermFound"


def is_sssom(text: str) -> bool:
    return bool(_HEADER.search(text))


def read_sssom(path: Path, text: str) -> list[Claim]:
    """The mappings between entities. A cell may hold several, parted by bars."""
    start = _HEADER.search(text)
    assert start
    preamble, delimiter = text[: start.start()], max("\t,;", key=start[0].count)
    prefixes = _BUILT_IN | _curie_map(path, preamble, delimiter)
    header, *rows = delimited_rows(path, text[start.start() :], delimiter, preamble.count("\n") + 1)
    names = [re.sub(r"\W", "_", name.lower()) for name in header.cells]
    added = [column for column, name in enumerate(names) if not _SLOT.fullmatch(name)]
    verdicts = verdict_columns(path, header.cells, rows, added)

    def iris(row: Row, cell: str) -> Iterator[str]:
        for curie in map(str.strip, cell.split("|")):
            prefix, colon, local = curie.partition(":")
            if colon and prefix in prefixes:
                yield prefixes[prefix] + local
            elif local.startswith("//") or prefix == "urn":
                yield curie
            else:
                raise refusal(path, row.line, f"{excerpt(curie)!r} has no prefix that the curie_map defines")

    claims = []
    for row in rows:
        mapping = {name: row.cell(column) for column, name in enumerate(names)}
        left, right = mapping.get("subject_id", ""), mapping.get("object_id", "")
        is_literal = any("literal" in mapping.get(slot, "").lower() for slot in ("subject_type", "object_type"))
        if is_literal or _NO_TERM in (left, right) or not (left or right):
            continue
        verdict = _verdict(path, row.line, mapping, prefixes)
        if verdict is Verdict.SAME:
            verdict = judge(path, row, verdicts)
        if verdict is not Verdict.RELATED:
            claims += [Claim(*pair, verdict) for pair in product(iris(row, left), iris(row, right))]
    return claims


def _verdict(path: Path, line: int, mapping: Mapping[str, str], prefixes: Mapping[str, str]) -> Verdict:
    predicate, modifier = mapping.get("predicate_id", "owl:sameAs"), mapping.get("predicate_modifier", "")
    if not predicate:
        raise refusal(path, line, "the mapping has no predicate_id")
    if modifier.lower() not in ("", "not"):
        raise refusal(path, line, f"the predicate_modifier {excerpt(modifier, 60)!r} is neither Not nor empty")
    prefix, _, local = predicate.partition(":")
    verdict = PREDICATES.get(prefixes[prefix] + local if prefix in prefixes else predicate, Verdict.RELATED)
    if modifier:
        return Verdict.DIFFERENT if verdict is Verdict.SAME else Verdict.RELATED
    return verdict


def _curie_map(path: Path, preamble: str, delimiter: str) -> dict[str, str]:
    lines = (_as_typed(line, delimiter) for line in preamble.split("\n"))
    metadata = "\n".join(line[1:] for line in lines if line.startswith("#"))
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


def _as_typed(line: str, delimiter: str) -> str:
    """A line of metadata without the quotes and the empty cells that a spreadsheet adds."""
    if line.startswith('"#'):
        line = delimiter.join(next(csv.reader([line], delimiter=delimiter)))
    return line.rstrip(delimiter + "\t")
