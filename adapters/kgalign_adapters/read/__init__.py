"""Reading: RDF, tables, endpoints and link files."""
