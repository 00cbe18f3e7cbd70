import pytest

from clusters.samples import clustering_of
from kgalign_adapters import save_run


@pytest.fixture
def towns(tmp_path):
    """The run folder of the sample clustering."""
    save_run(clustering_of(), tmp_path / "towns")
    return tmp_path / "towns"
