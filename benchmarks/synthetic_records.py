"""Finds the duplicates among synthetic people: `python benchmarks/synthetic_records.py FOLDER RECORDS`.

Names and towns follow power laws. Three records in ten repeat another, with typing errors and gaps.
"""

import json
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from running import SHARED, kgalign, print_header, print_row
from synthetic import word

REPEATED, MISTYPED, MISSING = 0.3, 0.15, 0.1


def write_task(folder: Path, records: int) -> None:
    random, people = np.random.default_rng(0), round(records * (1 - REPEATED))

    def words(variety: int, first: int) -> list[str]:
        weights = np.arange(1, variety + 1) ** -0.7
        numbers = random.choice(variety, people, p=weights / weights.sum())
        return [word((first + number) * 7919).title() for number in numbers.tolist()]

    fields = {
        "givenName": words(3000, 0),
        "familyName": words(people // 8 + 10, 10_000),
        "birthDate": (np.datetime64("1930-01-01") + random.integers(27_000, size=people)).astype(str).tolist(),
        "streetAddress": [f"{random.integers(1, 200)} {name} Street" for name in words(people // 20 + 10, 500_000)],
        "addressLocality": words(people // 200 + 10, 900_000),
    }
    person = random.permutation(np.r_[np.arange(people), random.integers(people // 3, size=records - people)]).tolist()
    first: dict[int, int] = {}
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "kg1.nt").open("w") as graph, (folder / "gold.tsv").open("w") as gold:
        for record, own in enumerate(person):
            iri, repeats = f"http://a.example/{record}", first.setdefault(own, record) != record
            if repeats:
                gold.write(f"http://a.example/{first[own]}\t{iri}\n")
            for (name, values), chance in zip(fields.items(), random.random(len(fields)).tolist(), strict=True):
                text = values[own]
                if repeats and chance < MISTYPED:
                    place = int(chance * 1e6) % len(text)
                    text = text[:place] + ("1" if text[place].isdigit() else "e") + text[place + 1 :]
                if chance < 1 - MISSING:
                    graph.write(f'<{iri}> <http://schema.org/{name}> "{text}" .\n')
    (folder / "COMPLETE").touch()


if __name__ == "__main__":
    task, records = Path(sys.argv[1]), int(sys.argv[2])
    with ProcessPoolExecutor(1) as aside:  # a child's peak memory starts at its parent's
        aside.submit(write_task, task, records).result()
    found = kgalign("dedupe", task / "kg1.nt", "--run", task / "run", "--overwrite", "--without", "image")
    found |= json.loads(subprocess.check_output([sys.executable, SHARED / "score", task, task / "run"]))
    print_header("records", "precision", "F1", "seconds", "GB")
    print_row(f"{records:,}", found["precision"], found["f1"], round(found["seconds"]), f"{found['gigabytes']:.1f}")
