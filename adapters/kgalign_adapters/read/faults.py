"""How a file is refused."""

import re
from pathlib import Path

from kgalign.errors import InputError
from kgalign_adapters.messages import excerpt
from kgalign_adapters.read.limits import MAX_NESTING, MAX_TERM_LENGTH

TOO_DEEP = f"it nests more than {MAX_NESTING} levels deep, which is the limit"
TOO_LONG = f"a literal, IRI or line is longer than {MAX_TERM_LENGTH:,} characters, which is the limit"


def refusal(path: Path, line: int | None, cause: str) -> InputError:
    return InputError(f"Cannot read {path}{f', line {line}' if line else ''}: {cause.rstrip('.')}.")


def cause_of(error: SyntaxError) -> str:
    """The parser's message without its position."""
    return excerpt(re.sub(r"^Parser error [^:]*: ", "", error.msg))
