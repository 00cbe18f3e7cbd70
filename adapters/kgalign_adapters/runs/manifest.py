"""What run.json says of a result, and back."""

from dataclasses import asdict, fields, replace
from importlib.metadata import version
from typing import Any

from kgalign.alignment import Alignment, Correspondence
from kgalign.clusters.result import Clustering, Result
from kgalign.graph import Graph
from kgalign.settings import Settings
from kgalign_adapters import run_layout


def manifest_of(result: Result) -> dict[str, Any]:
    entries = _of_clusters(result) if isinstance(result, Clustering) else _of_links(result)
    settings = result.settings
    models = {"name": settings.name_model, "image": settings.image_model}
    return {
        "format": run_layout.CLUSTERS_FORMAT if isinstance(result, Clustering) else run_layout.LINKS_FORMAT,
        "kgalign": version("kgalign"),
        "inputs": list(map(_input, result.graphs)),
        "settings": asdict(settings),
        "models": {modality: model for modality, model in models.items() if modality in entries["modalities"]},
        "expected_precision": result.expected_precision(),
        **entries,
    }


def _of_links(alignment: Alignment) -> dict[str, Any]:
    counts = {
        "links": len(alignment),
        "found": len(alignment.chosen()),
        "candidates": len(alignment.candidates.pairs),
        **{name: len(getattr(alignment, name)) for name in ("seeds", "anchors", "forbidden", "doubted")},
        "duplicate_groups": sum(map(len, alignment.duplicate_groups())),
    }
    return {"counts": counts, **_of_alignment(alignment)}


def _of_clusters(clustering: Clustering) -> dict[str, Any]:
    sizes, alignments, settings = clustering.sizes(), clustering.alignments, asdict(clustering.settings)
    return {
        "counts": {
            "clusters": len(sizes),
            "members": int(sizes.sum()),
            "links": len(clustering),
            "found": len(clustering.found()[0]),
            "candidates": len(clustering.pairs),
            **{name: len(getattr(clustering, name)) for name in ("seeds", "forbidden", "doubted")},
        },
        "modalities": list(dict.fromkeys(name for each in alignments.values() for name in each.modalities)),
        "notes": list(clustering.notes),
        "seconds": dict(clustering.seconds),
        "alignments": [
            {
                "graphs": list(ends),
                "embeddings": list(each.embeddings.shape),
                "settings": {name: value for name, value in asdict(each.settings).items() if value != settings[name]},
                **_of_alignment(each),
            }
            for ends, each in alignments.items()
        ],
    }


def _of_alignment(alignment: Alignment) -> dict[str, Any]:
    return {
        "modalities": list(alignment.modalities),
        "basis": alignment.basis,
        "notes": list(alignment.notes),
        "seconds": dict(alignment.seconds),
        "features": list(alignment.candidates.features),
        "correspondences": [each._asdict() for each in alignment.correspondences],
    }


def _input(graph: Graph) -> dict[str, Any]:
    return {
        "source": graph.source,
        "checksum": graph.checksum,
        "counts": graph_counts(graph),
        "notes": list(graph.notes),
        "files": dict(graph.files),
        "prefixes": dict(graph.prefixes),
        "row_base": graph.row_base,
        "read_with": dict(graph.read_with),
    }


def graph_counts(graph: Graph) -> dict[str, int]:
    return {
        "entities": int(graph.linkable.sum()),
        "edges": len(graph.edges),
        "values": len(graph.attributes),
        "names": len(graph.names),
        "images": len(graph.images),
    }


def described(graph: Graph, side: dict[str, Any]) -> Graph:
    """`graph` with what the manifest says of it. Where that lists no files, its source names them."""
    return replace(
        graph,
        source=side["source"],
        checksum=side["checksum"],
        notes=side["notes"],
        files=side.get("files", dict.fromkeys(side["source"].split(" + "), side["checksum"])),
        prefixes=side.get("prefixes", {}),
        row_base=side.get("row_base", ""),
        read_with=side.get("read_with", {}),
    )


def settings_from(stored: dict[str, Any]) -> Settings:
    """Settings that have been retired since the run was made are passed over."""
    return Settings(**{field.name: stored[field.name] for field in fields(Settings) if field.name in stored})


def correspondence_from(stored: dict[str, Any]) -> Correspondence:
    return Correspondence(
        tuple(stored["left"]), tuple(stored["right"]), stored["kind"], stored["agreement"], stored["support"]
    )


def given_counts(result: Result) -> tuple[int, int]:
    """How many seeds a result has, and how many IRIs its graphs share."""
    if not isinstance(result, Clustering):
        return len(result.seeds), len(result.anchors)
    ends = result.numbering.first_with_iri[result.rules.together]
    is_shared = ends[:, 0] == ends[:, 1]
    return int((~is_shared).sum()), len(set(ends[is_shared, 0].tolist()))
