"""`kgalign evaluate`: links and rankings against gold links."""

from pathlib import Path
from typing import Annotated, Any

import typer

from kgalign_cli import console


def evaluate(
    links: Annotated[
        Path, typer.Argument(metavar="RUN|LINKS", help="A run folder or a file of links.", show_default=False)
    ],
    gold: Annotated[Path, typer.Option(metavar="FILE", help="The true links.", show_default=False)],
    seeds: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Links that count neither as found nor as wanted, as a run's seeds do not."),
    ] = None,
    complete: Annotated[
        bool, typer.Option("--complete", help="The gold has every true link, so any other link is wrong.")
    ] = False,
    clusters: Annotated[
        bool,
        typer.Option("--clusters", help="Score the clusters that chains of links make, as for a run with clusters."),
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Measure precision, recall and F1 against gold links, and Hits@1, Hits@10 and MRR or, for clusters, B-cubed."""
    from kgalign_adapters.jobs.evaluating import score

    figures = score(links, gold, seeds=seeds, complete=complete, clusters=clusters)
    if as_json:
        console.show_json(figures)
    else:
        _show(figures)


def _show(figures: dict[str, Any]) -> None:
    judged, unjudged = figures["links"], figures["unjudged"]
    noun = "pairs" if "b_cubed" in figures else "links"
    lines = {
        f"{noun.capitalize()} judged": f"{judged:,}",
        "Not judged": f"{unjudged:,}" + (", as the gold has neither of their entities" if unjudged else ""),
        "Precision": f"{figures['precision']:.4f} of the {noun} judged",
        "": f"{figures['precision_of_all']:.4f} of all {judged + unjudged:,}, if the gold has every true link",
        "Recall": f"{figures['recall']:.4f}",
        "F1": f"{figures['f1']:.4f}" + (f" of the {noun} judged" if unjudged else ""),
    }
    if "b_cubed" in figures:
        lines["B-cubed"] = "precision {precision:.4f}, recall {recall:.4f}, F1 {f1:.4f}".format(**figures["b_cubed"])
    for title, line in lines.items():
        console.show(f"{title:<14}{line}")
    if "among_all" in figures:
        console.show()
        console.show(f"{'':<22}{'Hits@1':>8}{'Hits@10':>9}{'MRR':>9}", style="bold")
        for title, key in (("Among all entities", "among_all"), ("Among test entities", "among_test")):
            console.show("{:<22}{hits_at_1:>8.4f}{hits_at_10:>9.4f}{mrr:>9.4f}".format(title, **figures[key]))
