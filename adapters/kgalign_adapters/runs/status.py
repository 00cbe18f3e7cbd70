"""Where a run and its review stand, in the sentences that the terminal and the pages share."""

from kgalign.figures import estimated_percent
from kgalign.known import locate
from kgalign_adapters.messages import excerpt
from kgalign_adapters.runs import audit, layout
from kgalign_adapters.runs.decisions import Verdicts
from kgalign_adapters.runs.opening import Run

_EXAMPLES = 3


def precision_status(run: Run) -> str:
    """How far the links found can be trusted, as a phrase. It is empty if none was found."""
    expected = run.reviewed().expected_precision()
    return "" if expected is None else f"expected precision {estimated_percent(expected)}"


def review_status(run: Run) -> list[str]:
    """What has been decided and measured."""
    decisions = run.decisions()
    if not decisions:
        return []
    accepted, rejected = Verdicts.of(decisions)
    lines = [f"{len(accepted):,} accepted and {len(rejected):,} rejected, in {run.folder / layout.DECISIONS}"]
    lines += unknown_decisions(run)
    if measured := audit.measure(run.proposed, decisions):
        lines.append(str(measured))
    return lines


def unknown_decisions(run: Run) -> list[str]:
    """A warning, with examples, if any decision cannot be applied."""
    left, right = run.proposed.graphs
    unknown = locate(left, right, dict.fromkeys((each.left, each.right) for each in run.decisions()))[1]
    if not unknown:
        return []
    examples = []
    for first, second in unknown[:_EXAMPLES]:
        missing = [iri for iri in (first, second) if iri not in left.index and iri not in right.index]
        examples.append(excerpt(missing[0]) if missing else f"{excerpt(first)} and {excerpt(second)}, of one graph")
    return [
        f"Decisions that name no entity, because an IRI is mistyped or no longer in the graphs: {len(unknown):,} "
        f"({'; '.join(examples)}). They stay in {layout.DECISIONS}, and are not applied."
    ]
