"""Where a run and its review stand, in the sentences that the terminal and the pages share."""

from functools import cached_property

from kgalign.figures import counted, estimated_percent, percent
from kgalign.known import locate
from kgalign.numerics.rows import among
from kgalign.review.answers import Standing
from kgalign_adapters.messages import excerpt
from kgalign_adapters.runs import layout
from kgalign_adapters.runs.audit import Audit, Population
from kgalign_adapters.runs.decisions import Verdicts, answers_of
from kgalign_adapters.runs.journal import read_journal
from kgalign_adapters.runs.learned import read_learned, rescored
from kgalign_adapters.runs.opening import Run
from kgalign_adapters.runs.output import output_warnings

_EXAMPLES = 3


class Status:
    """A run's review as it is on disk now."""

    def __init__(self, run: Run) -> None:
        self.run, self.decisions, self.journal = run, run.decisions(), read_journal(run.folder)
        self.verdicts = Verdicts.of(self.decisions)
        self.learned = read_learned(run.folder, run.manifest)
        self.standing = Standing(rescored(run.proposed, self.learned), answers_of(self.decisions, *run.proposed.graphs))
        self.expected = self.standing.reviewed.expected_precision()

    @cached_property
    def audit(self) -> Audit | None:
        return Population(self.standing.scored, self.learned).measure(self.decisions, self.journal)

    @cached_property
    def earlier_audit(self) -> Audit | None:
        """That of the run's own links, where learning has since changed them."""
        return self.learned and Population(self.run.proposed, None).measure(self.decisions, self.journal)

    def warnings(self) -> list[str]:
        """Where the links or their files do not follow the decisions."""
        warnings = [*unknown_decisions(self.run), *output_warnings(self.run)]
        if self.learned:
            stand = [among(then, now) for then, now in zip(self.learned.answers, self.standing.answers, strict=True)]
            if revoked := sum(int((~each).sum()) for each in stand):
                warnings.append(
                    f"The confidences were learned from {counted(revoked, 'decision')} that no longer "
                    f"{'stands' if revoked == 1 else 'stand'}. Learn again in `kgalign review`."
                )
        return warnings

    def audit_sentences(self) -> list[str]:
        """What was measured, and whether it bears out the estimate."""
        sentences = []
        if self.audit:
            verdict = "contradicts" if self.audit.contradicts_estimate else "agrees with"
            sentences += [f"{self.audit} That {verdict} the estimate of {estimated_percent(self.audit.expected)}."]
        if earlier := self.earlier_audit:
            sentences += [f"Before learning changed the links, an audit measured {percent(earlier.precision)}."]
        return sentences


def precision_status(run: Run) -> str:
    """How far the links found can be trusted, as a phrase. It is empty if none was found."""
    status = Status(run)
    if status.audit:
        return f"measured precision {percent(status.audit.precision)}"
    return "" if status.expected is None else f"expected precision {estimated_percent(status.expected)}"


def review_status(run: Run) -> list[str]:
    """What has been decided, learned and measured."""
    status, lines = Status(run), []
    if status.decisions:
        accepted, rejected = status.verdicts
        lines.append(f"{len(accepted):,} accepted and {len(rejected):,} rejected, in {run.folder / layout.DECISIONS}")
    if status.learned:
        lines.append(f"The confidences were corrected from {counted(status.learned.answers.total, 'decision')}.")
    return [*lines, *status.audit_sentences(), *status.warnings()]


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
