"""Runs the tutorial as it is printed. A test compares the page with that, and `generate.py` writes the output in."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from html import unescape
from pathlib import Path
from typing import NamedTuple

import httpx

PAGE = Path(__file__).with_name("tutorial.md")
ELLIPSIS = "..."
_COMMAND = re.compile(r"(?m)^\$ (?P<code>(?:.*\\\n)*.*)\n(?P<shown>(?:(?!\$ |```).*\n)*)")
_PROGRAM = re.compile(r"(?ms)^```python\n(?P<code>.*?)^```\n\n```text\n(?P<shown>.*?)^```")
_ANSWER = re.compile(r"(?m)^\| (.+?) \| (.+?) \| (Accept|Reject) \|")


class Step(NamedTuple):
    """A command or a program, with the output that the page shows at `span`, and the real one."""

    code: str
    span: tuple[int, int]
    shown: str
    printed: str


def run(page: str, folder: Path) -> Iterator[Step]:
    """Take the steps in `folder`, which stands in for the repository."""
    (folder / "examples").symlink_to(PAGE.resolve().parents[1] / "examples")
    for found in sorted([*_COMMAND.finditer(page), *_PROGRAM.finditer(page)], key=re.Match.start):
        code, printed = found["code"], ""
        if found.re is _PROGRAM:
            printed = _output_of(shlex.join([sys.executable, "-c", code]), folder)
        elif code.startswith("cd "):
            folder /= code.removeprefix("cd ")
        elif code.startswith("kgalign review"):
            printed = _review(code, folder, _ANSWER.findall(page))
        else:
            printed = _output_of(code, folder)
        yield Step(code, found.span("shown"), found["shown"], printed)


def refreshed(folder: Path) -> str:
    """The page with the present output. Output that was shortened by hand, with `...` in its midst, stays."""
    page = PAGE.read_text("utf-8")
    for step in reversed(list(run(page, folder))):
        if step.shown.startswith(ELLIPSIS):  # a summary, less the progress before it and the times
            output = re.sub(r"(?m)^(Time +).*", rf"\1{ELLIPSIS}", step.printed.partition("\n\n")[2])
            output = f"{ELLIPSIS}\n{output}"
        else:
            output = step.shown if ELLIPSIS in step.shown else step.printed
        page = page[: step.span[0]] + output + page[step.span[1] :]
    return page


def _start(command: str, folder: Path) -> "subprocess.Popen[str]":
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return subprocess.Popen(
        f"exec {command}",
        shell=True,
        cwd=folder,
        env=os.environ | {"PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def _output_of(command: str, folder: Path) -> str:
    with _start(command, folder) as process:
        output = process.communicate()[0]
    if process.returncode:
        raise RuntimeError(f"{command} failed:\n{output}")
    return output


def _review(command: str, folder: Path, answers: list[tuple[str, str, str]]) -> str:
    """Serve the page, and give the answers that the tutorial lists."""
    with _start(command, folder) as server:
        try:
            greeting = server.stdout.readline()
            url = httpx.URL(greeting.split()[-1])
            origin = {"Origin": f"http://{url.host}:{url.port}"}
            with httpx.Client(base_url=url, headers=origin, trust_env=False, timeout=None) as browser:
                for answer in answers:
                    _give(browser, *answer)
        finally:
            server.terminate()
        return greeting + server.stdout.read()


def _give(browser: httpx.Client, name: str, partner: str, button: str) -> None:
    def link_to(wanted: str, page: str) -> str:
        return unescape(re.search(rf'<a href="\./(left[^"]*)"(?:(?!</a>).)*<bdi>{wanted}</bdi>', page, re.DOTALL)[1])

    entity = link_to(name, browser.get("search", params={"q": name}).text)
    pair = link_to(partner, browser.get(entity, params={"find": partner}).text)
    target, seen = re.search(r'action="\./(left[^"]*)">\s*<input [^>]*value="([^"]*)', browser.get(pair).text).groups()
    if not browser.post(unescape(target), data={"action": button.lower(), "seen": seen}).is_redirect:
        raise RuntimeError(f"The review page did not take the answer for {name}.")
