"""The outside world: RDF, images, stores, link files and run folders."""
