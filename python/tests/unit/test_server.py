import os
import subprocess
import sys
import time

import pytest

from orrery_env import Client, LocalServer, OrreryError, program
from support import read_lines


def test_closing_records_open_episodes(envs, tmp_path):
    with LocalServer(envs, traces=tmp_path / "t.jsonl") as server, Client(server) as client:
        episode = client.start(group="g", policy="p")
    [trace] = read_lines(tmp_path / "t.jsonl")
    assert (trace["id"], trace["end"], trace["group"], trace["policy"]) == (episode.trace_id, "cut_off", "g", "p")
    with pytest.raises(ProcessLookupError):
        os.kill(server.pid, 0)


def test_the_server_ends_with_a_killed_trainer(envs, tmp_path):
    script = """
import os, sys, orrery_env
episode = orrery_env.Client(orrery_env.LocalServer(sys.argv[1], traces=sys.argv[2])).start()
os.kill(os.getpid(), 9)
"""
    traces = tmp_path / "t.jsonl"
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.run([sys.executable, "-c", script, envs, traces], env=env).returncode == -9
    deadline = time.monotonic() + 30
    while not traces.read_bytes().endswith(b"\n") and time.monotonic() < deadline:
        time.sleep(0.02)
    assert [trace["end"] for trace in read_lines(traces)] == ["cut_off"]


def test_a_failed_start_says_why(tmp_path, monkeypatch):
    with pytest.raises(OrreryError, match=r"holds no \.orrery files"):
        Client(tmp_path)
    monkeypatch.setenv("ORRERY_PROGRAM", str(tmp_path / "absent"))
    with pytest.raises(OrreryError, match="absent"):
        program()
