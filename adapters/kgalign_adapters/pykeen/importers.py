"""Lets `TriplesFactory.from_path` read RDF.

PyKEEN finds these functions by entry point, takes their names for extensions, and imports this module whenever it
starts. So nothing heavy is imported before one is called.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def nt(path: str) -> NDArray[np.object_]:
    """The (n, 3) labelled triples of an N-Triples file, without those that end in a literal."""
    return _labelled_triples(Path(path))


def ttl(path: str) -> NDArray[np.object_]:
    """The same for Turtle."""
    return _labelled_triples(Path(path))


def _labelled_triples(path: Path) -> NDArray[np.object_]:
    from kgalign.errors import InputError
    from kgalign_adapters.iris import guessed_base
    from kgalign_adapters.read.labels import label_for
    from kgalign_adapters.read.rdf.collector import Collector
    from kgalign_adapters.read.rdf.parsing import parse_file
    from kgalign_adapters.read.streams import digest

    collector = Collector()
    parse_file(path, collector, base=guessed_base(digest(path)) + path.name, strict=True)
    statements = collector.statements()
    triples = statements.triples[~statements.is_literal(statements.triples[:, 2])]
    if not len(triples):
        raise InputError(f"{path} has no triple between two resources, and PyKEEN takes no literals.")
    labels = [*map(label_for, statements.iris), *(f"_:{number}" for number in range(statements.blank_count))]
    return np.array(labels, object)[triples]
