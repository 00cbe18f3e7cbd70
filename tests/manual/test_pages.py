"""What the README and the manual print is what the code does."""

import re
import runpy
from contextlib import chdir

import pytest
import typer

from kgalign.evaluation import score_links
from kgalign_adapters import read_links
from kgalign_cli.commands import app
from manual.conftest import ROOT, blocks, without_the_sentence_model

PAGES = ["README.md", *(str(path.relative_to(ROOT)) for path in sorted(ROOT.glob("docs/*.md")))]


def f1_of(links):
    return score_links(read_links(links), read_links(ROOT / "examples/countries/gold.tsv"), complete=True).f1


def test_the_readmes_command_aligns_the_example(after_the_readme):
    assert f1_of(after_the_readme / "links.nt") > 0.9


def test_the_readmes_program_gives_the_same_links(after_the_readme, tmp_path):
    (tmp_path / "examples").symlink_to(after_the_readme / "examples")
    with chdir(tmp_path), without_the_sentence_model():
        exec(blocks("README.md", "python")[0], {})
    assert (tmp_path / "links.nt").read_bytes() == (after_the_readme / "links.nt").read_bytes()


@pytest.mark.parametrize("page", PAGES)
def test_every_command_that_a_page_shows_exists_with_its_options(page):
    commands = typer.main.get_command(app).commands
    code = "".join(blocks(page, "sh")).splitlines()
    code += re.findall(r"(?:`|\n {4})(kgalign [^`\n]+)", (ROOT / page).read_text("utf-8"))
    for line in (line for line in code if line.startswith("kgalign ")):
        name, *words = line.split()[1:]
        options = {flag for each in commands[name].params for flag in (*each.opts, *each.secondary_opts)}
        assert {word for word in words if re.fullmatch("--?[a-z-]+", word)} <= options, line


def test_the_reference_is_current():
    pages = runpy.run_path(str(ROOT / "docs" / "generate.py"))["pages"]()
    stale = [path.name for path, text in pages.items() if path.read_text("utf-8") != text]
    assert not stale, "Run python docs/generate.py."


def test_every_setting_is_described():
    assert not re.findall(r"(?m)^\| (`\w+`) .*\|  \|$", (ROOT / "docs/reference/settings.md").read_text("utf-8"))
