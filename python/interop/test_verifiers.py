"""vf-eval plays through its OpenEnv and NeMo Gym tasksets, with a scripted model on loopback."""

import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import pytest
import tomli_w

from conftest import Solution


class Model(BaseHTTPRequestHandler):
    """Makes the script's calls in turn: as tool calls if it is offered tools, and otherwise as OpenEnv actions."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        turn = sum(message["role"] == "assistant" for message in request["messages"])
        message = {"role": "assistant", "content": "Done."}
        for tool, arguments in self.server.calls[turn : turn + 1]:
            if request.get("tools"):
                function = {"name": tool, "arguments": json.dumps(arguments)}
                message["tool_calls"] = [{"index": 0, "id": f"call{turn}", "type": "function", "function": function}]
            else:
                message["content"] = json.dumps({"type": "call_tool", "tool_name": tool, "arguments": arguments})
        choice = {"index": 0, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        reply = {"id": f"turn{turn}", "created": 0, "model": "scripted", "usage": usage}
        if request.get("stream"):
            reply |= {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}
            kind, body = "text/event-stream", f"data: {json.dumps(reply)}\n\ndata: [DONE]\n\n"
        else:
            reply |= {"object": "chat.completion", "choices": [choice | {"message": message}]}
            kind, body = "application/json", json.dumps(reply)
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())


@pytest.fixture
def evaluate(solution, tmp_path):
    """Gives a function that runs vf-eval on a taskset, and returns its trace."""
    model = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=model.serve_forever).start()

    def run(seat, taskset, solution=solution):
        model.calls, model.requests = solution.calls, []
        # Left to its defaults, vf-eval would use a hosted model, a hosted sandbox and a hosted dashboard.
        agent = {"harness": {"id": "null"}, "runtime": {"type": "subprocess"}, "max_turns": len(solution.calls) + 2}
        config = {
            "model": "scripted",
            "client": {"base_url": f"http://127.0.0.1:{model.server_port}/v1", "api_key_var": "NO_API_KEY"},
            "push": False,
            "output_dir": str(tmp_path / "runs"),
            "env": {"taskset": taskset, seat: agent},
        }
        (tmp_path / "eval.toml").write_text(tomli_w.dumps(config))
        command = ["vf-eval", "@", "eval.toml", "--no-rich", "--no-push"]
        trace = json.loads(
            subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE, timeout=400).stdout
        )
        assert not trace.get("errors")
        seen = json.dumps(model.requests)
        assert not [secret for secret in (solution.task or str(solution.seed), "optimum") if secret in seen]
        return trace

    yield run
    model.shutdown()
    model.server_close()


def test_the_openenv_taskset(evaluate, url, solution, recorded):
    taskset = {"id": "openenv", "base_url": f"{url}/envs/{solution.name}", "resets": [{"seed": solution.seed}]}
    assert evaluate("player", taskset)["rewards"]["openenv_reward"]["score"] == 1
    assert recorded() == [(1, solution.digest)]


def test_the_nemo_gym_taskset_on_an_exported_row(evaluate, orrery, url, solution, recorded, tmp_path):
    rows = tmp_path / "rows.jsonl"
    subprocess.run([orrery, "export", solution.path, "--format", "nemo-gym", "--tasks", "1", "--out", rows], check=True)
    assert json.loads(rows.read_text())["seed"] == solution.seed
    taskset = {"id": "nemo-gym", "dataset": str(rows), "task": {"resources_url": url}}
    assert evaluate("agent", taskset)["rewards"]["nemo_gym"]["score"] == 1
    assert recorded() == [(1, solution.digest)]


def test_the_desk_through_openenv(evaluate: Any, desk_url: str, support: Solution, recorded: Any) -> None:
    taskset = {"id": "openenv", "base_url": desk_url, "resets": [{"task": support.task}]}
    assert evaluate("player", taskset, support)["rewards"]["openenv_reward"]["score"] == 1
    assert recorded() == [(1, support.digest)]


def test_the_desk_through_nemo_gym(
    evaluate: Any, orrery: str, desk_url: str, support: Solution, recorded: Any, tmp_path: Path
) -> None:
    rows = tmp_path / "rows.jsonl"
    export = [orrery, "export", support.path, "--format", "nemo-gym", "--task", support.task, "--out", rows]
    subprocess.run(export, check=True)
    taskset = {"id": "nemo-gym", "dataset": str(rows), "task": {"resources_url": desk_url}}
    assert evaluate("agent", taskset, support)["rewards"]["nemo_gym"]["score"] == 1
    assert recorded() == [(1, support.digest)]
