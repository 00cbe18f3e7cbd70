"""Where a run and its review stand, in the sentences that the terminal and the pages share."""

from functools import cached_property

from kgalign.clusters.result import Clustering, Result
from kgalign.figures import counted, estimated_percent, percent
from kgalign.known import IriPair, stated_different
from kgalign.numerics.rows import among
from kgalign.review.answers import Standing
from kgalign.review.cluster_standing import ClusterStanding
from kgalign_adapters import run_layout
from kgalign_adapters.messages import excerpt
from kgalign_adapters.runs.audit import Audit, Population
from kgalign_adapters.runs.decisions import Verdicts, answers_of, cluster_answers, unknown_pairs
from kgalign_adapters.runs.journal import read_journal
from kgalign_adapters.runs.learned import Learned, read_learned, rescored
from kgalign_adapters.runs.opening import AnyRun, ClusterRun, Run
from kgalign_adapters.runs.output import output_warnings

_EXAMPLES = 3
"""Enough to see what a warning is about."""


class Status:
    """A run's review as it is on disk now."""

    standing: Standing | ClusterStanding
    learned: Learned | None = None

    def __init__(self, run: AnyRun) -> None:
        self.run, self.decisions, self.journal = run, run.decisions(), read_journal(run.folder)
        self.verdicts = Verdicts.of(self.decisions, one_to_one=not run.has_clusters)

    @cached_property
    def expected(self) -> float | None:
        return self.standing.reviewed.expected_precision()

    @cached_property
    def audit(self) -> Audit | None:
        return Population(self.standing.scored, self.learned).measure(self.decisions, self.journal)

    @cached_property
    def earlier_audit(self) -> Audit | None:
        """That of the run's own links, where learning has since changed them."""
        return self.learned and Population(self.run.proposed, None).measure(self.decisions, self.journal)

    def warnings(self) -> list[str]:
        """Where the links or their files do not follow the decisions."""
        return [*unknown_decisions(self.run), *output_warnings(self.run)]

    def audit_sentences(self) -> list[str]:
        """What was measured, and whether it bears out the estimate."""
        sentences = []
        if self.audit:
            verdict = "contradicts" if self.audit.contradicts_estimate else "agrees with"
            sentences += [f"{self.audit} That {verdict} the estimate of {estimated_percent(self.audit.expected)}."]
        if earlier := self.earlier_audit:
            sentences += [f"Before learning changed the links, an audit measured {percent(earlier.precision)}."]
        return sentences


class LinkStatus(Status):
    standing: Standing

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.learned = read_learned(run.folder, run.manifest)
        self.standing = Standing(rescored(run.proposed, self.learned), answers_of(self.decisions, *run.proposed.graphs))

    def warnings(self) -> list[str]:
        warnings = super().warnings()
        if barred := [
            pair for pair in sorted(self.verdicts.accepted) if stated_different(self.run.proposed.graphs, pair)
        ]:
            warnings.append(
                "Accepted pairs that are not applied, because a graph states them to be different: "
                f"{len(barred):,} ({_examples(barred)})."
            )
        if self.learned:
            stand = [among(then, now) for then, now in zip(self.learned.answers, self.standing.answers, strict=True)]
            if revoked := sum(int((~each).sum()) for each in stand):
                warnings.append(
                    f"The confidences were learned from {counted(revoked, 'decision')} that no longer "
                    f"{'stands' if revoked == 1 else 'stand'}. Learn again in `kgalign review`."
                )
        return warnings


class ClusterStatus(Status):
    standing: ClusterStanding

    def __init__(self, run: ClusterRun) -> None:
        super().__init__(run)
        self.standing = ClusterStanding(run.proposed, cluster_answers(self.decisions, run.proposed.numbering))

    def warnings(self) -> list[str]:
        return [*super().warnings(), *unapplied_links(self.standing.reviewed)]


def status_of(run: AnyRun) -> Status:
    return ClusterStatus(run) if isinstance(run, ClusterRun) else LinkStatus(run)


def unapplied_links(result: Result) -> list[str]:
    """A warning, with examples, if the clusters part any pair that was given as one thing."""
    if not isinstance(result, Clustering) or (joined := result.is_joined(result.rules.together)).all():
        return []
    parted = result.numbering.named(result.rules.together[~joined])
    return [
        "Seeds and accepted pairs that are not applied, because their cluster would hold a pair that was rejected, is "
        f"stated to be different or breaks --must-agree: {len(parted):,} ({_examples(parted)})."
    ]


def precision_status(run: AnyRun) -> str:
    """How far the links found can be trusted, as a phrase. It is empty if none was found."""
    status = status_of(run)
    if status.audit:
        return f"measured precision {percent(status.audit.precision)}"
    return "" if status.expected is None else f"expected precision {estimated_percent(status.expected)}"


def review_status(run: AnyRun) -> list[str]:
    """What has been decided, learned and measured."""
    status, lines = status_of(run), []
    if status.decisions:
        accepted, rejected = status.verdicts
        lines.append(
            f"{len(accepted):,} accepted and {len(rejected):,} rejected, in {run.folder / run_layout.DECISIONS}"
        )
    if status.learned:
        lines.append(f"The confidences were corrected from {counted(status.learned.answers.total, 'decision')}.")
    return [*lines, *status.audit_sentences(), *status.warnings()]


def unknown_decisions(run: AnyRun) -> list[str]:
    """A warning, with examples, if any decision cannot be applied."""
    graphs = run.proposed.graphs
    unknown = unknown_pairs(graphs, dict.fromkeys((each.left, each.right) for each in run.decisions()))
    if not unknown:
        return []
    examples = []
    for first, second in unknown[:_EXAMPLES]:
        missing = [iri for iri in (first, second) if not any(iri in graph.index for graph in graphs)]
        examples.append(excerpt(missing[0]) if missing else f"{excerpt(first)} and {excerpt(second)}, of one graph")
    return [
        f"Decisions that name no entity, because an IRI is mistyped or no longer in the graphs: {len(unknown):,} "
        f"({'; '.join(examples)}). They stay in {run_layout.DECISIONS}, and are not applied."
    ]


def _examples(pairs: list[IriPair]) -> str:
    return "; ".join(" = ".join(map(excerpt, pair)) for pair in pairs[:_EXAMPLES])
