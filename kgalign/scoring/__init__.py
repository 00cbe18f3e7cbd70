"""From features to log-odds: the schema, the shipped scorer, and its adaptation to a run."""
