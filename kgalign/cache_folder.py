"""Where vectors, downloads, compiled code and large temporary arrays are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """`KGALIGN_CACHE`, or the user's cache folder."""
    return Path(os.environ.get("KGALIGN_CACHE") or user_cache_path("kgalign"))
