"""Times the commands and Python functions on tasks that `scale.py` left: `python benchmarks/interfaces.py TASK...`.

Commands are timed as whole processes; functions after their imports. See docs/speed.md.
"""

import html
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import httpx
import pandas  # noqa: F401
import rdflib  # noqa: F401
from running import KGALIGN, kgalign, print_header, print_row

from kgalign.evaluation import evaluate
from kgalign_adapters import export, load, open_run, read_links, save, save_run, to_dataframe, to_rdflib
from kgalign_adapters.pykeen import MEAformerRepresentation, merged_factory

Timings = Iterator[tuple[str, float]]


def timed(label: str, work: Callable[[], object]) -> Timings:
    start = time.perf_counter()
    result = work()
    yield label, time.perf_counter() - start
    return result


def commands(task: Path, scratch: Path) -> Timings:
    run, gold = task / "run", task / "gold.tsv"
    with gold.open() as file:
        iri = file.readline().split()[0]
    for label, arguments in {
        "`--help`": ["--help"],
        "`inspect`": ["inspect", task / "kg1.nt"],
        "`explain`": ["explain", run, iri],
        "`report`": ["report", run],
        "`export` to a file": ["export", run, "--to", scratch / "links.nt"],
        "`export` to a store on disk": ["export", run, "--to", f"{scratch}/store/"],
        "`evaluate` a file": ["evaluate", scratch / "links.nt", "--gold", gold],
        "`evaluate` a run": ["evaluate", run, "--gold", gold],
    }.items():
        yield label, kgalign(*arguments)["seconds"]


def review(run: Path) -> Timings:
    """Opens the page, and accepts the pair on it."""
    start = time.perf_counter()
    with subprocess.Popen([KGALIGN, "review", run], stderr=subprocess.PIPE, text=True) as server:
        url = httpx.URL(server.stderr.readline().split()[-1])
        with httpx.Client(headers={"Origin": f"http://{url.netloc.decode()}"}, timeout=None, trust_env=False) as client:
            page = client.get(url).raise_for_status().text
            yield "`review`, the first page", time.perf_counter() - start
            target = url.join(html.unescape(re.search(r'method="post" action="(.*?)"', page)[1]))
            answer = partial(client.post, target, data={"step": 0, "action": "accept"}, follow_redirects=True)
            yield from timed("`review`, an answer", lambda: answer().raise_for_status())
        server.terminate()
    (run / "decisions.tsv").unlink()


def functions(task: Path, scratch: Path) -> Timings:
    yield from timed("`load`", lambda: load(task / "kg1.nt"))
    gold = yield from timed("`read_links`", lambda: read_links(task / "gold.tsv"))
    alignment = yield from timed("`open_run`", lambda: open_run(task / "run"))
    yield from timed("`links`", alignment.links)
    yield from timed("`evaluate`", lambda: evaluate(alignment, gold))
    yield from timed("`save`", lambda: save(alignment, scratch / "links.ttl"))
    yield from timed("`save_run`", lambda: save_run(alignment, scratch / "copy"))
    yield from timed("`export`", lambda: export(alignment, scratch / "other-store"))
    yield from timed("`to_dataframe`", lambda: to_dataframe(alignment))
    yield from timed("`to_rdflib`", lambda: to_rdflib(alignment))
    merged = yield from timed("`merged_factory`", lambda: merged_factory(alignment))
    yield from timed("`from_triples`", lambda: MEAformerRepresentation.from_triples(merged))
    yield from timed("`from_alignment`", lambda: MEAformerRepresentation.from_alignment(alignment, merged))


if __name__ == "__main__":
    tasks = list(map(Path, sys.argv[1:]))
    rows: dict[str, list[str]] = {}
    for each in tasks:
        with tempfile.TemporaryDirectory() as folder:
            for timings in (commands(each, Path(folder)), review(each / "run"), functions(each, Path(folder))):
                for name, seconds in timings:
                    rows.setdefault(name, []).append(f"{seconds:.2f}")
                    print(each.name, name, rows[name][-1], file=sys.stderr)
    print_header("", *(each.name for each in tasks))
    for name, cells in rows.items():
        print_row(name, *cells)
