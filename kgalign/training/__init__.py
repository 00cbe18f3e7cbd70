"""Where training pairs come from, and how MEAformer is trained on them."""
