"""`kgalign align` and `kgalign dedupe`: their options. The work is in `job`."""

import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from kgalign.errors import InputError
from kgalign_cli import reading
from kgalign_cli.config import settings_from


def _option(name: str, metavar: str | None, text: str, panel: str) -> Any:
    return typer.Option(*name.split(), metavar=metavar or "", help=text, rich_help_panel=panel, show_default=False)


_OUT, _KNOWN, _METHOD = "Output", "What is known", "Method"
Output = Annotated[
    str | None, _option("-o --output", "FILE|-", "Also write the links here. The extension sets the format.", _OUT)
]
RunFolder = Annotated[
    Path | None,
    _option("--run", "DIR", "The run folder, else a new one in kgalign-runs. An interrupted run carries on.", _OUT),
]
Overwrite = Annotated[bool, _option("--overwrite", None, "Replace the run in --run. Its decisions stay.", _OUT)]
Threshold = Annotated[
    float | None, _option("--threshold", "P", "The least confidence of a link. Raise it for fewer, surer links.", _OUT)
]
Many = Annotated[bool | None, _option("--many/--no-many", None, "Link every duplicate, as clusters always do.", _OUT)]
Seeds = Annotated[
    Path | None, _option("--seeds", "FILE", "Links that are known: TSV, CSV, RDF, SSSOM or OAEI Alignment.", _KNOWN)
]
SeedFrom = Annotated[
    str | None, _option("--seed-from", "auto|image|name|value", "Where to find the first links.", _KNOWN)
]
MustAgree = Annotated[
    list[str] | None,
    _option(
        "--must-agree",
        "PREDICATE[=PREDICATE]",
        "Never join entities whose values of this predicate or column differ. Repeatable.",
        _KNOWN,
    ),
]
Previous = Annotated[
    Path | None, _option("--previous", "RUN", "Carry this run's decisions over, and report what changed.", _KNOWN)
]
Without = Annotated[
    list[str] | None,
    _option("--without", "WHAT", "Leave out name, value, image, attribute, relation or graph. Repeatable.", _METHOD),
]
Preset = Annotated[str | None, _option("--preset", "default|paper", "paper is MEAformer as published.", _METHOD)]
Config = Annotated[Path | None, _option("--config", "FILE", "Any settings, in TOML. Options outrank it.", _METHOD)]
Iterative = Annotated[
    bool | None, _option("--iterative/--no-iterative", None, "Train on, with pairs that pass probation.", _METHOD)
]
Replay = Annotated[bool | None, _option("--replay/--no-replay", None, "Train against hard negatives.", _METHOD)]
NameModel = Annotated[str | None, _option("--name-model", "MODEL", "A sentence encoder's hub name or folder.", _METHOD)]
ImageModel = Annotated[str | None, _option("--image-model", "MODEL", "An image encoder's hub name or folder.", _METHOD)]
Device = Annotated[str | None, _option("--device", "auto|cpu|cuda", "auto takes CUDA if there is one.", _METHOD)]
Ray = Annotated[str | None, _option("--ray", "ADDRESS", "Encode and search on this Ray cluster.", _METHOD)]
RandomSeed = Annotated[
    int | None, _option("--random-seed", "N", "The same number gives the same links on a CPU.", _METHOD)
]


def _start(
    sources: Sequence[str],
    *,
    output: Output = None,
    run: RunFolder = None,
    overwrite: Overwrite = False,
    threshold: Threshold = None,
    many: Many = None,
    seeds: Seeds = None,
    seed_from: SeedFrom = None,
    must_agree: MustAgree = None,
    previous: Previous = None,
    without: Without = None,
    preset: Preset = None,
    config: Config = None,
    iterative: Iterative = None,
    replay: Replay = None,
    name_model: NameModel = None,
    image_model: ImageModel = None,
    device: Device = None,
    ray: Ray = None,
    random_seed: RandomSeed = None,
    images: reading.Images = None,
    strict: reading.Strict = False,
    add: reading.Add = None,
    graph: reading.NamedGraph = None,
    base: reading.Base = None,
    types: reading.Types = None,
    read_as: reading.ReadAs = None,
    identify_by: reading.IdentifyBy = None,
    sheet: reading.Sheet = None,
    languages: reading.Languages = None,
    allow_host: reading.AllowHost = None,
    image_timeout: reading.ImageTimeout = reading.DEFAULT_TIMEOUT,
) -> None:
    settings = settings_from(
        config,
        preset=preset,
        threshold=threshold,
        many=many,
        seed_from=seed_from,
        must_agree=must_agree or None,
        without=without or None,
        iterative=iterative,
        replay=replay,
        name_model=name_model,
        image_model=image_model,
        device=device,
        random_seed=random_seed,
    )
    options = reading.ReadingOptions(
        images=images,
        strict=strict,
        add=add,
        graph=graph,
        base=base,
        types=types,
        read_as=read_as,
        identify_by=identify_by,
        sheet=sheet,
        languages=languages,
        allow_host=allow_host,
        image_timeout=image_timeout,
        download="image" not in settings.without,
    )

    from kgalign_cli.job import Job

    Job(
        sources=sources,
        options=options,
        settings=settings,
        seeds=seeds,
        config=config,
        previous=previous,
        output=output,
        folder=run,
        overwrite=overwrite,
        ray=ray,
    ).run()


def _with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of `_start`, which typer finds in its signature."""
    arguments, options = (list(inspect.signature(function).parameters.values()) for function in (command, _start))
    command.__signature__ = inspect.Signature([*arguments[:-1], *options[1:]])  # type: ignore[attr-defined]
    return command


@_with_options
def align(graphs: reading.Sources, **options: Any) -> None:
    """Link the entities that two graphs share with owl:sameAs. Three or more graphs give clusters."""
    if len(graphs) < 2:
        raise InputError("align needs two or more graphs. `kgalign dedupe` finds the duplicates within one.")
    _start(graphs, **options)


@_with_options
def dedupe(kg: reading.Source, **options: Any) -> None:
    """Find the entities that one graph or table holds more than once, as clusters."""
    _start([kg], **options)
