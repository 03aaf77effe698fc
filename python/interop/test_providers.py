"""Orrery's requests to models fit the types that OpenAI and Anthropic publish in their own libraries."""

import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import anthropic.types
import jsonschema
import openai.types.chat
import openai.types.responses
import pytest
from pydantic import ConfigDict, TypeAdapter

SHOP = """package main

import "github.com/orrery/orrery/guest"

type order struct{ Order int `json:"order"` }

var credited order

func init() {
	guest.Start(func(struct{}) string { return "" })
	guest.Tool("credit", guest.Decision, "Credit an order.", func(a order) (string, error) {
		credited = a
		return "Credited.", nil
	})
	guest.State(func() any { return credited })
}

func main() {}
"""


def chat(n, text, call):
    message = {"role": "assistant", "content": text, "refusal": None}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        message["tool_calls"] = [{"id": f"call_{n}", "type": "function", "function": function}]
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if call else "stop"}
    return {"id": "c", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}


def responses(n, text, call):
    output = [{"type": "reasoning", "id": f"rs_{n}", "summary": [], "encrypted_content": "sealed"}]
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        output.append({"type": "function_call", "id": f"fc_{n}", "call_id": f"call_{n}", **function})
    else:
        content = [{"type": "output_text", "text": text, "annotations": []}]
        output.append(
            {"type": "message", "id": f"m_{n}", "role": "assistant", "status": "completed", "content": content}
        )
    fixed = {"id": "r", "object": "response", "created_at": 1, "model": "m", "status": "completed"}
    return {**fixed, "output": output, "parallel_tool_calls": True, "tool_choice": "auto", "tools": []}


def messages(n, text, call):
    content = [{"type": "thinking", "thinking": "Hm.", "signature": "signed"}]
    if call:
        content.append({"type": "tool_use", "id": f"toolu_{n}", "name": call[0], "input": call[1]})
    else:
        content.append({"type": "text", "text": text, "citations": None})
    fixed = {"id": "m", "type": "message", "role": "assistant", "model": "m"}
    usage = {"input_tokens": 1, "output_tokens": 1}
    return {**fixed, "content": content, "stop_reason": "tool_use" if call else "end_turn", "usage": usage}


APIS = {
    "chat": (
        chat,
        openai.types.chat.completion_create_params.CompletionCreateParamsNonStreaming,
        openai.types.chat.ChatCompletion,
    ),
    "responses": (
        responses,
        openai.types.responses.response_create_params.ResponseCreateParamsNonStreaming,
        openai.types.responses.Response,
    ),
    "messages": (
        messages,
        anthropic.types.message_create_params.MessageCreateParamsNonStreaming,
        anthropic.types.Message,
    ),
}


def validator(request_type):
    """pydantic checks an Iterable only as it is read, so the check is made by the type's schema."""
    adapter = TypeAdapter(list[request_type], config=ConfigDict(extra="forbid", arbitrary_types_allowed=True))
    return jsonschema.Draft202012Validator(adapter.json_schema())


@pytest.fixture
def served(api):
    """The agent greets, gives the credit and says so. The user asks and then leaves. The setter writes no guest."""
    write, _, reply_type = APIS[api]
    script = {
        "agent": [("Hello.", None), (None, ("credit", {"order": 1})), ("Done.", None)],
        "user": [("My order was late.", None), ("Thanks. [END]", None)],
        "setter": [("```go\npackage main\nvar _ = missing\n```", None)] * 2,
    }
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            reply = write(len(requests), *script[requests[-1]["model"]].pop(0))
            reply_type.model_validate(reply)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", requests
        server.shutdown()


@pytest.mark.parametrize("api", APIS)
def test_requests_of_an_agent_a_user_and_a_setter(api, served, orrery, tmp_path):
    url, requests = served
    flags = ["--api", api, "--base-url", url, "--retries", "0", "--max-tokens", "500"]
    task = {"id": "late", "instruction": "Help.", "user": "Order 1 was late."}
    (tmp_path / "tasks.jsonl").write_text(
        json.dumps({**task, "solution": [{"tool": "credit", "arguments": {"order": 1}}]})
    )
    (tmp_path / "shop.go").write_text(SHOP)
    subprocess.run(
        [orrery, "build", "shop.go", "--task-set", "tasks.jsonl", "--out", "shop.orrery"], cwd=tmp_path, check=True
    )
    rollout = [orrery, "rollout", "shop.orrery", "--out", "out.jsonl", "--model", "agent", "--user-model", "user"]
    subprocess.run([*rollout, *flags], cwd=tmp_path, check=True)
    assert json.loads((tmp_path / "out.jsonl").read_text())["reward"] == 1
    generate = [orrery, "generate", "--setter", "llm", "--family", "stopping", "--count", "1", "--attempts", "2"]
    assert (
        subprocess.run([*generate, "--out", tmp_path / "new", "--model", "setter", *flags], check=False).returncode == 1
    )

    assert [r["model"] for r in requests] == ["agent", "user", "agent", "agent", "user", "setter", "setter"]
    published = validator(APIS[api][1])
    published.validate(requests)
    # The check does reach into a history.
    requests[3]["input" if api == "responses" else "messages"][-1]["unknown"] = 1
    assert not published.is_valid(requests)
