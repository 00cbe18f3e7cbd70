"""The report of a run, of whichever kind it is."""

from kgalign.clusters.result import Clustering, Result
from kgalign.graph import Ints
from kgalign_adapters.pages import cluster_report, report
from kgalign_adapters.runs import AnyRun, ClusterRun


def reporter_for(run: AnyRun) -> report.Reporter | cluster_report.ClusterReporter:
    return cluster_report.ClusterReporter(run) if isinstance(run, ClusterRun) else report.Reporter(run)


def write_report(run: AnyRun) -> None:
    reporter_for(run).write()


def pictured_pairs(result: Result) -> tuple[Ints, int]:
    """The nodes whose pictures the pages will want, soonest first; and how many rows of them the report shows."""
    return cluster_report.pictured(result) if isinstance(result, Clustering) else report.pictured_pairs(result)
