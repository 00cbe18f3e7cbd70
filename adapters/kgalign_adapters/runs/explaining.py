"""Explanations from a run folder."""

from pathlib import Path

from kgalign import explain as explanations
from kgalign.explain import Explanation
from kgalign_adapters.iris import expand
from kgalign_adapters.runs.decisions import answers_of, cluster_answers
from kgalign_adapters.runs.opening import ClusterRun, read_run


def explain(folder: str | Path, entity: str, *, top: int = 3) -> Explanation:
    """Why an entity of any of the graphs was linked, or was not, with the review's decisions applied.

    >>> print(explain("countries", "Ecuador").outcome)
    Linked to Équateur ...

    Args:
        entity: Its IRI, which may have a well-known prefix; its name; or a part of its name that no other has.
        top: How many candidates to compare it with.

    Raises:
        InputError: No entity fits, or several do.
    """
    run = read_run(folder)
    graphs = run.proposed.graphs
    wanted = entity if any(entity in graph.index for graph in graphs) else expand(entity)
    if isinstance(run, ClusterRun):
        answers = cluster_answers(run.decisions(), run.proposed.numbering)
        return explanations.explain(run.proposed, wanted, top=top, answers=answers)
    return explanations.explain(run.scored(), wanted, top=top, answers=answers_of(run.decisions(), *graphs))
