"""Bad input ends in one message and exit status 2, and leaves the disk as it was."""

from pathlib import Path

import pytest

from cli.conftest import ALIGN, kgalign
from runs.samples import LABEL, picture

NAMED = f'<http://c.example/x> <{LABEL}> "x" .\n'
PICTURED = '<http://c.example/x> <http://xmlns.com/foaf/0.1/depiction> "x.png" .\n' + NAMED
FILES = {
    "broken.ttl": "<http://a.example/x> <http://a.example/p> [ .",
    "empty.nt": "",
    "empty.tsv": "\n",
    "strangers.tsv": "http://c.example/1\thttp://d.example/1\n",
    "pictured.nt": PICTURED,
    "pictured2.nt": PICTURED.replace("c.example", "d.example"),
    "broken.toml": "width: 3",
    "typo.toml": "epocs = 3",
    "table.toml": "[training]\nepochs = 3",
    "models/config.json": "{}",
    "graph/part.nt": NAMED,
    "taken/sameas.nt": NAMED,
}


def snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("align kg1.nt missing.nt", "missing.nt does not exist"),
        ("align kg1.nt broken.ttl -o out.nt", "broken.ttl"),
        ("align empty.nt kg2.nt --run deep/down/run", "empty.nt"),
        ("+ --seeds strangers.tsv --run run -o run/out.nt", "No seed joins"),
        ("+ --seeds empty.tsv", "empty.tsv"),
        ("+ --seeds missing.tsv", "missing.tsv does not exist"),
        (
            "align pictured.nt pictured2.nt --without image --name-model ./models -o out.nt",
            "Cannot load the name model",
        ),
        (
            "align pictured.nt pictured2.nt --without name --image-model ./models --run run",
            "Cannot load the image model",
        ),
        ("+ --threshold 2 --device abacus", "threshold must be a number from 0 to 1, not 2.0; device must be"),
        ("+ --without colour", "without must be"),
        ("+ --preset fast", "no preset 'fast'"),
        ("+ --config missing.toml", "missing.toml: No such file"),
        ("+ --config broken.toml", "broken.toml is not valid TOML"),
        ("+ --config typo.toml", "did you mean epochs"),
        ("+ --config table.toml", "[training]"),
        ("+ -o kg2.nt", "kg2.nt is an input"),
        ("+ -o alias.nt", "alias.nt is an input"),
        ("+ --seeds seeds.tsv -o seeds.tsv", "seeds.tsv is an input"),
        ("+ --add kg1=pictured.nt -o pictured.nt", "pictured.nt is an input"),
        ("+ --seeds taken/sameas.nt --run taken --overwrite", "sameas.nt is an input"),
        ("align graph kg2.nt -o graph/links.nt", "part of that graph"),
        ("align graph kg2.nt --run graph/run", "part of that graph"),
        ("+ -o nowhere/out.nt", "does not exist"),
        ("+ --run run -o nowhere/out.nt", "does not exist"),
        ("+ -o out.docx", "which format"),
        ("+ --run run -o run/decisions.tsv", "belongs to the run"),
        ("+ --run kg1.nt", "is a file"),
        ("+ --run kg1.nt/run", "Not a directory"),
        ("+ --run taken", "already holds sameas.nt"),
        ("+ --previous models", "not a run folder"),
        ("evaluate models --gold gold.tsv", "not a run folder"),
        ("evaluate seeds.tsv --gold empty.tsv", "empty.tsv"),
        ("explain missing http://a.example/p1", "does not exist"),
        ("review models", "not a run folder"),
    ],
)
def test_refused(people, arguments, message):
    for name, content in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(content)
    Path("x.png").write_bytes(picture())
    Path("alias.nt").symlink_to("kg1.nt")
    before = snapshot()

    result = kgalign(*arguments.replace("+", " ".join(ALIGN)).split())
    *progress, last = result.err.splitlines()
    assert (result.status, result.out) == (2, "")
    assert last.startswith("Error: ")
    assert message in last
    assert all(line.endswith("...") for line in progress)
    assert snapshot() == before
