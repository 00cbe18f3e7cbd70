"""Each kind of value, with the keys that find candidates for it and its graded comparison."""
