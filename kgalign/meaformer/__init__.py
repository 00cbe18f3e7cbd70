"""The paper: its model, losses and training."""
