"""`kgalign report`: bring a run's report and links up to date with its decisions."""

from kgalign_cli.options import RunArgument


def report(run: RunArgument) -> None:
    """Write report.html and the links again, after an edit of decisions.tsv or for a run saved from Python."""
    from kgalign_adapters.pages import api
    from kgalign_adapters.runs import read_run
    from kgalign_cli.summary import summarise_review

    api.report(run)
    summarise_review(read_run(run))
