"""The text of a table."""

from io import TextIOWrapper
from pathlib import Path

from kgalign_adapters.read.faults import refusal
from kgalign_adapters.read.formats import check_text_table
from kgalign_adapters.read.streams import opened


def read_text(path: Path) -> str:
    """The whole file, with every line ending as a line feed."""
    check_text_table(path)
    with opened(path) as stream:
        try:
            return TextIOWrapper(stream, "utf-8").read()  # type: ignore[type-var]
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise refusal(path, line, "it is not UTF-8 text. Save it as CSV UTF-8") from error
