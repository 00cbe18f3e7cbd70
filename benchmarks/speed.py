"""Where the time goes on real tasks: `python benchmarks/speed.py [--cold]`. See docs/speed.md.

With `--cold`, the rows that need encoders start from an empty cache of vectors. The models must have been downloaded.
"""

import os
import sys
import tempfile
from unittest.mock import patch

from running import STAGES, print_header, print_row, stages
from tasks import run

COLD = ("zh-en", "emoji, seeds")
CACHED = ("zh-en, seeds, no names", "db15k, seeds, no names", *COLD, "restaurants", "doremus-ht", "countries")


def report(name: str) -> None:
    found = run(name)
    print_row(name, f"{found['seconds']:.1f}", f"{found['gigabytes']:.1f}", *stages(found))


if __name__ == "__main__":
    print_header("run", "seconds", "GB", *STAGES)
    if "--cold" in sys.argv:
        for row in COLD:
            with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, KGALIGN_CACHE=cache):
                report(row)
    else:
        for row in CACHED:
            report(row)
