import random
import shutil
from contextlib import redirect_stderr, redirect_stdout
from io import BytesIO, TextIOWrapper
from typing import NamedTuple

import numpy as np
import pytest

from kgalign_adapters.runs import save_run
from kgalign_adapters.runs.thumbnails import PictureLog, write_thumbnails
from kgalign_cli.main import main
from runs.samples import A, B, sample

PEOPLE = 60
QUICK = 'without = ["name", "image"]\nwidth = 16\nepochs = 2\nmin_steps = 0\n'
GOLD = [(f"{A}p{number}", f"{B}q{number * 7 % PEOPLE}") for number in range(PEOPLE)]


class Result(NamedTuple):
    status: int
    out: str
    err: str


def kgalign(*arguments):
    """Runs the command in this process."""
    streams = [TextIOWrapper(BytesIO(), "utf-8", write_through=True) for _ in range(2)]
    with redirect_stdout(streams[0]), redirect_stderr(streams[1]), pytest.raises(SystemExit) as ended:
        main(list(map(str, arguments)))
    return Result(ended.value.code, *(stream.buffer.getvalue().decode() for stream in streams))


def write_people(folder):
    """Two registers of the same people, with their own IRIs and predicates; seeds, gold and quick settings."""
    chance = random.Random(0)
    facts = [(chance.randbytes(5).hex(), chance.randrange(1900, 2000), chance.sample(GOLD, 2)) for _ in GOLD]
    for side, (base, code, born, knows) in enumerate([(A, "code", "born", "knows"), (B, "id", "geboren", "kennt")]):
        lines = []
        for person, (own, year, friends) in zip(GOLD, facts, strict=True):
            lines += [f'<{person[side]}> <{base}{code}> "k{own}" .', f'<{person[side]}> <{base}{born}> "{year}" .']
            lines += [f"<{person[side]}> <{base}{knows}> <{friend[side]}> ." for friend in friends]
        (folder / f"kg{side + 1}.nt").write_text("\n".join(lines) + "\n")
    for name, links in (("gold.tsv", GOLD), ("seeds.tsv", GOLD[:20])):
        (folder / name).write_text("".join(f"{left}\t{right}\n" for left, right in links))
    (folder / "quick.toml").write_text(QUICK)


ALIGN = ("align", "kg1.nt", "kg2.nt", "--config", "quick.toml")
SEEDED = (*ALIGN, "--seeds", "seeds.tsv")


@pytest.fixture
def people(tmp_path, monkeypatch):
    """The working folder, which holds the inputs."""
    write_people(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("people")
    write_people(folder)
    with (folder / "kg1.nt").open("a") as file:
        file.write("=1+1 \x1b[2J is no triple\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        result = kgalign(*SEEDED, "--run", "run", "-o", "links.nt")
    assert result.status == 0, result.err
    return folder, result


@pytest.fixture
def aligned(first_run, tmp_path, monkeypatch):
    """Makes the working folder a copy of one with a finished `run`, and gives what that command printed."""
    shutil.copytree(first_run[0], tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return first_run[1]


@pytest.fixture
def run(tmp_path):
    """The sample alignment's run folder, with its pictures."""
    alignment, folder = sample(), tmp_path / "run"
    save_run(alignment, folder)
    logs = [PictureLog(graph) for graph in (alignment.left, alignment.right)]
    for log in logs:
        list(log.graph.read_images(log.graph.image_links))
    write_thumbnails(folder / "thumbnails.zip", logs, np.empty((0, 2), int), at_least=0, seconds=0)
    return folder
