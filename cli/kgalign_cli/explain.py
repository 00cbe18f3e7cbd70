"""`kgalign explain`: why an entity was linked, or was not."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kgalign.figures import probability
from kgalign_cli import console
from kgalign_cli.options import RunArgument

if TYPE_CHECKING:
    from kgalign.explain.comparison import Comparison
    from kgalign.explain.evidence import Evidence
    from kgalign.explain.explanation import NamedMember

_FACTS_SHOWN, _MEMBERS_SHOWN = 8, 20
"""So that a candidate, or a cluster, fits a screen. `--json` has all."""


def explain(
    run: RunArgument,
    name_or_iri: Annotated[
        str, typer.Argument(metavar="NAME|IRI", help="An entity of any of the graphs.", show_default=False)
    ],
    top: Annotated[int, typer.Option(metavar="N", min=1, help="How many candidates to show.")] = 3,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with every fact and feature.")] = False,
) -> None:
    """Show an entity's best candidates with the facts for and against each, or why it has no link."""
    from kgalign.explain.comparison import SIDES
    from kgalign_adapters.runs import explaining

    explanation = explaining.explain(run, name_or_iri, top=top)
    entity, side = explanation.entity, SIDES.index(explanation.entity.side)
    if as_json:
        candidates = [_as_json(comparison, side) for comparison in explanation.candidates]
        told = {"outcome": explanation.outcome, "threshold": explanation.threshold, "candidates": candidates}
        cluster = {"cluster": [member._asdict() for member in explanation.cluster]} if explanation.cluster else {}
        console.show_json(asdict(entity) | told | cluster)
        return
    console.show(f"{entity.name} <{entity.iri}>", style="bold")
    console.show(explanation.outcome)
    _show_cluster(explanation.cluster)
    _show_numbers("Modality weights: ", entity.modality_weights)
    for number, comparison in enumerate(explanation.candidates, 1):
        _show(number, comparison, side)


def _as_json(comparison: "Comparison", side: int) -> dict[str, Any]:
    fields = asdict(comparison)
    other = (fields.pop("left"), fields.pop("right"))[1 - side]
    return {
        "iri": other["iri"],
        "name": other["name"],
        "graph": other["graph"],
        **fields,
        "modality_weights": other["modality_weights"],
    }


def _show_cluster(members: Sequence["NamedMember"]) -> None:
    for graph, iri, name, confidence in members[:_MEMBERS_SHOWN]:
        console.show(f"  {probability(confidence)}  kg{graph}  {name} <{iri}>")
    if len(members) > _MEMBERS_SHOWN:
        console.show(f"  and {len(members) - _MEMBERS_SHOWN:,} more, which --json lists")


def _show(number: int, comparison: "Comparison", side: int) -> None:
    other = (comparison.left, comparison.right)[1 - side]
    confidence = "" if comparison.confidence is None else f"confidence {probability(comparison.confidence)}, "
    console.show()
    console.show(f"{number}. {other.name} <{other.iri}>: {confidence}{comparison.status}", style="bold")
    _show_numbers("   By modality: ", comparison.modality_similarities)
    _show_numbers("   Similarities: ", comparison.similarities)
    for objection in list(comparison.objections)[:_FACTS_SHOWN]:
        console.show(f"   The scorer counts against it: {objection}")
    _show_facts("+", comparison.facts_for, "green")
    _show_facts("-", comparison.facts_against, "red")
    if not comparison.facts_for and not comparison.facts_against:
        console.show("   They share no value and no linked neighbour, and none conflict.")


def _show_numbers(title: str, numbers: Mapping[str, float | None]) -> None:
    if numbers:
        shown = (f"{name} {'missing' if value is None else f'{value:.2f}'}" for name, value in numbers.items())
        console.show(title + ", ".join(shown))


def _show_facts(sign: str, facts: Sequence["Evidence"], style: str) -> None:
    for fact in facts[:_FACTS_SHOWN]:
        sides = f"{fact.left_relation}: {fact.left_value} | {fact.right_relation}: {fact.right_value}"
        usually = f" (agree on {fact.agreement:.0%} of links)" if fact.agreement else ""
        console.show(f"   {sign} {fact.how}: {sides}{usually}", style=style)
    if len(facts) > _FACTS_SHOWN:
        console.show(f"   {sign} and {len(facts) - _FACTS_SHOWN:,} more, which --json lists", style=style)
