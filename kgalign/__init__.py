"""Entity alignment for knowledge graphs."""
