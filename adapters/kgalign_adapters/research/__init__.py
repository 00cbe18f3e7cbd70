"""The data sets and the protocol of entity-alignment research. See docs/research.md."""
