"""From vectors and graph evidence to one-to-one links with probabilities."""
