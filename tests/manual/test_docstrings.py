"""The examples in docstrings. They see the public names, and the files that docs/reference/python.md promises."""

import doctest
import inspect
import shutil
from contextlib import chdir
from importlib import import_module

import pytest

from cli.conftest import kgalign
from manual.conftest import ROOT, without_the_sentence_model

PACKAGES = ("kgalign", "adapters/kgalign_adapters", "cli/kgalign_cli")
PUBLIC = ("kgalign", "kgalign_adapters", "kgalign_adapters.pykeen")


def modules_with_examples():
    for package in (ROOT / name for name in PACKAGES):
        for path in sorted(package.rglob("*.py")):
            if ">>> " in path.read_text("utf-8"):
                yield ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__")


def public_names():
    return {name: getattr(module, name) for module in map(import_module, PUBLIC) for name in module.__all__}


@pytest.fixture(scope="module")
def prepared(after_the_readme, tmp_path_factory):
    folder = shutil.copytree(ROOT / "examples" / "countries", tmp_path_factory.mktemp("examples"), dirs_exist_ok=True)
    shutil.copytree(next(after_the_readme.glob("kgalign-runs/*/")), folder / "countries")
    with chdir(folder), without_the_sentence_model():
        assert kgalign("align", "markets.csv", "kg1.ttl", "--run", "markets").status == 0
    return folder


@pytest.mark.filterwarnings("ignore:.*made-up base")
@pytest.mark.parametrize("name", list(modules_with_examples()))
def test_the_examples_give_what_they_show(name, prepared, tmp_path):
    found = [each for each in doctest.DocTestFinder().find(import_module(name)) if each.examples]
    assert found
    for number, example in enumerate(found):
        example.globs = public_names() | example.globs
        report = []
        with chdir(shutil.copytree(prepared, tmp_path / str(number))), without_the_sentence_model():
            doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(example, out=report.append)
        assert not report, "".join(report)


def test_every_public_function_has_an_example():
    functions = {name: each for name, each in public_names().items() if inspect.isfunction(each)}
    assert [name for name, function in functions.items() if ">>> " not in (function.__doc__ or "")] == []
