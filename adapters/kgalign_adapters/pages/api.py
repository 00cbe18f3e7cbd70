"""Reviewing a run folder from Python. Each function leaves its links and its report up to date."""

from collections.abc import Iterable
from pathlib import Path

from kgalign.errors import InputError
from kgalign.known import IriPair
from kgalign_adapters import run_layout
from kgalign_adapters.messages import excerpt
from kgalign_adapters.pages.reports import write_report
from kgalign_adapters.pages.reviewing import Change, Review
from kgalign_adapters.runs import AnyRun, ClusterRun, read_run
from kgalign_adapters.runs.decisions import ACCEPT, REJECT, Decision, oriented, unknown_pairs, write_decisions
from kgalign_adapters.runs.output import refresh_output
from kgalign_adapters.runs.saving import write_link_files
from kgalign_adapters.runs.workspace import locked


def report(folder: str | Path) -> Path:
    """Write the run's report and links again, with its decisions applied. Returns the report's path.

    >>> print(report("countries"))
    countries/report.html
    """
    run = read_run(folder)
    with locked(run.folder):
        _refresh(run)
    return run.folder / run_layout.REPORT


def decide(folder: str | Path, *, accept: Iterable[IriPair] = (), reject: Iterable[IriPair] = ()) -> None:
    """Add decisions to the run's log, as answers on the review page do.

    >>> pair = explain("countries", "Ecuador").candidates[0]
    >>> decide("countries", reject=[(pair.left.iri, pair.right.iri)])
    >>> print(explain("countries", "Ecuador").outcome)
    Unmatched: Équateur ... was rejected in review...

    Raises:
        InputError: A pair is not two entities that the run could link. Nothing is recorded then.
    """
    run = read_run(folder)
    made = [Decision(*pair[:2], verdict) for verdict, pairs in ((REJECT, reject), (ACCEPT, accept)) for pair in pairs]
    if unknown := unknown_pairs(run.proposed.graphs, [(each.left, each.right) for each in made]):
        wanted = "both entities of the run" if run.has_clusters else "an entity of each graph"
        raise InputError(f"{' and '.join(map(excerpt, unknown[0]))} are not {wanted}.")
    with locked(run.folder):
        write_decisions(run.folder, [*run.decisions(), *oriented(made, *run.proposed.graphs)])
        _refresh(run)


def learn(folder: str | Path) -> Change:
    """Score the run's open pairs again from its decisions. Returns how many links that added and removed.

    >>> decide("countries", accept=read_links("seeds.tsv"))
    >>> added, removed = learn("countries")

    Raises:
        InputError: No decision is about one of the run's candidates.
    """
    run = read_run(folder)
    if isinstance(run, ClusterRun):
        raise InputError("Only a run on two graphs learns from its decisions. For clusters, run again with --previous.")
    with locked(run.folder):
        change = Review(run).learn()
        _refresh(run)
    return change


def _refresh(run: AnyRun) -> None:
    write_link_files(run.reviewed(), run.folder)
    refresh_output(run)
    write_report(run)
