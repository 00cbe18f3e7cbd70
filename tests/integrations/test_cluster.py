"""A Ray cluster of two nodes on loopback."""

import os
import socket
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import torch

from kgalign import InputError, Settings, align
from kgalign.numerics import neighbours
from kgalign.numerics.spreading import GpuJob
from kgalign_adapters import load, open_run, ray_cluster
from kgalign_cli.main import main

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")


@pytest.fixture(scope="module")
def cluster():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # every process keeps to 127.0.0.1
        from ray._private.node import Node
        from ray.cluster_utils import Cluster

        # Even with statistics off, the dashboard's process asks cloud metadata addresses where it is running.
        patch.setattr(Node, "start_api_server", lambda *_, **__: None)
        nodes = Cluster()
        for _ in range(2):
            nodes.add_node(num_cpus=1, num_gpus=1, node_ip_address="127.0.0.1", include_dashboard=False)
        yield nodes
        nodes.shutdown()


def kill_a_busy_worker():
    """Whether there was one. A worker's title names its task."""
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if "".join(process.cmdline()).startswith("ray::_call"):
                process.kill()
                return True
    return False


def test_both_nodes_work_and_a_failure_is_named(cluster, tmp_path):
    def node(_):
        """Waits for the other node, or the first worker to start could take every task."""
        (tmp_path / str(os.getppid())).touch()
        while len(list(tmp_path.iterdir())) < 2 and time.time() < deadline:
            time.sleep(0.05)
        return os.getppid()

    deadline = time.time() + 120
    with ray_cluster(cluster.address) as spread:
        assert len(set(spread(node, range(20)))) == 2
        assert list(spread(abs, range(0, -30, -1))) == list(range(30))
        with pytest.raises(InputError, match=r"A task failed on the Ray cluster .*No such file"):
            list(spread(Path.read_text, [Path("/no/such/model")]))


@pytest.mark.parametrize(("device", "reserved"), [("auto", 1), ("cpu", 0)])
def test_only_encoding_reserves_a_gpu(cluster, device, reserved):
    import ray  # only once the fixture has set its environment

    def gpus(_):
        return len(ray.get_gpu_ids())

    with ray_cluster(cluster.address, device) as spread:
        assert [*spread(gpus, [None]), *spread(GpuJob(gpus), [None])] == [0, reserved]


def test_the_links_equal_the_local_ones_though_a_worker_is_killed(cluster, example, name_model, tmp_path, monkeypatch):
    settings = Settings(name_model=name_model, encode_all=("image",), image_size=42, device="cpu")
    graphs = load(example / "kg1.ttl"), load(example / "kg2.ttl")
    local, killed, spread_calls = align(*graphs, settings=settings), False, set()

    def killing(function, items):
        nonlocal killed
        spread_calls.add(function.func.__module__.rpartition(".")[2])
        for result in spread(function, items):
            killed = killed or kill_a_busy_worker()
            yield result

    monkeypatch.setenv("KGALIGN_CACHE", str(tmp_path))
    with ray_cluster(cluster.address, settings.device) as spread:
        remote = align(*graphs, settings=settings, map=killing)
    assert killed
    assert spread_calls >= {"images", "names", "neighbours"}
    assert len(local) > 100
    assert [link[:2] for link in remote] == [link[:2] for link in local]


def test_approximate_search_gives_the_local_neighbours(cluster, monkeypatch):
    monkeypatch.setattr(neighbours, "EXACT_UP_TO", 0)
    left, right = torch.randn(2, 3000, 16, generator=torch.Generator().manual_seed(0))
    with ray_cluster(cluster.address) as spread:
        remote = neighbours.nearest_both_ways(left, right, 3, spread)
    torch.testing.assert_close(remote, neighbours.nearest_both_ways(left, right, 3))


def test_the_command_line_takes_an_address(cluster, example, tmp_path):
    graphs = [str(example / name) for name in ("kg1.ttl", "kg2.ttl")]
    options = ["--without", "name", "--without", "image", "--seeds", str(example / "seeds.tsv")]
    for name, more in (("local", []), ("remote", ["--ray", cluster.address])):
        with pytest.raises(SystemExit, match="0"):
            main(["align", *graphs, *options, "--run", str(tmp_path / name), *more])
    local, remote = ([link[:2] for link in open_run(tmp_path / name)] for name in ("local", "remote"))
    assert len(local) > 150
    assert remote == local


@pytest.mark.parametrize("address", ["local", "", "head", "head:port", "ray://head:10001"])
def test_a_bad_address_is_refused(address):
    with pytest.raises(InputError, match="HOST:PORT"), ray_cluster(address):
        pass


def test_a_cluster_that_is_down_is_named():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(InputError, match=f"Cannot join the Ray cluster at {address}"), ray_cluster(address):
            pass
