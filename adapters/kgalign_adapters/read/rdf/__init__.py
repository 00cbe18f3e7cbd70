"""From RDF files to statements."""
