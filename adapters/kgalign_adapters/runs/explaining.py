"""Explanations of a run folder, with its decisions applied."""

from collections.abc import Sequence
from dataclasses import replace

from kgalign.alignment import Alignment
from kgalign.explain.explainer import Explainer
from kgalign.known import locate
from kgalign_adapters.runs.decisions import Decision, Verdicts, decided


def explainer_of(proposed: Alignment, decisions: Sequence[Decision]) -> Explainer:
    bare = replace(proposed, candidates=replace(proposed.candidates, features={}))  # which spares copying them
    return Explainer(proposed, decided(bare, decisions), locate(*proposed.graphs, Verdicts.of(decisions).accepted)[0])
