"""Aligns a task whose images come from an unreliable server on loopback.

    python benchmarks/downloads.py ../shared/tasks/countries [options of kgalign align]

Of every twenty images, one is gone (404), one is a web page, one first gets a 429 and two have moved. One in fifty
never gets an answer. The downloads start from an empty cache unless KGALIGN_CACHE is set.
"""

import gzip
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def unreliable_server(images: Path, answers: Counter[str]) -> ThreadingHTTPServer:
    number = {path.name: place for place, path in enumerate(sorted(images.iterdir()))}
    asked: set[str] = set()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            name = self.path.rpartition("/")[2]
            fate, is_first = number[name] % 20, name not in asked
            asked.add(name)
            if number[name] % 50 == 9:
                answers["silence"] += 1
                threading.Event().wait()
            elif fate == 0:
                self.reply("404", 404)
            elif fate == 1:
                self.reply("page", 200, b"<!DOCTYPE html><p>Please log in")
            elif fate == 2 and is_first:
                self.reply("429", 429, **{"Retry-After": "1"})
            elif fate in (3, 4) and not self.path.startswith("/moved/"):
                self.reply("redirect", 302, Location=f"/moved/{name}")
            else:
                self.reply("picture", 200, (images / name).read_bytes())

        def reply(self, kind: str, status: int, body: bytes = b"", **headers: str) -> None:
            answers[kind] += 1
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments: object) -> None:
            pass

    return ThreadingHTTPServer(("127.0.0.1", 0), Handler)


def main(task: Path, options: list[str]) -> None:
    answers: Counter[str] = Counter()
    server = unreliable_server(task / "images", answers)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    host = f"127.0.0.1:{server.server_port}"
    with tempfile.TemporaryDirectory() as folder:
        os.environ.setdefault("KGALIGN_CACHE", f"{folder}/cache")
        graphs = [Path(folder, f"kg{side}.nt") for side in (1, 2)]
        for graph in graphs:
            text = gzip.decompress((task / f"{graph.name}.gz").read_bytes())
            graph.write_bytes(re.sub(rb"<[^<>]*/([^<>/]+\.(png|webp|jpg))>", rb"<http://%b/\1>" % host.encode(), text))
        kgalign, run = [sys.executable, "-m", "kgalign_cli"], f"{folder}/run"
        subprocess.run([*kgalign, "align", *graphs, "--allow-host", host, "--run", run, *options], check=True)
        subprocess.run([*kgalign, "evaluate", run, "--gold", task / "gold.tsv"], check=True)
    print("The server's answers:", dict(answers.most_common()))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
