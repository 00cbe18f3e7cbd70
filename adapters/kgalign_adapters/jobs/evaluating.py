"""`kgalign evaluate`: a run, or a file of links, against a gold file."""

import logging
from collections.abc import Iterable, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

from kgalign.alignment import Alignment
from kgalign.clusters.numbering import Numbering
from kgalign.errors import InputError
from kgalign.evaluation import score_clusters, score_links, score_ranking
from kgalign.known import IriPair, locate
from kgalign_adapters import run_layout
from kgalign_adapters.iris import valid_iri
from kgalign_adapters.read.link_files import KnownPairs, read_links, read_pairs
from kgalign_adapters.runs import AnyRun, ClusterRun, Run, read_run

Pairs = Sequence[IriPair]
_log = logging.getLogger(__name__)


def score(links: Path, gold: Path, *, seeds: Path | None, complete: bool, clusters: bool) -> dict[str, Any]:
    """The figures, as `--json` prints them. `links` is a run folder or a file."""
    run = read_run(links) if links.is_dir() else None
    graphs = run.proposed.graphs if run else ()
    truth = read_pairs(gold, *graphs)
    given = read_pairs(seeds, *graphs).same if seeds else []
    if not truth.same and not complete:
        raise InputError(f"The gold file {gold} holds no links. If there really are none, add --complete.")
    if run is None:
        scoring = _of_clusters if clusters or links.name == run_layout.CLUSTERS else _of_links
        return scoring(read_links(links), truth, given, complete)
    if clusters or isinstance(run, ClusterRun):
        return _of_clustered_run(run, truth, given, complete)
    return _of_run(run, truth, given, complete)


def _comparable(links: Pairs, truth: KnownPairs, seeds: Pairs) -> dict[str, Any]:
    """Links are written with valid IRIs, so all are compared in that form."""
    links, seeds, gold, wrong = ([(valid_iri(a), valid_iri(b)) for a, b in pairs] for pairs in (links, seeds, *truth))
    if links and gold and {iri for pair in links for iri in pair}.isdisjoint(iri for pair in gold for iri in pair):
        _log.warning("No link has an entity of the gold links. Are they for the same graphs?")
    return {"links": links, "gold": gold, "seeds": seeds, "wrong": wrong}


def _of_links(links: Pairs, truth: KnownPairs, seeds: Pairs, complete: bool) -> dict[str, Any]:
    return score_links(**_comparable(links, truth, seeds), complete=complete)._asdict()


def _of_clusters(
    links: Pairs, truth: KnownPairs, seeds: Pairs, complete: bool, entities: Iterable[str] = ()
) -> dict[str, Any]:
    pairwise, b_cubed = score_clusters(**_comparable(links, truth, seeds), complete=complete, entities=entities)
    return pairwise._asdict() | {"b_cubed": b_cubed._asdict()}


def _of_clustered_run(run: AnyRun, truth: KnownPairs, seeds: Pairs, complete: bool) -> dict[str, Any]:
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
        _log.info(f"{len(unknown):,} of {len(gold):,} gold links name an unknown entity, and count as missed.")


def _of_run(run: Run, truth: KnownPairs, seeds: Pairs, complete: bool) -> dict[str, Any]:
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
