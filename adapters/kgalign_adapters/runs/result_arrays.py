"""An `Alignment` or a `Clustering` as named arrays, and back."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from kgalign.alignment import Alignment, Candidates
from kgalign.clusters.joining import candidates_of
from kgalign.clusters.numbering import GraphPair, Numbering
from kgalign.clusters.result import Clustering
from kgalign.graph import Floats, Graph
from kgalign.resolve.clustering import Clusters, Rules
from kgalign.settings import Settings
from kgalign_adapters.runs.arrays import Arrays
from kgalign_adapters.runs.manifest import correspondence_from, settings_from

Entries = Mapping[str, Any]


def stacked(parts: Iterable[Arrays]) -> Arrays:
    """Several sets of arrays as one, each under its number."""
    return {f"{number}/{name}": array for number, part in enumerate(parts) for name, array in part.items()}


def under(prefix: str | int, arrays: Arrays) -> dict[str, Any]:
    """The arrays whose names start with the prefix, without it."""
    return {name.removeprefix(f"{prefix}/"): array for name, array in arrays.items() if name.startswith(f"{prefix}/")}


def alignment_arrays(alignment: Alignment) -> Arrays:
    return {
        "pairs": alignment.candidates.pairs,
        "confidence": alignment.candidates.confidence,
        **{f"feature/{name}": values for name, values in alignment.candidates.features.items()},
        **{f"fitted/{name}": values for name, values in alignment.fitted.items()},
        "seeds": alignment.seeds,
        "anchors": alignment.anchors,
        "forbidden": alignment.forbidden,
        "doubted": alignment.doubted,
        "duplicates/left": alignment.duplicates[0],
        "duplicates/right": alignment.duplicates[1],
        "modality_weights": alignment.modality_weights,
    }


def alignment_from(
    arrays: Arrays, entries: Entries, graphs: Sequence[Graph], settings: Settings, embeddings: Floats
) -> Alignment:
    """Without the model's weights. `entries` are what the manifest says of it."""
    features = {name: arrays[f"feature/{name}"] for name in entries["features"]}
    left, right = graphs
    return Alignment(
        left=left,
        right=right,
        settings=settings,
        candidates=Candidates(arrays["pairs"], arrays["confidence"], features),
        seeds=arrays["seeds"],
        anchors=arrays["anchors"],
        forbidden=arrays["forbidden"],
        doubted=arrays["doubted"],
        duplicates=(arrays["duplicates/left"], arrays["duplicates/right"]),
        modalities=entries["modalities"],
        embeddings=embeddings,
        modality_weights=arrays["modality_weights"],
        weights={},
        correspondences=list(map(correspondence_from, entries["correspondences"])),
        basis=entries["basis"],
        notes=entries["notes"],
        seconds=entries["seconds"],
        fitted=under("fitted", arrays),
    )


def clustering_arrays(clustering: Clustering) -> Arrays:
    """The clusters are stored, and not made again on opening, so that they stay the same under a later release."""
    rules = clustering.rules
    return {
        **stacked(map(alignment_arrays, clustering.alignments.values())),
        **clustering.partition._asdict(),
        **{name: getattr(clustering, name) for name in ("seeds", "forbidden", "doubted")},
        **{name: getattr(rules, name) for name in ("together", "apart", "duplicates")},
        **({} if rules.sources is None else {"sources": rules.sources}),
        **{f"keys/{number}": table for number, table in enumerate(rules.keys)},
    }


def clustering_from(arrays: Arrays, manifest: Entries, graphs: Sequence[Graph], embeddings: Floats) -> Clustering:
    """`embeddings` are those of all the alignments, flattened and one after another."""
    numbering, start = Numbering(graphs), 0
    alignments: dict[GraphPair, Alignment] = {}
    for number, entries in enumerate(manifest["alignments"]):
        (left, right), (rows, width) = entries["graphs"], entries["embeddings"]
        own = embeddings[start : start + rows * width].reshape(rows, width)
        ends, settings = (graphs[left], graphs[right]), settings_from(manifest["settings"] | entries["settings"])
        alignments[left, right] = alignment_from(under(number, arrays), entries, ends, settings, own)
        start += own.size
    pairs, confidence = candidates_of(numbering, alignments)
    return Clustering(
        numbering=numbering,
        settings=settings_from(manifest["settings"]),
        alignments=alignments,
        pairs=pairs,
        confidence=confidence,
        rules=Rules(
            together=arrays["together"],
            apart=arrays["apart"],
            sources=arrays.get("sources"),
            duplicates=arrays["duplicates"],
            keys=list(under("keys", arrays).values()),
        ),
        partition=Clusters(arrays["labels"], arrays["confidence"]),
        seeds=arrays["seeds"],
        forbidden=arrays["forbidden"],
        doubted=arrays["doubted"],
        notes=manifest["notes"],
        seconds=manifest["seconds"],
    )
