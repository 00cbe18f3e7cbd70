"""MEAformer's encoder as a PyKEEN entity representation."""

from collections.abc import Collection, Mapping
from typing import Any, Self

import numpy as np
import torch
from pykeen.nn import Representation
from pykeen.triples import CoreTriplesFactory
from torch import Tensor

from kgalign.alignment import Alignment
from kgalign.errors import InputError
from kgalign.features import bags
from kgalign.features.modalities import Modalities
from kgalign.features.pretrained import unit
from kgalign.graph import Vectors
from kgalign.meaformer.model import Inputs, MEAformer
from kgalign.numerics.matrices import commonest
from kgalign.settings import Settings
from kgalign_adapters.pykeen import transfer
from kgalign_adapters.read.vectors import VectorsByEntity, arrange


class MEAformerRepresentation(Representation):
    """Embeds the entities of a triples factory as h^mu, of shape (modalities * width,).

    Make one with `from_triples` or `from_alignment`. Both take the neighbourhoods and the relation counts from the
    factory that they are given, which must be the training one.
    """

    def __init__(
        self, inputs: Inputs, settings: Settings, start: Mapping[str, Tensor] | None = None, **kwargs: Any
    ) -> None:
        """`start` holds the weights to begin from, if not random ones. `kwargs` go to `Representation`."""
        entities = next(iter(inputs.values())).shape[0]
        super().__init__(max_id=entities, shape=(len(inputs) * settings.width,), **kwargs)
        self._inputs, self._settings, self._start = inputs, settings, start
        self.encoder = MEAformer(inputs, settings)
        self.reset_parameters()

    @classmethod
    def from_triples(
        cls,
        training: CoreTriplesFactory,
        *,
        vectors: VectorsByEntity | None = None,
        settings: Settings | None = None,
        **kwargs: Any,
    ) -> Self:
        """An untrained encoder of the graph and relation modalities, and of any others in `vectors`, by label."""
        settings = settings or Settings()
        graph = transfer.graph_of(training)
        arranged, _ = arrange(vectors or {}, graph.index, "the training triples")
        relations = commonest(bags.predicate_bags([graph], bags.relation_uses), settings.bag_size)
        modalities = Modalities(
            (len(graph), 0),
            {"graph": bags.neighbours(graph), "relation": relations.log1p() if settings.log_counts else relations},
            {
                modality: [Vectors(nodes, unit(values)), Vectors(nodes[:0], values[:0])]
                for modality, (nodes, values) in arranged.items()
            },
        )
        everything = modalities.inputs(np.random.default_rng(settings.random_seed))
        inputs = {modality: matrix for modality, matrix in everything.items() if modality not in settings.without}
        if not inputs:
            raise InputError("The settings leave no modality to encode.")
        return cls(inputs, settings, **kwargs)

    @classmethod
    def from_alignment(
        cls,
        alignment: Alignment,
        training: CoreTriplesFactory,
        *,
        without: Collection[str] = (),
        allow_leak: bool = False,
        **kwargs: Any,
    ) -> Self:
        """The encoder that `alignment` trained, for the entities of `training`, which are matched by label.

        Args:
            without: Modalities of the alignment to leave out.
            allow_leak: Accept an alignment that saw triples between these entities that are not in `training`. If
                they are validation or test triples, the scores on them will be too high.
        """
        graph = transfer.graph_of(training)
        if not allow_leak:
            transfer.refuse_leak(alignment, graph)
        inputs, weights = transfer.carry_over(alignment, graph, without)
        return cls(inputs, alignment.settings, weights, **kwargs)

    def reset_parameters(self) -> None:
        """Go back to the start. PyKEEN calls this after it has reset the submodules, so this has the last word."""
        self.encoder.load_state_dict(self._start or MEAformer(self._inputs, self._settings).state_dict())

    def _plain_forward(self, indices: Tensor | None = None) -> Tensor:
        """(*s,) -> (*s, modalities * width)"""
        if indices is None:
            indices = torch.arange(self.max_id)
        embedding: Tensor = self.encoder(indices.flatten().to(self.encoder.device)).embedding
        return embedding.reshape(*indices.shape, *self.shape)
