"""`kgalign align` and `kgalign dedupe`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

import typer

from kgalign.errors import InputError
from kgalign_cli import console
from kgalign_cli.options import (
    GRAPH_KINDS,
    KNOWN,
    METHOD,
    OUTPUT,
    THRESHOLD_HELP,
    GraphArgument,
    MethodFlags,
    ReadingFlags,
    Texts,
    option,
    with_flags,
)

GraphArguments = Annotated[
    list[str], typer.Argument(metavar="KG", help=f"Two or more, each an {GRAPH_KINDS}", show_default=False)
]


@dataclass(frozen=True)
class RunFlags:
    output: Annotated[
        str | None, option("-o --output", "FILE|-", "Also write the links here. The extension sets the format.", OUTPUT)
    ] = None
    run: Annotated[
        Path | None,
        option(
            "--run", "DIR", "The run folder, else a new one in kgalign-runs. An interrupted run carries on.", OUTPUT
        ),
    ] = None
    overwrite: Annotated[bool, option("--overwrite", "", "Replace the run in --run. Its decisions stay.", OUTPUT)] = (
        False
    )
    threshold: Annotated[float | None, option("--threshold", "P", THRESHOLD_HELP, OUTPUT)] = None
    many: Annotated[
        bool | None, option("--many/--no-many", "", "Link every duplicate, as clusters always do.", OUTPUT)
    ] = None
    seeds: Annotated[
        Path | None, option("--seeds", "FILE", "Links that are known: TSV, CSV, RDF, SSSOM or OAEI Alignment.", KNOWN)
    ] = None
    must_agree: Annotated[
        Texts,
        option(
            "--must-agree",
            "PREDICATE[=PREDICATE]",
            "Never join entities whose values of this predicate or column differ. Repeatable.",
            KNOWN,
        ),
    ] = None
    previous: Annotated[
        Path | None, option("--previous", "RUN", "Carry this run's decisions over, and report what changed.", KNOWN)
    ] = None


@dataclass(frozen=True)
class EncodingFlags:
    image_model: Annotated[
        str | None, option("--image-model", "MODEL", "An image encoder's hub name or folder.", METHOD)
    ] = None
    ray: Annotated[str | None, option("--ray", "ADDRESS", "Encode and search on this Ray cluster.", METHOD)] = None


@with_flags
def align(
    graphs: GraphArguments, flags: RunFlags, method: MethodFlags, encoding: EncodingFlags, reading: ReadingFlags
) -> None:
    """Link the entities that two graphs share with owl:sameAs. Three or more graphs give clusters."""
    if len(graphs) < 2:
        raise InputError("align needs two or more graphs. `kgalign dedupe` finds the duplicates within one.")
    _run(graphs, flags, method, encoding, reading)


@with_flags
def dedupe(
    kg: GraphArgument, flags: RunFlags, method: MethodFlags, encoding: EncodingFlags, reading: ReadingFlags
) -> None:
    """Find the entities that one graph or table holds more than once, as clusters."""
    _run([kg], flags, method, encoding, reading)


def _run(
    sources: Sequence[str], flags: RunFlags, method: MethodFlags, encoding: EncodingFlags, reading: ReadingFlags
) -> None:
    settings = method.settings(
        threshold=flags.threshold,
        many=flags.many,
        must_agree=flags.must_agree or None,
        image_model=encoding.image_model,
    )

    from kgalign_adapters.jobs.aligning import Job
    from kgalign_adapters.jobs.reading import ReadingOptions
    from kgalign_cli.summary import summarise

    job = Job(
        sources=sources,
        options=ReadingOptions(**asdict(reading), download="image" not in settings.without),
        settings=settings,
        seeds=flags.seeds,
        config=method.config,
        previous=flags.previous,
        output=flags.output,
        folder=flags.run,
        overwrite=flags.overwrite,
        ray=encoding.ray,
    )
    run, notes = job.run(console.progress_display)
    summarise(run, notes=notes, output=flags.output)
