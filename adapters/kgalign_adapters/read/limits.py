"""How much an input may ask of kgalign. Each limit is well above what real data needs."""

MAX_TERM_LENGTH = 10_000_000
"""Characters in one literal or IRI, and bytes in one line of N-Triples or N-Quads."""

MAX_NESTING = 100
"""Levels of JSON-LD objects, XML and SVG elements, or RDF 1.2 triple terms."""

MAX_ENTITY_LENGTH = 10_000
"""Bytes that one XML entity expands to."""

MAX_IMAGE_BYTES = 50_000_000
MAX_IMAGE_PIXELS = 80_000_000
"""Room for a large scan. Decoding it takes a few hundred megabytes."""

MAX_SVG_SECONDS = 10
"""A small SVG can ask for any amount of drawing."""

IMAGE_TIMEOUT = 10.0
"""The seconds that an image server may stay silent, unless the user says otherwise."""

MAX_IMAGES_PER_ENTITY = 8
"""Only the first few are encoded. The others are spares for links that fail."""

MAX_ALL_DIFFERENT = 500
"""The members of one owl:AllDifferent, whose pairs are spelled out."""
