"""The `kgalign` command."""
