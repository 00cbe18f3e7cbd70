"""`kgalign benchmark`: the papers' experiment on the papers' data sets."""

from collections.abc import Sequence
from pathlib import Path
from statistics import mean, stdev
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kgalign.errors import InputError
from kgalign_cli import console
from kgalign_cli.options import MethodFlags, with_flags

if TYPE_CHECKING:
    from kgalign_adapters.research.protocol import Measurement

_RANKINGS = {"among_test": "Ranked among the test entities, as in the papers", "among_all": "Ranked among all entities"}


@with_flags
def benchmark(
    folders: Annotated[
        list[Path],
        typer.Argument(metavar="FOLDER...", help="Data sets in MEAformer's or OpenEA's layout.", show_default=False),
    ],
    seed_ratio: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="The share of links given as seeds. Else OpenEA's own folds, or 0.3."),
    ] = None,
    repeats: Annotated[int, typer.Option(metavar="N", min=1, help="How many splits to average over.")] = 1,
    image_vectors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The pickled image vectors, if not in ../../pkls.")
    ] = None,
    names: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The translated names, if not in ../translated_ent_name.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every repeat's figures as JSON.")] = False,
    *,
    method: MethodFlags,
) -> None:
    """Split a research data set's links, align from the seeds, and print Hits@1, Hits@10 and MRR on the rest."""
    settings = method.settings()
    if len(folders) > 1 and (image_vectors or names):
        raise InputError("--image-vectors and --names belong to one data set, so give one folder.")

    from kgalign_adapters.read.research.layouts import load_benchmark
    from kgalign_adapters.research.protocol import measure, splits

    images = "image" not in settings.without
    data_sets = [load_benchmark(path, image_vectors=image_vectors, names=names, images=images) for path in folders]
    for data_set in data_sets:  # a bad split of the last should not cost the training of the first
        splits(data_set, seed_ratio=seed_ratio, repeats=repeats)
    results = []
    for data_set in data_sets:
        with console.progress_display() as progress:
            result = measure(data_set, settings, seed_ratio=seed_ratio, repeats=repeats, progress=progress)
        console.say(f"{result.name} was aligned by: {', '.join(result.modalities) or 'no trained modality'}.")
        results.append(result)
    if as_json:
        console.show_json(list(map(_figures, results)))
    else:
        _show(results)


def _figures(result: "Measurement") -> dict[str, Any]:
    repeats = [{part: scores._asdict() for part, scores in each._asdict().items()} for each in result.repeats]
    return vars(result) | {"repeats": repeats}


def _show(results: Sequence["Measurement"]) -> None:
    width = max(len("Data set"), *(len(result.name) for result in results))
    row = f"{{:<{width}}}{{:>8}}{{:>8}}{{:>16}}{{:>16}}{{:>16}}"
    for ranking, title in _RANKINGS.items():
        console.show(title, style="bold")
        console.show(row.format("Data set", "Seeds", "Test", "Hits@1", "Hits@10", "MRR"))
        for result in results:
            metrics = zip(*(getattr(each, ranking) for each in result.repeats), strict=True)
            console.show(row.format(result.name, f"{result.seeds:,}", f"{result.test:,}", *map(_summary, metrics)))
        console.show()


def _summary(values: Sequence[float]) -> str:
    return f"{mean(values):.3f}" + (f" +- {stdev(values):.3f}" if len(values) > 1 else "")
