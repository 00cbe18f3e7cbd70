"""Runs that give clusters: the duplicates within one graph, or the entities that three or more graphs share."""
