"""From log-odds to links: the rounds, the constraint, the overlap and the checks on given links."""
