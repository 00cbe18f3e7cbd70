"""Where release 0.2 had `Choices` and `Role`."""

from kgalign_adapters.read.choices import Choices, Role

__all__ = ["Choices", "Role"]
