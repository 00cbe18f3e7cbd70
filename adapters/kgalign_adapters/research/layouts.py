"""`load_benchmark`, beside the protocol that takes what it gives."""

from kgalign_adapters.read.research.layouts import load_benchmark

__all__ = ["load_benchmark"]
