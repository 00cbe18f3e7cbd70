"""The `kgalign` command. It imports nothing of its own until it can answer Ctrl-C."""

import atexit
import gc
import sys
from collections.abc import Sequence

INTERRUPTED = 130
"""The exit status that shells have for SIGINT."""
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
"""Far above Python's own, as imports and graphs make millions of objects that all stay alive."""


def main(arguments: Sequence[str] | None = None) -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # they need no last search for garbage
    try:
        from kgalign_cli.commands import run

        run(arguments)
    except (KeyboardInterrupt, Exception) as error:
        if not _comes_from_ctrl_c(error):
            raise
        sys.exit(INTERRUPTED)


def _comes_from_ctrl_c(error: BaseException | None) -> bool:
    """An import that is interrupted may fail with another error."""
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return error is not None
