"""`kgalign report`: bring a run's report and links up to date with its decisions."""

from kgalign_cli.explain import RunFolder


def report(run: RunFolder) -> None:
    """Write report.html and sameas.nt again, after an edit of decisions.tsv or for a run saved from Python."""
    from kgalign_adapters.pages.report import write_report
    from kgalign_adapters.runs import Run, layout
    from kgalign_adapters.runs.workspace import locked
    from kgalign_adapters.write import write_links
    from kgalign_cli.summary import summarise_review

    opened = Run(run)
    with locked(run):
        write_links(opened.reviewed().links(), run / layout.LINKS)
        write_report(opened)
    summarise_review(opened)
