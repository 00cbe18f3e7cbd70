"""Where release 0.2 had `Downloads`."""

from kgalign_adapters.read.images.downloads import Downloads

__all__ = ["Downloads"]
