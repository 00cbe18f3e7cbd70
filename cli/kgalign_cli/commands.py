"""The commands. Their modules import heavy libraries where they are used, so that help comes at once."""

import os
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from kgalign.errors import InputError
from kgalign_cli import align, benchmark, console, evaluate, explain, export, inspect, merge, report, review

BAD_INPUT, BROKEN_PIPE = 2, 141
"""Exit statuses, as shells have them for a misused command and for SIGPIPE."""

app = typer.Typer(
    help="Find the owl:sameAs links between RDF graphs or tables, or within one, with no rules to write.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(align.align)
app.command()(align.dedupe)
app.command()(evaluate.evaluate)
app.command()(inspect.inspect)
app.command()(explain.explain)
app.command()(review.review)
app.command()(report.report)
app.command()(export.export)
app.command()(merge.merge)
app.command()(benchmark.benchmark)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"kgalign {version('kgalign')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_show_version)] = False,
) -> None:
    pass


def run(arguments: Sequence[str] | None = None) -> None:
    """Run a command. A fault that is not kgalign's own ends in one message, never a traceback."""
    console.say_what_jobs_log()
    try:
        app(arguments, prog_name="kgalign")
    except InputError as error:
        _fail(str(error), error)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails too
        sys.exit(BROKEN_PIPE)
    except OSError as error:
        _fail(": ".join(str(part) for part in (error.filename, error.strerror or error) if part) + ".", error)
    except MemoryError as error:
        _fail("Out of memory.", error)


def _fail(message: str, error: BaseException) -> NoReturn:
    console.say(" ".join([f"Error: {message}", *getattr(error, "__notes__", ())]), style="red")
    sys.exit(BAD_INPUT)
