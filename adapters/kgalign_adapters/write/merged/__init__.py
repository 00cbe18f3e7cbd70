"""One graph out of all the inputs of a run."""
