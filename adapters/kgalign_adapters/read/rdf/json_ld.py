"""JSON-LD made self-contained, so that parsing it makes no request."""

import json
import re
from io import BufferedIOBase
from pathlib import Path
from typing import Any

from kgalign_adapters.messages import excerpt
from kgalign_adapters.read.faults import TOO_DEEP, TOO_LONG, refusal
from kgalign_adapters.read.limits import MAX_NESTING, MAX_TERM_LENGTH
from kgalign_adapters.read.vocabulary import SCHEMA_ADDRESSES, SCHEMA_REFERENCES

_SCHEMA_ORG = re.compile(r"https?://(www\.)?schema\.org(/|/docs/jsonldcontext\.json(ld)?)?")
_MEDIA = "additionalType contentUrl image license logo mainEntityOfPage sameAs thumbnailUrl url"
_VALUE = re.compile(r"\S")
_TO_THINGS = frozenset(SCHEMA_REFERENCES.split())
_SCHEMA_ORG_CONTEXT = {
    "@vocab": "http://schema.org/",
    "schema": "http://schema.org/",
    "id": "@id",
    "type": "@type",
    **{name: {"@type": "@id"} for name in f"{_MEDIA} {SCHEMA_ADDRESSES}".split()},
    **{name: {"@type": "@id"} for name in _TO_THINGS},
}


def self_contained(stream: BufferedIOBase, path: Path) -> bytes:
    """The document with schema.org's context written out. Any other remote context is refused."""

    def inline(value: Any, depth: int, *, is_context: bool = False) -> Any:
        if depth > MAX_NESTING:
            raise refusal(path, None, TOO_DEEP)
        if isinstance(value, list):
            return [inline(item, depth + 1, is_context=is_context) for item in value]
        if isinstance(value, dict):
            if is_context and isinstance(value.get("@import"), str):
                value = inline(value.pop("@import"), depth, is_context=True) | value
            entries = {key: inline(item, depth + 1, is_context=key == "@context") for key, item in value.items()}
            if not is_context:
                entries |= {key: _titles_as_text(entries[key]) for key in entries.keys() & _TO_THINGS}
            return entries
        if isinstance(value, str) and len(value) > MAX_TERM_LENGTH:
            raise refusal(path, None, TOO_LONG)
        if not (is_context and isinstance(value, str)):
            return value
        if _SCHEMA_ORG.fullmatch(value):
            return _SCHEMA_ORG_CONTEXT
        cause = f"its JSON-LD context {excerpt(value)} is elsewhere, and kgalign fetches none. Put it in the file"
        raise refusal(path, None, cause)

    try:
        return json.dumps(inline(_documents(stream.read().decode()), 0)).encode()
    except json.JSONDecodeError as error:
        cut = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        raise refusal(path, error.lineno, "the file is cut short" if cut else f"it is not JSON: {error.msg}") from error
    except ValueError as error:
        raise refusal(path, None, f"it is not JSON: {error}") from error
    except RecursionError:
        raise refusal(path, None, TOO_DEEP) from None


def _documents(text: str) -> Any:
    """One JSON value or, as in JSON Lines, a list of those that follow each other."""
    decoder = json.JSONDecoder()
    documents: list[Any] = []
    position = 0
    while start := _VALUE.search(text, position):
        document, position = decoder.raw_decode(text, start.start())
        documents.append(document)
    return documents[0] if len(documents) == 1 else documents


def _titles_as_text(value: Any) -> Any:
    """People write `"isPartOf": "The Journal of X"`, which is no IRI whatever the context says."""
    if isinstance(value, list):
        return list(map(_titles_as_text, value))
    return {"@value": value} if isinstance(value, str) and " " in value and "://" not in value else value
