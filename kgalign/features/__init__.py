"""What each modality says about a node, as vectors."""
