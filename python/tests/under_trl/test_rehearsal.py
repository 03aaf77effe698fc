"""The second recipe, on rows that Orrery makes from a scripted model's rehearsed play."""

import http.server
import json
import threading

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from orrery_env.recipes import rehearsal
from support import calls, orrery, read_lines


class Model(http.server.BaseHTTPRequestHandler):
    """Acts by each of the server's plans in turn. A request with no tools is the rehearser's."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        message = {"role": "assistant", "content": json.dumps({"plans_left": len(self.server.plans)})}
        if request.get("tools"):
            turn = sum(m["role"] == "assistant" for m in request["messages"])
            if turn == 0:
                self.server.plan = self.server.plans.pop()
            message["content"] = "Done."
            for tool, arguments in self.server.plan[turn : turn + 1]:
                call = {
                    "id": f"c{turn}",
                    "type": "function",
                    "function": {"name": tool, "arguments": json.dumps(arguments)},
                }
                message |= {"content": None, "tool_calls": [call]}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def rows(suite, tmp_path_factory):
    folder, [bundle] = tmp_path_factory.mktemp("rehearsal"), suite.glob("train/routing*")
    orrery("rollout", bundle, "--policy", "oracle", "--out", folder / "oracle")
    best = calls(read_lines(folder / "oracle")[0])
    with http.server.HTTPServer(("127.0.0.1", 0), Model) as model:
        model.plans = [best, best[-1:]]
        threading.Thread(target=model.serve_forever, daemon=True).start()
        endpoint = ["--model", "script", "--base-url", f"http://127.0.0.1:{model.server_port}/v1", "--concurrency", 1]
        orrery(
            "rollout", bundle, "--policy", "llm", "--rehearse-all", "--repeat", 2, *endpoint, "--out", folder / "traces"
        )
        model.shutdown()
    orrery("export", folder / "traces", "--format", "rehearsal", "--out", folder / "rows")
    return folder / "rows"


def test_a_step_follows_both_roles_advantages(rows, caller, tmp_path):
    options = {"rows": rows, "model_name_or_path": caller, "output_dir": tmp_path, "use_cpu": True, "report_to": "none"}
    options |= {"optim": "sgd", "learning_rate": 0.01, "max_grad_norm": 0, "disable_tqdm": True}
    rehearsal.main([f"--{name}={value}" for name, value in options.items()])

    tokenizer = AutoTokenizer.from_pretrained(caller)
    tokenized = list(rehearsal.read(rows, tokenizer))
    assert {(r["role"], r["advantage"] > 0) for r in tokenized} == {
        (r, up) for r in ("act", "rehearse") for up in (True, False)
    }

    # The same step by hand, with transformers' own loss over each row's completion.
    expected = AutoModelForCausalLM.from_pretrained(caller)
    for row, source in zip(tokenized, read_lines(rows), strict=True):
        labels = row["ids"].clone()
        labels[: -row["written"]] = -100
        written = tokenizer.decode(row["ids"][-row["written"] :])
        assert written.startswith(source["completion"][0].get("content") or "<tool_call>") and written.endswith(
            "<|im_end|>"
        )
        (expected(row["ids"][None], labels=labels[None]).loss * source["advantage"] / len(tokenized)).backward()
    trained = AutoModelForCausalLM.from_pretrained(tmp_path)
    assert expected.lm_head.weight.grad.abs().max() > 0.01
    for old, new in zip(expected.parameters(), trained.parameters(), strict=True):
        torch.testing.assert_close((old - new) / 0.01, old.grad, atol=1e-4, rtol=1e-3)


def test_other_rows_are_refused_by_line(caller, tmp_path):
    (tmp_path / "rows").write_text('{"advantage": null}\n\n{"advantage": 1}\n')
    with pytest.raises(ValueError, match="line 3"):
        list(rehearsal.read(tmp_path / "rows", AutoTokenizer.from_pretrained(caller)))
