"""The tutorial's commands, in order and as printed. Their output may differ from the page's in its digits only."""

import os
import re
import shlex
import subprocess
import sys
from html import unescape
from pathlib import Path

import httpx

from cli.conftest import kgalign
from manual.conftest import ROOT, blocks

PAGE = "docs/tutorial.md"


def steps():
    """Each command, with the lines that it is shown to print."""
    for block in blocks(PAGE, "console"):
        for step in re.split(r"(?m)^\$ ", block)[1:]:
            command, *shown = step.splitlines()
            yield command, shown


def output_of(command):
    program, *arguments = shlex.split(command)
    if program == "cd":
        os.chdir(*arguments)
        return ""
    if program != "kgalign":
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        return subprocess.check_output(command, shell=True, text=True, env=os.environ | {"PATH": path})
    if arguments[0] == "review":
        return review(arguments)
    result = kgalign(*arguments)
    assert result.status == 0, result.err
    return result.err + result.out


def review(arguments):
    """Serves the page, and gives the answers that the tutorial lists."""
    answers = re.findall(r"(?m)^\| (.+?) \| (.+?) \| (Accept|Reject) \|", (ROOT / PAGE).read_text("utf-8"))
    assert answers
    with subprocess.Popen(
        [sys.executable, "-m", "kgalign_cli", *arguments], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            greeting = server.stderr.readline()
            url = httpx.URL(greeting.split()[-1])
            origin = {"Origin": f"http://{url.host}:{url.port}"}
            with httpx.Client(base_url=url, headers=origin, trust_env=False, timeout=60) as browser:
                for answer in answers:
                    give(browser, *answer)
        finally:
            server.terminate()
        return greeting + server.stderr.read()


def give(browser, name, partner, button):
    def link_to(wanted, page):
        return unescape(re.search(rf'<a href="\./(left[^"]*)"(?:(?!</a>).)*<bdi>{wanted}</bdi>', page, re.DOTALL)[1])

    entity = link_to(name, browser.get("search", params={"q": name}).text)
    pair = link_to(partner, browser.get(entity, params={"find": partner}).text)
    target, seen = re.search(r'action="\./(left[^"]*)">\s*<input [^>]*value="([^"]*)', browser.get(pair).text).groups()
    assert browser.post(unescape(target), data={"action": button.lower(), "seen": seen}).status_code == 303


def pattern_of(line):
    """Any number fits a number, and `...` stands for anything."""
    parts = (re.sub(r"(\d|(?<=\d)\\\.(?=\d))+", lambda _: r"[\d.,]+", re.escape(part)) for part in line.split("..."))
    return ".*".join(parts)


def test_the_tutorial_runs_as_printed(tmp_path, monkeypatch, capsys):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    for command, shown in steps():
        output = output_of(command)
        remaining = (line.rstrip() for line in output.splitlines())
        for line in filter(None, shown):
            is_printed = line == "..." or any(re.fullmatch(pattern_of(line), each) for each in remaining)
            assert is_printed, f"{command} does not print\n{line}\nbut\n{output}"
    exec(blocks(PAGE, "python")[0], {})
    assert capsys.readouterr().out == blocks(PAGE, "text")[0]
