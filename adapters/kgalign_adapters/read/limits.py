"""How much an input may ask of kgalign. Each limit is well above what real data needs."""

MAX_TERM_LENGTH = 10_000_000
"""Characters in one literal or IRI, and bytes in one line of N-Triples or N-Quads."""

MAX_NESTING = 100
"""Levels of JSON-LD objects, XML and SVG elements, or RDF 1.2 triple terms."""

MAX_ENTITY_LENGTH = 10_000
"""Bytes that one XML entity expands to."""

MAX_IMAGE_BYTES = 50_000_000
MAX_IMAGE_PIXELS = 80_000_000
MAX_SVG_SECONDS = 10

MAX_IMAGES_PER_ENTITY = 8
MAX_ALL_DIFFERENT = 500
"""The members of one owl:AllDifferent, whose pairs are spelled out."""
