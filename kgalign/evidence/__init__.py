"""What speaks for and against a pair. Each source is fitted to a belief, and then proposes and describes pairs."""
