"""NeMo Gym, started by the commands in the manual, with a scripted model on loopback."""

import contextlib
import http.server
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from orrery_env import LocalServer, program
from support import CHECKOUT, orrery, point, read_lines
from upstream import Relay

SECTION = (CHECKOUT / "docs/serving.md").read_text().split("\n## NeMo Gym\n")[1].split("\n## ")[0]
START, COLLECT = re.findall(r"```sh\n(.*?)```", SECTION, re.S)
HEAD = "http://127.0.0.1:11000"
SERVERS = (
    "resources_servers/orrery",
    "responses_api_agents/simple_agent",
    "responses_api_models/vllm_model",
    "environment_servers/single_agent_turn_legacy",
)


class Model(http.server.BaseHTTPRequestHandler):
    """Makes the calls of the script for its prompt, and then stops. With no script it fails after one call."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        turn = sum(message["role"] == "assistant" for message in request["messages"])
        script = self.server.scripts.get(request["messages"][0]["content"])
        if script is None and turn:
            return self.answer(401, {"error": {"message": "The key has been revoked."}})
        message = {"role": "assistant", "content": "Done."}
        for tool, arguments in (script or [("look", {})])[turn : turn + 1]:
            function = {"name": tool, "arguments": json.dumps(arguments)}
            message |= {
                "content": None,
                "tool_calls": [{"id": f"call{turn}", "type": "function", "function": function}],
            }
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        reply = {"id": f"reply{len(self.server.requests)}", "object": "chat.completion", "created": 0, "model": "m"}
        self.answer(200, reply | {"choices": [choice], "usage": usage})

    def answer(self, status, value):
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Proxy(Relay):
    """What stands before a remote server. While it is `down`, it answers by itself."""

    def do_POST(self):
        if not self.server.down:
            return self.relay()
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_error(502)


@contextlib.contextmanager
def serving(handler, **fields):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        vars(server).update(fields, url=f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """A user's working folder, with one family's bundle and a task set in envs."""
    folder = tmp_path_factory.mktemp("gym")
    orrery("generate", "--out", folder / "envs", "--count", 1, "--family", "negotiation")
    shutil.copy(os.environ["ORRERY_DESK"], folder / "envs")
    return folder


@pytest.fixture(scope="session")
def remote(folder):
    traces = folder / "remote.jsonl"
    with (
        LocalServer(folder / "envs", traces=traces) as server,
        serving(Proxy, down=False, loses=lambda _: False, lost=0, traces=traces) as proxy,
    ):
        yield point(proxy, server)


@pytest.fixture(scope="session")
def gym(folder, remote):
    # Gym would install itself afresh for each server. It takes an environment that is there.
    for server in SERVERS:
        (folder / server).mkdir(parents=True)
        (folder / server / ".venv").symlink_to(sys.prefix)
    settings = {
        "skip_venv_if_present": True,
        # This makes Gym put /ng-rollout/ID before its routes.
        "observability_enabled": True,
        "model_call_capture_dir": str(folder / "calls"),
        "orrery": {"resources_servers": {"orrery": {"flags": [f"--traces={folder / 'served.jsonl'}"]}}},
        "remote": {"_copy": "orrery", "resources_servers": {"orrery": {"server": remote.url}}},
    }
    (folder / "env.yaml").write_text(json.dumps(settings))
    with serving(Model, scripts={}, requests=[]) as model:
        variables = os.environ | {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), str(Path(program()).parent), os.defpath]),
            "PYTHONPATH": str(CHECKOUT / "python/src"),
            "ORRERY_TOKEN": remote.token,
            "MODEL": "scripted",
            "MODEL_URL": f"{model.url}/v1",
            "MODEL_KEY": "none",
        }
        shell = {"cwd": folder, "env": variables}
        with subprocess.Popen(["bash", "-ec", START], start_new_session=True, **shell) as started:
            try:
                wait_until_ready(started)
                yield SimpleNamespace(
                    model=model,
                    urls={server["process_name"]: server["url"] for server in get("server_instances").json()},
                    config=get("global_config_dict_yaml").text,
                    collect=lambda: subprocess.run(["bash", "-ec", COLLECT], check=True, timeout=300, **shell),
                    traces=lambda: read_lines(folder / "served.jsonl"),
                )
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(started.pid, signal.SIGINT)


def get(route):
    return httpx.get(f"{HEAD}/{route}")


def wait_until_ready(started):
    for _ in range(1500):
        assert started.poll() is None, "gym env start has stopped"
        with contextlib.suppress(httpx.TransportError):
            if get("readyz").is_success:
                return
        time.sleep(0.2)
    raise TimeoutError("Gym's servers did not start")
