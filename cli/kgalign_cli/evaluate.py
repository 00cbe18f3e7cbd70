"""`kgalign evaluate`: links and rankings against gold links."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kgalign.errors import InputError
from kgalign_cli import console

if TYPE_CHECKING:
    from kgalign_adapters.read.link_files import KnownPairs
    from kgalign_adapters.runs import Run

Pairs = Sequence[tuple[str, str]]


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
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Measure precision, recall and F1 against gold links, and for a run also Hits@1, Hits@10 and MRR."""
    from kgalign_adapters.read.link_files import read_links, read_pairs
    from kgalign_adapters.runs import Run

    run = Run(links) if links.is_dir() else None
    graphs = run.proposed.graphs if run else ()
    truth = read_pairs(gold, *graphs)
    given = read_pairs(seeds, *graphs).same if seeds else []
    if not truth.same and not complete:
        raise InputError(f"The gold file {gold} holds no links. If there really are none, add --complete.")
    figures = _of_run(run, truth, given, complete) if run else _of_links(read_links(links), truth, given, complete)
    if as_json:
        console.show_json(figures)
    else:
        _show(figures)


def _of_links(links: Pairs, truth: "KnownPairs", seeds: Pairs, complete: bool) -> dict[str, Any]:
    """Links are written with valid IRIs, so all are compared in that form."""
    from kgalign.evaluation import score_links
    from kgalign_adapters.iris import valid_iri

    links, seeds, gold, wrong = ([(valid_iri(a), valid_iri(b)) for a, b in pairs] for pairs in (links, seeds, *truth))
    scores = score_links(links, gold, seeds=seeds, wrong=wrong, complete=complete)
    if links and gold and {iri for pair in links for iri in pair}.isdisjoint(iri for pair in gold for iri in pair):
        console.say("No link has an entity of the gold links. Are they for the same graphs?", style="yellow")
    return scores._asdict()


def _of_run(run: "Run", truth: "KnownPairs", seeds: Pairs, complete: bool) -> dict[str, Any]:
    from kgalign.evaluation import score_ranking
    from kgalign.known import locate

    alignment, gold = run.whole(), truth.same
    left, right = alignment.left, alignment.right
    located, unknown = locate(left, right, gold)
    if gold and not located:
        raise InputError(
            f"No gold link joins an entity of {left.source} with one of {right.source} "
            f"(the first is {' = '.join(gold[0])}). Gold links are pairs of full IRIs, spelled as in the graphs."
        )
    if unknown:
        console.say(f"{len(unknown):,} of {len(gold):,} gold links name an unknown entity, and count as missed.")

    given = [*seeds, *((left.nodes[node], right.nodes[other]) for node, other in run.proposed.seeds.tolist())]
    set_aside = set(map(frozenset, seeds))
    among_all, among_test = score_ranking(alignment, [pair for pair in gold if frozenset(pair) not in set_aside])
    return _of_links([link[:2] for link in alignment], truth, given, complete) | {
        "among_all": among_all._asdict(),
        "among_test": among_test._asdict(),
    }


def _show(figures: dict[str, Any]) -> None:
    judged, unjudged = figures["links"], figures["unjudged"]
    lines = {
        "Links judged": f"{judged:,}",
        "Not judged": f"{unjudged:,}" + (", as the gold has neither of their entities" if unjudged else ""),
        "Precision": f"{figures['precision']:.4f} of the links judged",
        "": f"{figures['precision_of_all']:.4f} of all {judged + unjudged:,}, if the gold has every true link",
        "Recall": f"{figures['recall']:.4f}",
        "F1": f"{figures['f1']:.4f}" + (" of the links judged" if unjudged else ""),
    }
    for title, line in lines.items():
        console.show(f"{title:<14}{line}")
    if "among_all" in figures:
        console.show()
        console.show(f"{'':<22}{'Hits@1':>8}{'Hits@10':>9}{'MRR':>9}", style="bold")
        for title, key in (("Among all entities", "among_all"), ("Among test entities", "among_test")):
            console.show("{:<22}{hits_at_1:>8.4f}{hits_at_10:>9.4f}{mrr:>9.4f}".format(title, **figures[key]))
