"""Invented worlds of the kinds that users bring, and the jobs that sources which describe them would make."""

from worlds import registers, shops, sites, thesauri
from worlds.telling import one_source, two_sources, with_leftovers

WORLDS = {"shops": shops.world, "thesauri": thesauri.world, "sites": sites.world, "registers": registers.world}

__all__ = ["WORLDS", "one_source", "two_sources", "with_leftovers"]
