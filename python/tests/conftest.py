import http.server
import os
import shutil
import threading
from collections.abc import Iterator
from pathlib import Path

import pytest

import guests
from orrery_env import Client, LocalServer
from support import Traces, orrery, point, read_lines
from upstream import Relay


@pytest.fixture(scope="session")
def envs(tmp_path_factory):
    out = tmp_path_factory.mktemp("bundles") / "my envs"
    orrery("generate", "--out", out, "--count", 2, "--family", "knapsack,routing")
    return out


@pytest.fixture(scope="session")
def oracle(envs):
    """The oracle's trace of one fresh task of each bundle, which are the tasks of `export --tasks 1`."""
    out = envs.with_name("oracle.jsonl")
    orrery("rollout", envs, "--policy", "oracle", "--tasks", 1, "--out", out)
    return read_lines(out)


@pytest.fixture(scope="session")
def server(envs):
    with LocalServer(envs) as running:
        yield running


@pytest.fixture(scope="session")
def client(server):
    with Client(server) as connected:
        yield connected


@pytest.fixture(scope="session")
def desk(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The support desk: with its whole database if make has built that, and otherwise with a small one."""
    return Path(os.environ.get("ORRERY_DESK") or guests.desk(tmp_path_factory.mktemp("desk")))


@pytest.fixture(scope="session")
def solutions(desk: Path, tmp_path_factory: pytest.TempPathFactory) -> Traces:
    """The oracle's trace of each of the desk's tasks."""
    out = tmp_path_factory.mktemp("solutions") / "oracle.jsonl"
    orrery("rollout", desk, "--policy", "oracle", "--out", out)
    return {trace["task_id"]: trace for trace in read_lines(out)}


@pytest.fixture(scope="session")
def desk_server(desk: Path) -> Iterator[LocalServer]:
    with LocalServer(desk) as running:
        yield running


@pytest.fixture(scope="session")
def desk_client(desk_server: LocalServer) -> Iterator[Client]:
    with Client(desk_server) as connected:
        yield connected


@pytest.fixture(scope="session")
def briefed(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return guests.briefed(tmp_path_factory.mktemp("briefed"))


@pytest.fixture(scope="session")
def forgetful(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return guests.forgetful(tmp_path_factory.mktemp("forgetful"))


@pytest.fixture
def damaged(desk: Path, tmp_path: Path) -> Path:
    """A folder with the desk, and a copy of it that was cut short."""
    folder = tmp_path / "damaged"
    folder.mkdir()
    shutil.copy(desk, folder)
    (folder / "broken.orrery").write_bytes(desk.read_bytes()[:1000])
    return folder


@pytest.fixture
def lossy(server):
    """A relay that delivers every request, and drops the answer if `loses(path)`."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Relay) as relay:
        relay.url, relay.loses, relay.lost = f"http://127.0.0.1:{relay.server_port}", lambda _: False, 0
        relay.streams, relay.streamed = False, []
        threading.Thread(target=relay.serve_forever, args=(0.01,), daemon=True).start()
        yield point(relay, server)
        relay.shutdown()


@pytest.fixture(params=["http", "stream"])
def either_way(lossy, request):
    """Run a test twice: with `lossy` refusing a stream, and with it carrying one."""
    lossy.streams = request.param == "stream"
    yield
    assert bool(lossy.streamed) == lossy.streams
