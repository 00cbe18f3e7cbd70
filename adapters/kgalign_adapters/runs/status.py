"""Where a run and its review stand, in the sentences that the terminal and the pages share."""

from kgalign.figures import estimated_percent
from kgalign.known import locate
from kgalign_adapters.runs import audit, layout
from kgalign_adapters.runs.decisions import Verdicts
from kgalign_adapters.runs.opening import Run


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
    if unknown := locate(run.proposed.left, run.proposed.right, accepted | rejected)[1]:
        lines.append(f"Kept but not applied, as an entity is no longer in the graphs: {len(unknown):,}")
    if measured := audit.measure(run.proposed, decisions):
        lines.append(str(measured))
    return lines
