"""`kgalign inspect`: what was read from a graph, as what, and what was left out."""

from collections import Counter
from typing import Any

from kgalign.errors import InputError
from kgalign.graph import FROM_IRI, Graph, Ints
from kgalign.progress import Progress
from kgalign_adapters.jobs.reading import ReadingOptions, read_sides
from kgalign_adapters.read.meaning.building import Reading

_EXAMPLES = 3
"""Entities, spread over the graph, that show what its IRIs and names are like."""


def inspect_graph(source: str, options: ReadingOptions, progress: Progress, *, check_images: bool) -> dict[str, Any]:
    """The findings, as `--json` prints them."""
    (found,) = read_sides([source], options, progress)
    if not found.triples:
        raise InputError(found.obstacle)
    facts = _facts(found)
    if check_images:
        facts["image_links"] = _open_images(found.graph, progress)
    return facts


def _facts(found: Reading) -> dict[str, Any]:
    graph = found.graph
    names, images, types = (rows[graph.linkable[rows[:, 0]]] for rows in (graph.names, graph.images, graph.types))
    stated = names[names[:, 1] != FROM_IRI]

    def entities_in(rows: Ints) -> int:
        return len({node for node in rows.ravel().tolist() if graph.linkable[node]})

    best_names = dict(names[::-1, ::2].tolist())
    examples = graph.linkable.nonzero()[0].tolist()
    return {
        "source": graph.source,
        "triples": found.triples,
        "entities": len(examples),
        "entities_with": {
            "a stated name": entities_in(stated[:, 0]),
            "a name from the IRI": len(names) - len(stated),
            "an image link": entities_in(images[:, 0]),
            "a relation": entities_in(graph.edges[:, ::2]),
            "an attribute": entities_in(graph.attributes[:, 0]),
        },
        "examples": {
            graph.nodes[node]: graph.literals[best_names[node]].text if node in best_names else ""
            for node in examples[:: len(examples) // _EXAMPLES + 1]
        },
        "types": _ranked(Counter(graph.nodes[node] for node in types[:, 1].tolist())),
        "languages": _ranked(Counter(graph.literals[name].language or "none" for name in stated[:, 2].tolist())),
        "columns": found.columns,
        "predicates": found.uses,
        "not_linked": found.unlinkable,
        "bad_lines": [{**line._asdict(), "file": str(line.file)} for line in found.bad_lines],
        "notes": [note for note in dict.fromkeys([*graph.notes, *found.warnings]) if note not in found.obstacle],
        "obstacle": found.obstacle,
    }


def _open_images(graph: Graph, progress: Progress) -> dict[str, int]:
    files = progress(graph.read_images(graph.image_links), "Opening images", len(graph.image_links))
    return _ranked(Counter("opened" if isinstance(file, bytes) else file.reason for file in files))


def _ranked(counts: Counter[str]) -> dict[str, int]:
    return dict(counts.most_common())
