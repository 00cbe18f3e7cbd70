"""How fast, and in how much memory, a file becomes a Graph.

    python benchmarks/reading.py                    a made-up dump of a million triples, in each syntax
    python benchmarks/reading.py --triples 14000000 --syntax nt
    python benchmarks/reading.py --repeat 4 --syntax nt     the same facts four times over
    python benchmarks/reading.py FILE...

The dump is shaped like an encyclopaedia's: for each entity a type, two labels, an image, four values and eight edges.
Each file is read in a new process. Time is CPU time for all of `load`, without imports.
"""

import argparse
import multiprocessing
import random
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pyoxigraph as ox

from kgalign_adapters.iris import expand
from kgalign_adapters.read.loading import read

TRIPLES_PER_ENTITY = 16


def dump(entities: int) -> Iterator[str]:
    rng = random.Random(0)
    is_a, label, depiction, integer = map(expand, ["rdf:type", "rdfs:label", "foaf:depiction", "xsd:integer"])
    for number in range(entities):
        facts = [
            f"<{is_a}> <http://example.org/ontology/Class{rng.randrange(200)}>",
            f'<{label}> "The thing {number}"@en',
            f'<{label}> "Das Stück {number}"@de',
            f"<{depiction}> <http://example.org/images/{number}.jpg>",
            f'<http://example.org/ontology/summary> "A sentence of ordinary length about the thing {number}."@en',
            f'<http://example.org/ontology/year> "{rng.randrange(1500, 2025)}"^^<{integer}>',
            f'<http://example.org/ontology/size> "{rng.randrange(100_000)}"^^<{integer}>',
            f'<http://example.org/ontology/status> "status {rng.randrange(20)}"',
        ]
        for relation in rng.sample(range(300), TRIPLES_PER_ENTITY - len(facts)):
            other = int(entities * rng.random() ** 3)
            facts.append(f"<http://example.org/ontology/p{relation}> <http://example.org/resource/The_thing_{other}>")
        yield "".join(f"<http://example.org/resource/The_thing_{number}> {fact} .\n" for fact in facts)


def write_dump(path: Path, triples: int, repeat: int) -> None:
    plain = path.with_suffix(".nt")
    with plain.open("w", encoding="utf-8") as file:
        for _ in range(repeat):
            file.writelines(dump(triples // TRIPLES_PER_ENTITY))
    if path != plain:
        ox.serialize(ox.parse(path=plain), path)


def measure(path: Path, repeat: int) -> None:
    start = time.process_time()
    triples = read(path, downloads=None).triples * repeat
    seconds = time.process_time() - start
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"{path.name:<20}{triples:>12,} triples{seconds:>7.1f} s{triples / seconds:>10,.0f}/s{megabytes:>8,.0f} MB")


def measure_apart(path: Path, repeat: int = 1) -> None:
    process = multiprocessing.get_context("spawn").Process(target=measure, args=(path, repeat))
    process.start()
    process.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--triples", type=int, default=1_000_000)
    parser.add_argument("--repeat", type=int, default=1)
    parser.add_argument("--syntax", nargs="+", default=["nt", "nq", "ttl", "rdf", "jsonld"])
    options = parser.parse_args()
    for path in options.files:
        measure_apart(path)
    for syntax in [] if options.files else options.syntax:
        with tempfile.TemporaryDirectory() as folder:
            write_dump(path := Path(folder, f"dump.{syntax}"), options.triples, options.repeat)
            measure_apart(path, options.repeat)


if __name__ == "__main__":
    main()
