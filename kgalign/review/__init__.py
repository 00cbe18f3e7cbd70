"""A person's answers about pairs: what they settle, what can be learned from them, and what to ask next."""
