"""A real server, and the calls that earn reward 1 on one of its tasks."""

import contextlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

# Set before any client is imported. None may report home, look for updates or use a proxy for loopback.
os.environ.update(
    DO_NOT_TRACK="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_UPDATE_CHECK="1",
    HF_HUB_OFFLINE="1",
    OTEL_SDK_DISABLED="true",
    PRIME_RUNS_MODE="disabled",
    UV_PYTHON_DOWNLOADS="never",
    PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
)
os.environ["no_proxy"] = os.environ["NO_PROXY"] = f"127.0.0.1,localhost,{os.environ.get('no_proxy', '')}"
os.environ.pop("ORRERY_TOKEN", None)


@dataclass
class Solution:
    """An oracle's episode. Its bundle is not the first one served, and its task is not the pinned one."""

    name: str
    path: Path
    seed: int | None
    calls: list[tuple[str, dict]]
    digest: str
    task: str = ""


@pytest.fixture(scope="session")
def orrery():
    return os.environ["ORRERY"]


@pytest.fixture(scope="session")
def envs(orrery, tmp_path_factory):
    folder = tmp_path_factory.mktemp("envs")
    # Their episodes are short, and verifiers starts a process for each turn.
    subprocess.run([orrery, "generate", "--out", folder, "--count", "2", "--family", "negotiation,qp"], check=True)
    return folder


@pytest.fixture(scope="session")
def solution(orrery, envs, tmp_path_factory):
    path = sorted(envs.glob("*.orrery"))[-1]
    out = tmp_path_factory.mktemp("oracle") / "oracle.jsonl"
    subprocess.run([orrery, "rollout", path, "--policy", "oracle", "--tasks", "1", "--out", out], check=True)
    trace = json.loads(out.read_text())
    calls = [(step["tool"], step["arguments"]) for step in trace["steps"]]
    return Solution(path.stem, path, trace["seed"], calls, trace["digest"])


@pytest.fixture(scope="session")
def support(orrery: str, tmp_path_factory: pytest.TempPathFactory) -> Solution:
    """A task of the desk, which is not its first. The agent talks until the user leaves, which ends the episode."""
    path, folder = Path(os.environ["ORRERY_DESK"]), tmp_path_factory.mktemp("support")
    calls = [
        ("message_user", {"message": "Hello. How can I help?"}),
        ("credit_late_delivery", {"order_id": "O000001"}),
        ("message_user", {"message": "I have added $5.00 of credit to your account."}),
        ("message_user", {"message": "That is all done."}),
        ("message_user", {"message": "Goodbye."}),
    ]
    lines = "".join(json.dumps({"tool": tool, "arguments": arguments}) + "\n" for tool, arguments in calls)
    play = [orrery, "play", path, "--task", "late-1", "--out", folder / "trace"]
    subprocess.run(play, input=lines, text=True, check=True, stdout=subprocess.DEVNULL)
    return Solution(path.stem, path, None, calls, json.loads((folder / "trace").read_text())["digest"], "late-1")


@pytest.fixture
def traces(tmp_path):
    return tmp_path / "served.jsonl"


@pytest.fixture
def recorded(traces):
    """Gives the reward and the digest of each episode that has ended."""
    return lambda: [(t["reward"], t["digest"]) for t in map(json.loads, traces.read_text().splitlines())]


@contextlib.contextmanager
def serving(orrery: str, path: Path, traces: Path) -> Iterator[str]:
    command = [orrery, "serve", path, "--listen", "127.0.0.1:0", "--exit-with-stdin", "--traces", traces]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        yield json.loads(server.stdout.readline())["url"]
    assert server.returncode == 0


@pytest.fixture
def url(orrery, envs, traces):
    with serving(orrery, envs, traces) as address:
        yield address


@pytest.fixture
def desk_url(orrery: str, support: Solution, traces: Path) -> Iterator[str]:
    with serving(orrery, support.path, traces) as address:
        yield address
