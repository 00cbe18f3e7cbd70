"""`kgalign review`: accept and reject pairs in a browser."""

import signal
import sys
import threading
from contextlib import suppress
from typing import Annotated

import typer

from kgalign_cli import console
from kgalign_cli.options import RunArgument


def review(
    run: RunArgument,
    audit: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Judge N links drawn at random, to measure the precision.")
    ] = None,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="The port on 127.0.0.1; 0 is any free one.")
    ] = 0,
    browser: Annotated[bool, typer.Option(metavar="", help="Open the page, when run from a terminal.")] = True,
) -> None:
    """Accept or reject pairs on a local page, the most useful first. Each decision changes sameas.nt at once."""
    import webbrowser

    from kgalign_adapters.pages.reviewing import review_of
    from kgalign_adapters.pages.server import ReviewServer
    from kgalign_adapters.runs import read_run
    from kgalign_adapters.runs.workspace import locked
    from kgalign_cli.summary import summarise_review

    opened = read_run(run)
    with locked(run), ReviewServer(review_of(opened, audit or 0), port) as server, suppress(KeyboardInterrupt):
        _stop_gently()
        console.say(f"Review at {server.url}")
        console.say("Every decision is saved as it is made. Ctrl-C stops.")
        if browser and sys.stderr.isatty():
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()
    for warning in server.workbench.write_errors():
        console.say(warning, style="yellow")
    summarise_review(opened)


def _stop_gently() -> None:
    """Treat `kill` and a closed terminal as Ctrl-C, so that the report is written a last time."""
    for number in signal.Signals:
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
