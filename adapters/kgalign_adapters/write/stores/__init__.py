"""Keeping a triple store's links in step with an alignment."""
