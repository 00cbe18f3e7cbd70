"""The data sets of entity-alignment research, as they are published."""
