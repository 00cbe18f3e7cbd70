import re
import shlex
import shutil
from contextlib import chdir, contextmanager
from pathlib import Path

import pytest

from cli.conftest import kgalign
from kgalign import Settings

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    """The code blocks of a page, with continued lines joined."""
    found = re.findall(rf"(?ms)^```{language}\n(.*?)^```$", (ROOT / page).read_text("utf-8"))
    return [re.sub(r"\\\n\s*", "", block) for block in found]


@contextmanager
def without_the_sentence_model():
    """It is too large to download for a test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(Settings.__init__.__kwdefaults__, "name_model", "")
        yield


@pytest.fixture(scope="session")
def after_the_readme(tmp_path_factory):
    """A copy of the examples, in which the README's first command has been run. The tests are installed already."""
    folder = tmp_path_factory.mktemp("readme")
    shutil.copytree(ROOT / "examples", folder / "examples")
    install, command = blocks("README.md", "sh")[0].split(" && ")
    program, *arguments = shlex.split(command)
    assert (install, program) == ("./install", ".venv/bin/kgalign")
    with chdir(folder), without_the_sentence_model():
        result = kgalign(*arguments)
    assert result.status == 0, result.err
    return folder
