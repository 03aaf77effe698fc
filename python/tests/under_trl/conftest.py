import itertools
import json

import pytest
import torch
from trl.chat_template_utils import qwen3_instruct_2507_chat_template, qwen3_instruct_2507_training_chat_template

import tiny
from orrery_env import Client
from support import orrery, read_lines


@pytest.fixture(scope="session")
def suite(tmp_path_factory):
    out = tmp_path_factory.mktemp("suite")
    small = ["--style", "commit=direct,format=json,totals=none", "--size", "items=3,periods=2,stops=4"]
    orrery("generate", "--out", out / "train", "--family", "knapsack,routing", "--count", 2, *small)
    orrery("generate", "--out", out / "held-out", "--family", "knapsack,routing", "--count", 2, "--seed", 1, *small)
    orrery("generate", "--out", out / "unseen", "--family", "search", "--count", 1)
    return out


def conversation(client, trace):
    """A trace's calls as messages, with the tools."""
    episode = client.start(trace["bundle"], seed=trace["seed"])
    messages = [{"role": "user", "content": episode.instruction}]
    for step in trace["steps"]:
        call = {"type": "function", "function": {"name": step["tool"], "arguments": step["arguments"]}}
        messages.append({"role": "assistant", "content": "", "tool_calls": [call]})
        messages.append({"role": "tool", "content": episode.call(step["tool"], step["arguments"]).text})
    return [*messages, {"role": "assistant", "content": "Done."}], [tool.as_function() for tool in episode.tools]


@pytest.fixture(scope="session")
def caller(suite, tmp_path_factory):
    """A tiny model, tuned on the default policy's play until it calls the training bundles' tools."""
    folder = tmp_path_factory.mktemp("caller")
    orrery("rollout", suite / "train", "--policy", "default", "--tasks", 16, "--out", folder / "plays.jsonl")
    with Client(suite) as client:
        plays = [conversation(client, trace) for trace in read_lines(folder / "plays.jsonl")]
    tokenizer = tiny.tokenizer(map(json.dumps, plays), qwen3_instruct_2507_chat_template)
    model = tiny.model(tokenizer)
    options = {"chat_template": qwen3_instruct_2507_training_chat_template, "return_assistant_tokens_mask": True}
    rows = [tokenizer.apply_chat_template(m, tools=tools, return_tensors="pt", **options) for m, tools in plays]
    in_turn = [row for pair in zip(rows[:16], rows[16:], strict=True) for row in pair]
    optimizer = torch.optim.AdamW(model.parameters(), lr=5e-3)
    decay = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.05, 400)
    for row in itertools.islice(itertools.cycle(in_turn), 400):
        ids, [written] = row["input_ids"], row["assistant_masks"].nonzero(as_tuple=True)[1:]
        loss = torch.nn.functional.cross_entropy(model(ids, logits_to_keep=written - 1).logits[0], ids[0, written])
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()
        decay.step()
    return tiny.save(folder, model, tokenizer)
