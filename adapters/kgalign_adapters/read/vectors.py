"""Vectors that the user computed, checked and put in a graph's order."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from kgalign.errors import InputError
from kgalign.graph import Vectors

VectorsByEntity = Mapping[str, Mapping[str, ArrayLike]]
"""For each modality, a vector for each entity that has one."""

MODALITIES = ("graph", "relation", "attribute", "image", "name")


def arrange(vectors: VectorsByEntity, index: Mapping[str, int], source: str) -> tuple[dict[str, Vectors], list[str]]:
    """The vectors of the entities in `index`, and a note for each modality that has others too."""
    arranged, notes = {}, []
    for modality, by_entity in vectors.items():
        if modality not in MODALITIES:
            raise InputError(f"There are vectors for {modality!r}, which is not one of {', '.join(MODALITIES)}.")
        known = sorted((index[entity], entity) for entity in by_entity if entity in index)
        if not known:
            example = f", such as {next(iter(by_entity))!r}" if by_entity else ""
            raise InputError(f"No key of the {modality} vectors{example}, names an entity of {source}.")
        if unknown := len(by_entity) - len(known):
            notes.append(f"{unknown:,} of {len(by_entity):,} {modality} vectors are for no entity of {source}.")
        try:
            values = np.stack([np.asarray(by_entity[entity], np.float32) for _, entity in known])
        except (ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"The {modality} vectors are not all numbers of one shape: {error}") from error
        if values.ndim != 2 or not values.size:
            raise InputError(f"Each {modality} vector must be a row of numbers, not of shape {values.shape[1:]}.")
        if not (finite := np.isfinite(values).all(1)).all():
            raise InputError(f"The {modality} vector of {known[finite.argmin()][1]!r} holds NaN or infinity.")
        arranged[modality] = Vectors(np.array([node for node, _ in known], np.int64), values)
    return arranged, notes
