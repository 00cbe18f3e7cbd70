"""`kgalign merge`: one graph out of a run's inputs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kgalign_cli import console
from kgalign_cli.console import counted
from kgalign_cli.options import RunArgument

if TYPE_CHECKING:
    from kgalign_adapters.write.merged.conflicts import Conflict

_CONFLICTS_SHOWN, _VALUES_SHOWN = 3, 4
"""Enough to see what the conflicts are like. Their file has all."""


def merge(
    run: RunArgument,
    output: Annotated[
        str,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE|-",
            help="A .nt, .ttl, .nq or .trig file. The last two keep each triple's source as its graph.",
            show_default=False,
        ),
    ],
    prefer: Annotated[
        list[str] | None,
        typer.Option(
            metavar="GRAPH|IRI",
            help="Keep the IRIs of this graph, such as kg2, or those that start so, not the first graph's. Repeatable.",
        ),
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="P", help="The least confidence of a link. Raise it to merge less.")
    ] = None,
    conflicts: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Where to list the values that disagree, if not in FILE.conflicts.tsv."),
    ] = None,
) -> None:
    """Write one graph with all of a run's triples, in which each cluster is one entity."""
    from kgalign_adapters.runs import merging, read_run
    from kgalign_adapters.runs.status import unknown_decisions
    from kgalign_adapters.write import STANDARD_OUTPUT

    is_file = output != STANDARD_OUTPUT
    if conflicts is None and is_file:
        conflicts = Path(f"{output}.conflicts.tsv")
    opened = read_run(run)
    with console.progress_display() as progress:
        result = merging.merge(
            opened.reviewed(),
            output,
            prefer=prefer or (),
            threshold=threshold,
            conflicts_to=conflicts,
            progress=progress,
        )
    for note in [*unknown_decisions(opened), *result.notes]:
        console.say(note, style="yellow")
    console.say(
        f"Wrote {counted(result.triples, 'triple')} and {counted(result.links, 'owl:sameAs link')} to "
        f"{output if is_file else 'standard output'}, with {counted(result.clusters, 'cluster')} merged."
    )
    if not result.conflicts:
        console.say("No members of a cluster disagree.")
        return
    listed = f"They are listed in {conflicts}" if conflicts else "--conflicts FILE lists them all"
    console.say(f"Members disagree in {counted(len(result.conflicts), 'case')}, and all values are kept. {listed}.")
    for conflict in result.conflicts[:_CONFLICTS_SHOWN]:
        console.say(f"  {_in_a_line(conflict)}")


def _in_a_line(conflict: "Conflict") -> str:
    from kgalign.explain.labels import clipped, plain_name

    values = list(dict.fromkeys(f"{clipped(each.value, 60)} ({each.graph})" for each in conflict.statements))
    shown = values if len(values) <= _VALUES_SHOWN else [*values[: _VALUES_SHOWN - 1], "...", values[-1]]
    return f"{conflict.name or conflict.entity}, {plain_name(conflict.statements[0].predicate)}: {' | '.join(shown)}"
