"""Times `load` on one graph by each way in, and `export` to each store. See docs/python.md and export.md.

    python benchmarks/ways_in.py [TRIPLES ...]

It starts Oxigraph and Virtuoso on loopback. Each cell is elapsed seconds, then this process's CPU seconds, which
leave out a server's share. The graph has edges only, so that a TriplesFactory can hold all of it.
"""

import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import pyoxigraph as ox
import rdflib
from pykeen.triples import TriplesFactory

from kgalign import Link
from kgalign_adapters import load
from kgalign_adapters.write.stores.export import export_links

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
import stores

LINKS = 15_000


def write_graph(path: Path, triples: int) -> None:
    draw, entities = random.Random(0).randrange, triples // 6
    edges = ((draw(entities), draw(100), draw(entities)) for _ in range(triples))
    path.write_text("".join("<urn:e:Köln_{}> <urn:p:{}> <urn:e:Köln_{}> .\n".format(*edge) for edge in edges), "utf-8")


def timed(work: Callable[[], Any]) -> tuple[Any, str]:
    elapsed, cpu = time.perf_counter(), time.process_time()
    result = work()
    return result, f"{time.perf_counter() - elapsed:.2f} / {time.process_time() - cpu:.2f}"


def sources(path: Path, servers: dict[str, stores.Store]) -> Iterator[tuple[str, Callable[[], Any]]]:
    graph = f"urn:graph:{path.stem}"
    yield "N-Triples file", partial(load, path)
    yield "rdflib.Graph", partial(load, rdflib.Graph().parse(path))
    dataset = rdflib.Dataset()
    dataset.graph(rdflib.URIRef(graph)).parse(path)
    yield "rdflib.Dataset", partial(load, dataset)
    store = ox.Store()
    store.load(path=path)
    yield "pyoxigraph.Store", partial(load, store)
    yield "TriplesFactory", partial(load, TriplesFactory.from_path(path))
    for name, server in servers.items():
        server.put(graph, path.read_bytes())
        yield f"{name} endpoint", partial(load, server.query_url, graph=graph)


def main(sizes: list[int]) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folders = SimpleNamespace(mktemp=lambda name: Path(tempfile.mkdtemp(dir=folder)))
        servers = {
            name: stack.enter_context(contextmanager(fixture.__wrapped__)(folders))
            for name, fixture in (("Oxigraph", stores.oxigraph), ("Virtuoso", stores.virtuoso))
        }
        stack.enter_context(patch.dict("os.environ", servers["Virtuoso"].environment()))

        links = [Link(f"urn:a:Köln_{number}", f"urn:b:北京_{number}", 1) for number in range(LINKS)]
        print(f"| Export of {LINKS:,} links | First | Again |\n| --- | --- | --- |")
        targets = {name: server.update_url for name, server in servers.items()} | {"On disk": str(folder / "store")}
        for name, target in targets.items():
            print("|", name, *(f"| {timed(partial(export_links, links, target))[1]}" for _ in range(2)), "|")

        cells: dict[str, list[str]] = {}
        for size in sizes:
            write_graph(path := folder / f"{size}.nt", size)
            expected = load(path)
            for name, work in sources(path, servers):
                graph, seconds = timed(work)
                if graph.nodes != expected.nodes or graph.edges.tolist() != expected.edges.tolist():
                    sys.exit(f"{name} gave another graph than the file.")
                cells.setdefault(name, []).append(seconds)
        print("\n| Way in |", *(f"{size:,} triples |" for size in sizes), "\n|" + " --- |" * (len(sizes) + 1))
        for name, row in cells.items():
            print("|", " | ".join([name, *row]), "|")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [2_000, 100_000])
