"""The closing summary of a run."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from kgalign.alignment import Alignment
from kgalign.clusters.result import Clustering, Result
from kgalign.explain.cluster_coverage import bases, coverage
from kgalign.graph import Graph
from kgalign_adapters import run_layout
from kgalign_adapters.runs import AnyRun
from kgalign_adapters.runs.manifest import given_counts
from kgalign_adapters.runs.status import precision_status, review_status
from kgalign_adapters.runs.tables import doubted_rows
from kgalign_cli import console
from kgalign_cli.console import counted, duration

_EXAMPLES = 3
"""Enough to see what a list is like. The run folder has all."""


def summarise(run: AnyRun, *, notes: Sequence[str], output: str | None) -> None:
    result = run.reviewed()
    sections = {
        "Read": [line for graph in result.graphs for line in _graph(graph)],
        "Modalities": [", ".join(run.manifest["modalities"]) or "none: MEAformer had nothing to train on"],
        "Seeds": [_seeds(run.proposed)],
        "Notes": [*result.notes, *notes],
        "Doubted": list(_doubted(run, result)),
        **_found(run, result),
        "Review": review_status(run),
        "Changes": [_changes(run.manifest["changes"])] if "changes" in run.manifest else [],
        "Time": [", ".join(f"{stage} {duration(seconds)}" for stage, seconds in run.manifest["seconds"].items())],
        "Files": list(_files(run, output)),
    }
    _say(sections)


def summarise_review(run: AnyRun) -> None:
    result = run.reviewed()
    clusters = [_sizes(result)] if isinstance(result, Clustering) else []
    links = [f"{len(result):,} written"]
    _say({"Review": review_status(run), "Clusters": clusters, "Links": links, "Files": list(_files(run, None))})


def _say(sections: Mapping[str, Sequence[str]]) -> None:
    console.say()
    for title, lines in sections.items():
        for number, line in enumerate(lines):
            console.say(f"{'' if number else title:<12}{line}", style="bold" if title == "Links" and not number else "")


def _graph(graph: Graph) -> Iterator[str]:
    tables = {"edge": graph.edges, "value": graph.attributes, "name": graph.names, "image": graph.images}
    facts = ", ".join(counted(len(table), noun) for noun, table in tables.items())
    yield f"{graph.source}: {counted(graph.linkable.sum(), 'entity', 'entities')}, {facts}"
    yield from (f"  {note}" for note in graph.notes)


def _seeds(result: Result) -> str:
    seeds, shared = given_counts(result)
    where = "several" if isinstance(result, Clustering) else "both"
    given = f"{seeds:,} used" if seeds else "none"
    return given + (f"; {counted(shared, 'IRI')} in {where} graphs, for which no link is needed" if shared else "")


def _doubted(run: AnyRun, result: Result) -> Iterator[str]:
    if len(result.doubted):
        seeds = counted(len(result.doubted), "seed")
        yield f"The evidence is against {seeds}, listed in {run.folder / run_layout.DOUBTED}"
        yield from (f"  {left} = {right}" for left, right in islice(doubted_rows(result), 1, 1 + _EXAMPLES))


def _found(run: AnyRun, result: Result) -> dict[str, list[str]]:
    if isinstance(result, Clustering):
        return {"Clusters": list(_clusters(result)), "Links": list(_cluster_links(run, result))}
    return {"Duplicates": list(_duplicates(run, result)), "Links": list(_links(run, result))}


def _sizes(clustering: Clustering) -> str:
    if not len(sizes := clustering.sizes()):
        return "none"
    return f"{len(sizes):,}, with {sizes.sum():,} members; the largest has {sizes.max():,}"


def _clusters(clustering: Clustering) -> Iterator[str]:
    yield _sizes(clustering)
    if len(clustering.sizes()):
        for graph, joined, alone in coverage(clustering):
            yield f"  {graph.source}: {joined:,} in a cluster, {alone:,} alone"


def _cluster_links(run: AnyRun, clustering: Clustering) -> Iterator[str]:
    found = len(clustering.found()[0])
    enough = f"a confidence of {clustering.settings.threshold:g} or more"
    if found:
        yield f"{found:,} found with {enough}; {precision_status(run)}"
    else:
        yield f"No new member has {enough}."
    yield from bases(clustering)
    if (total := len(clustering)) != found:
        yield f"{total:,} written in all"


def _duplicates(run: AnyRun, alignment: Alignment) -> Iterator[str]:
    sides = zip(alignment.graphs, alignment.duplicate_groups(), strict=True)
    if groups := [(graph, group) for graph, side in sides for group in side.values()]:
        count = counted(len(groups), "group")
        yield f"{count} of entities that nothing tells apart, listed in {run.folder / run_layout.DUPLICATES}"
        for graph, group in groups[:_EXAMPLES]:
            shown = ", ".join(graph.nodes[node] for node in group[:_EXAMPLES])
            yield f"  {shown}, ..." if len(group) > _EXAMPLES else f"  {shown}"
        yield "Every member is linked." if alignment.settings.many else "One member is linked; --many links them all."


def _links(run: AnyRun, alignment: Alignment) -> Iterator[str]:
    found = len(alignment.chosen())
    enough = f"a confidence of {alignment.settings.threshold:g} or more"
    if found:
        yield f"{found:,} found with {enough}; {precision_status(run)}"
    elif len(alignment.candidates.pairs) or not alignment.basis:  # without candidates, the basis says why
        yield f"Nothing convincing was found: no new pair has {enough}."
    if alignment.basis:
        yield alignment.basis
    if (total := len(alignment)) != found:
        yield f"{total:,} written in all"


def _changes(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {kind}" for kind, count in counts.items()) + " since the previous run"


def _files(run: AnyRun, output: str | None) -> Iterator[str]:
    for name in (run_layout.CLUSTERS, run_layout.LINKS, run_layout.REPORT, run_layout.BAD_LINES, run_layout.CHANGES):
        if (run.folder / name).exists():
            yield str(run.folder / name)
    if output and output != "-":
        yield output
