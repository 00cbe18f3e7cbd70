"""`kgalign evaluate`: links and rankings against gold links."""

from collections.abc import Iterable, Sequence
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kgalign.errors import InputError
from kgalign_cli import console

if TYPE_CHECKING:
    from kgalign_adapters.read.link_files import KnownPairs
    from kgalign_adapters.runs import AnyRun, Run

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
    clusters: Annotated[
        bool,
        typer.Option("--clusters", help="Score the clusters that chains of links make, as for a run with clusters."),
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Measure precision, recall and F1 against gold links, and Hits@1, Hits@10 and MRR or, for clusters, B-cubed."""
    from kgalign_adapters.read.link_files import read_links, read_pairs
    from kgalign_adapters.runs import ClusterRun, read_run

    run = read_run(links) if links.is_dir() else None
    graphs = run.proposed.graphs if run else ()
    truth = read_pairs(gold, *graphs)
    given = read_pairs(seeds, *graphs).same if seeds else []
    if not truth.same and not complete:
        raise InputError(f"The gold file {gold} holds no links. If there really are none, add --complete.")
    if run is None:
        found = read_links(links)
        figures = _of_clusters(found, truth, given, complete) if clusters else _of_links(found, truth, given, complete)
    elif clusters or isinstance(run, ClusterRun):
        figures = _of_clustered_run(run, truth, given, complete)
    else:
        figures = _of_run(run, truth, given, complete)
    if as_json:
        console.show_json(figures)
    else:
        _show(figures)


def _comparable(links: Pairs, truth: "KnownPairs", seeds: Pairs) -> dict[str, Any]:
    """Links are written with valid IRIs, so all are compared in that form."""
    from kgalign_adapters.iris import valid_iri

    links, seeds, gold, wrong = ([(valid_iri(a), valid_iri(b)) for a, b in pairs] for pairs in (links, seeds, *truth))
    if links and gold and {iri for pair in links for iri in pair}.isdisjoint(iri for pair in gold for iri in pair):
        console.say("No link has an entity of the gold links. Are they for the same graphs?", style="yellow")
    return {"links": links, "gold": gold, "seeds": seeds, "wrong": wrong}


def _of_links(links: Pairs, truth: "KnownPairs", seeds: Pairs, complete: bool) -> dict[str, Any]:
    from kgalign.evaluation import score_links

    return score_links(**_comparable(links, truth, seeds), complete=complete)._asdict()


def _of_clusters(
    links: Pairs, truth: "KnownPairs", seeds: Pairs, complete: bool, entities: Iterable[str] = ()
) -> dict[str, Any]:
    from kgalign.evaluation import score_clusters

    pairwise, b_cubed = score_clusters(**_comparable(links, truth, seeds), complete=complete, entities=entities)
    return pairwise._asdict() | {"b_cubed": b_cubed._asdict()}


def _of_clustered_run(run: "AnyRun", truth: "KnownPairs", seeds: Pairs, complete: bool) -> dict[str, Any]:
    from kgalign.alignment import Alignment
    from kgalign.clusters.numbering import Numbering
    from kgalign_adapters.iris import valid_iri

    proposed, numbering = run.proposed, Numbering(run.proposed.graphs)
    _check_gold(
        truth.same, numbering.unknown(truth.same), f"two entities of {', '.join(g.source for g in proposed.graphs)}"
    )
    given = numbering.across((0, 1), proposed.seeds) if isinstance(proposed, Alignment) else proposed.rules.together
    links, entities = [link[:2] for link in run.reviewed()], compress(numbering.iris, numbering.linkable)
    return _of_clusters(links, truth, [*seeds, *numbering.named(given)], complete, map(valid_iri, entities))


def _check_gold(gold: Pairs, unknown: Pairs, ends: str) -> None:
    if gold and len(unknown) == len(gold):
        raise InputError(
            f"No gold link joins {ends} (the first is {' = '.join(gold[0])}). "
            "Gold links are pairs of full IRIs, spelled as in the graphs."
        )
    if unknown:
        console.say(f"{len(unknown):,} of {len(gold):,} gold links name an unknown entity, and count as missed.")


def _of_run(run: "Run", truth: "KnownPairs", seeds: Pairs, complete: bool) -> dict[str, Any]:
    from kgalign.evaluation import score_ranking
    from kgalign.known import locate

    alignment, gold = run.whole(), truth.same
    left, right = alignment.left, alignment.right
    _check_gold(gold, locate(left, right, gold)[1], f"an entity of {left.source} with one of {right.source}")

    given = [*seeds, *((left.nodes[node], right.nodes[other]) for node, other in run.proposed.seeds.tolist())]
    set_aside = set(map(frozenset, seeds))
    among_all, among_test = score_ranking(alignment, [pair for pair in gold if frozenset(pair) not in set_aside])
    return _of_links([link[:2] for link in alignment], truth, given, complete) | {
        "among_all": among_all._asdict(),
        "among_test": among_test._asdict(),
    }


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
