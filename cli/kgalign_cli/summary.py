"""The closing summary of a run."""

from collections.abc import Iterator, Mapping, Sequence

from kgalign.alignment import Alignment
from kgalign.graph import Graph
from kgalign_adapters.runs import Run, layout
from kgalign_adapters.runs.status import precision_status, review_status
from kgalign_cli import console
from kgalign_cli.console import counted, duration

_EXAMPLES = 3


def summarise(run: Run, *, notes: Sequence[str], output: str | None) -> None:
    alignment = run.reviewed()
    sections = {
        "Read": [*_graph(alignment.left), *_graph(alignment.right)],
        "Modalities": [", ".join(alignment.modalities) or "none: MEAformer had nothing to train on"],
        "Seeds": [_seeds(run.proposed)],
        "Notes": [*alignment.notes, *notes],
        "Doubted": list(_doubted(run, alignment)),
        "Duplicates": list(_duplicates(run, alignment)),
        "Links": list(_links(run, alignment)),
        "Review": review_status(run),
        "Changes": [_changes(run.manifest["changes"])] if "changes" in run.manifest else [],
        "Time": [", ".join(f"{stage} {duration(seconds)}" for stage, seconds in run.manifest["seconds"].items())],
        "Files": list(_files(run, output)),
    }
    _say(sections)


def summarise_review(run: Run) -> None:
    links = [f"{len(run.reviewed()):,} written"]
    _say({"Review": review_status(run), "Links": links, "Files": list(_files(run, None))})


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


def _seeds(alignment: Alignment) -> str:
    given = f"{len(alignment.seeds):,} used" if len(alignment.seeds) else "none"
    shared = len(alignment.anchors)
    return given + (f"; {counted(shared, 'IRI')} in both graphs, for which no link is needed" if shared else "")


def _doubted(run: Run, alignment: Alignment) -> Iterator[str]:
    if len(alignment.doubted):
        seeds = counted(len(alignment.doubted), "seed")
        yield f"The evidence is against {seeds}, listed in {run.folder / layout.DOUBTED}"
        for left, right in alignment.doubted[:_EXAMPLES].tolist():
            yield f"  {alignment.left.nodes[left]} = {alignment.right.nodes[right]}"


def _duplicates(run: Run, alignment: Alignment) -> Iterator[str]:
    sides = zip(alignment.graphs, alignment.duplicate_groups(), strict=True)
    if groups := [(graph, group) for graph, side in sides for group in side.values()]:
        count = counted(len(groups), "group")
        yield f"{count} of entities that nothing tells apart, listed in {run.folder / layout.DUPLICATES}"
        for graph, group in groups[:_EXAMPLES]:
            yield "  " + ", ".join(graph.nodes[node] for node in group[:_EXAMPLES]) + ", ..." * (len(group) > _EXAMPLES)
        yield "Every member is linked." if alignment.settings.many else "One member is linked; --many links them all."


def _links(run: Run, alignment: Alignment) -> Iterator[str]:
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


def _files(run: Run, output: str | None) -> Iterator[str]:
    for name in (layout.LINKS, layout.REPORT, layout.BAD_LINES, layout.CHANGES):
        if (run.folder / name).exists():
            yield str(run.folder / name)
    if output and output != "-":
        yield output
