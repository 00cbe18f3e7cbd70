"""A GPU against the CPU, on first runs: `python benchmarks/gpu.py [--name-model MODEL] [ROW...]`."""

import argparse
import os
import tempfile

import torch
from running import STAGES, print_header, print_row, stages
from tasks import run

from kgalign import Settings

PAPER = {"preset": "paper", "epochs": 20}
ROWS = {
    "countries": ("countries", {}),
    "emoji, seeds": ("emoji, seeds", {}),
    "fr-en": ("fr-en", {}),
    "fr-en, seeds, no names": ("fr-en, seeds, no names", {}),
    "the same, 20 epochs of the paper preset": ("fr-en, seeds, no names", PAPER),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(ROWS))
    parser.add_argument("--name-model", default=Settings().name_model)
    arguments = parser.parse_args()
    print(f"{torch.cuda.get_device_name()} against {torch.get_num_threads()} threads, torch {torch.__version__}")
    print_header("run", "device", "Hits@1", "F1", "seconds", *STAGES)
    for name in arguments.rows:
        row, settings = ROWS[name]
        for device in ("cpu", "cuda"):
            with tempfile.TemporaryDirectory() as os.environ["KGALIGN_CACHE"]:
                found = run(row, device=device, name_model=arguments.name_model, **settings)
            print_row(name, device, found["hits_at_1"], found["f1"], f"{found['seconds']:.1f}", *stages(found))
