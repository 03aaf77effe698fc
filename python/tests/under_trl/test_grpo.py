"""The recipe and the adapter under TRL's own GRPOTrainer."""

import itertools
import json
from pathlib import Path
from statistics import fmean

import pyarrow.parquet
import pytest
import torch
from datasets import load_dataset
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from orrery_env import Client
from orrery_env.datasets import load
from orrery_env.recipes import grpo
from orrery_env.trl import environment_factory, reward
from support import orrery, read_lines

CPU = {"use_cpu": True, "bf16": False, "report_to": "none", "disable_tqdm": True}
SHORT = {"max_completion_length": 600, "max_tool_calling_iterations": 6}


@pytest.fixture
def losses(monkeypatch):
    """Each sample as the loss saw it: its prompt, its advantage, and the text that counts."""
    seen, compute_loss = [], GRPOTrainer.compute_loss

    def watched(self, model, inputs, **options):
        if model.training:
            decode = self.processing_class.decode
            counted = (inputs["completion_mask"] * inputs["tool_mask"]).bool()
            for i, advantage in enumerate(inputs["advantages"].tolist()):
                seen.append(
                    (decode(inputs["prompt_ids"][i]), advantage, decode(inputs["completion_ids"][i][counted[i]]))
                )
        return compute_loss(self, model, inputs, **options)

    monkeypatch.setattr(GRPOTrainer, "compute_loss", watched)
    return seen


def test_the_defaults_are_the_papers():
    c = grpo.Config(suite="suite", **CPU)
    assert (c.generation_batch_size, c.num_generations, c.max_steps, c.learning_rate) == (64 * 16, 16, 34, 2e-6)
    assert (c.scale_rewards, c.beta, c.steps_per_generation) == ("none", 0, c.gradient_accumulation_steps)


def test_orrerys_rewards_reach_the_loss(suite, caller, losses, tmp_path):
    options = {"suite": suite, "model_name_or_path": caller, "output_dir": tmp_path, "reward": "score", **CPU, **SHORT}
    options |= {"max_steps": 3, "prompts": 2, "num_generations": 4, "learning_rate": 1e-4, "temperature": 0.7}
    grpo.main([f"--{name}={value}" for name, value in options.items()])

    # The server's own record says what each advantage must be.
    traces = {trace["id"]: trace for trace in read_lines(tmp_path / "traces-0.jsonl")}
    assert len(losses) == 3 * 8
    tasks = set()
    for step in range(3):
        logged = pyarrow.parquet.read_table(tmp_path / f"completions/completions_{step + 1:05}.parquet")["trace"]
        groups = [list(g) for _, g in itertools.groupby((traces[t] for t in logged.to_pylist()), lambda t: t["group"])]
        assert [len(group) for group in groups] == [4, 4]
        assert {group[0]["family"] for group in groups} == {"knapsack", "routing"}
        tasks |= {json.dumps(trace["task"]) for group in groups for trace in group}
        expected = [trace["score"] - fmean(t["score"] for t in group) for group in groups for trace in group]
        assert sorted(a for _, a, _ in losses[8 * step : 8 * step + 8]) == pytest.approx(sorted(expected), abs=1e-4)
    assert len(tasks) == 6, "a group shares a task, and each epoch draws fresh ones"
    moves = sum(step["move"] is not None for trace in traces.values() for step in trace["steps"])
    telling = sum(abs(advantage) > 0.01 for _, advantage, _ in losses)
    print(f"{moves} moves; {telling} of {len(losses)} samples have an advantage")
    assert moves >= 12 and telling >= 8

    # A prompt has its own bundle's exact schemas, and no result is trained on.
    with Client(suite / "train") as client:
        schemas = [[json.dumps(t.as_function(), ensure_ascii=False) for t in b.tools] for b in client.bundles()]
    for prompt, _, counted in losses:
        assert sorted(all(schema in prompt for schema in bundle) for bundle in schemas) == [False, True]
        assert "<tool_response>" not in counted

    before, after = (AutoModelForCausalLM.from_pretrained(path).lm_head.weight for path in (caller, tmp_path))
    assert not torch.equal(before, after)
    results = json.loads((tmp_path / "evaluation.json").read_text())
    assert {split: result["bundles"] for split, result in results.items()} == {"held-out": 2, "unseen": 1}
    assert results["unseen"]["reward"] == pytest.approx(
        fmean(t["score"] for t in traces.values() if t["family"] == "search")
    )


def test_a_mix_trains_on_the_servers_picks(suite: Path, caller: Path, tmp_path: Path) -> None:
    options = {"suite": suite, "model_name_or_path": caller, "output_dir": tmp_path, "mix": ".", **CPU, **SHORT}
    options |= {"max_steps": 2, "prompts": 2, "num_generations": 2, "eval_bundles": 1}
    grpo.main([f"--{name}={value}" for name, value in options.items()])
    picked = [trace for trace in read_lines(tmp_path / "traces-0.jsonl") if "/" in trace["group"]]
    assert len(picked) == 8 and all(trace["name"].startswith("train/") for trace in picked)
    assert len({(trace["group"], trace["name"], trace["seed"]) for trace in picked}) == 4


def test_a_run_resumes_with_its_curriculum(suite, caller, tmp_path, caplog):
    options = {"suite": suite, "model_name_or_path": caller, "mix": ".", "curriculum": "mine", **CPU, **SHORT}
    options |= {"max_steps": 3, "prompts": 2, "num_generations": 2, "eval_bundles": 0, "save_steps": 1}
    options |= {"reward": "score", "max_tool_calling_iterations": 3}

    def run(name, **more):
        """Return the last step's tasks, and the curriculum after it."""
        out = tmp_path / name
        grpo.main([f"--{key}={value}" for key, value in (options | more | {"output_dir": out}).items()])
        tasks = {(t["group"], t["name"], t["seed"]) for t in read_lines(out / "traces-0.jsonl")}
        [state] = json.loads((out / "checkpoint-3/curriculum.json").read_text())
        return {task for task in tasks if task[0].startswith("2/")}, state

    def groups(state):
        return sum(level["groups"] for level in state["levels"].values())

    tasks, state = run("whole")
    assert len(tasks) == 2 and groups(state) == 6
    checkpoint = tmp_path / "whole/checkpoint-2"
    assert run("resumed", resume_from_checkpoint=checkpoint) == (tasks, state)
    assert len(read_lines(tmp_path / "resumed/traces-0.jsonl")) == 4

    (checkpoint / "curriculum.json").write_text("{}")
    with pytest.raises(ValueError, match="not a list of a curriculum's states"):
        run("damaged", resume_from_checkpoint=checkpoint)
    (checkpoint / "curriculum.json").unlink()
    assert groups(run("older", resume_from_checkpoint=checkpoint)[1]) == 2
    assert "the curriculum is not restored" in caplog.text


def test_exported_rows_train_and_an_outage_is_masked(envs, lossy, caller, losses, tmp_path):
    orrery("export", envs, "--format", "trl", "--tasks", 1, "--out", tmp_path / "rows.jsonl")
    rows = load_dataset("json", data_files=str(tmp_path / "rows.jsonl"), split="train", cache_dir=tmp_path)
    outcomes = itertools.count()
    lossy.loses = lambda path: path.endswith("/outcome") and next(outcomes) == 0
    config = GRPOConfig(
        tmp_path, max_steps=1, num_generations=2, per_device_train_batch_size=4, max_completion_length=30, **CPU
    )
    with Client(lossy.url, token=lossy.token, retries=0) as client:
        factories = environment_factory(client)
        trainer = GRPOTrainer(caller, reward, config, train_dataset=rows, environment_factory=factories)
        trainer.train()
    assert trainer.state.log_history[0]["orrery/masked"] == 0.25
    assert [advantage for _, advantage, _ in losses] == [0] * 4
    assert all(sum(prompt.count(row["prompt"][0]["content"]) for row in rows) == 1 for prompt, _, _ in losses)


def test_demonstrations_fine_tune(suite, caller, tmp_path):
    orrery("export", suite / "train", "--format", "chat", "--out", tmp_path / "chat.jsonl")
    # Numbers that datasets' own reader of JSON would change.
    written = read_lines(tmp_path / "chat.jsonl")
    written[0]["messages"][1]["tool_calls"][0]["function"]["arguments"] |= {"share": 0.35, "third": 1 / 3}
    (tmp_path / "chat.jsonl").write_text("".join(json.dumps(row) + "\n" for row in written))
    rows = load(tmp_path / "chat.jsonl")
    config = SFTConfig(tmp_path, max_steps=1, per_device_train_batch_size=1, max_length=None, **CPU)
    trainer = SFTTrainer(caller, config, train_dataset=rows)
    assert trainer.train().training_loss > 0
    # A table that merged the bundles' schemas would fill each with the other's keys.
    tokenizer = AutoTokenizer.from_pretrained(caller)
    for row, tokenized in zip(read_lines(tmp_path / "chat.jsonl"), trainer.train_dataset, strict=True):
        assert tokenized["input_ids"] == tokenizer.apply_chat_template(row["messages"], tools=row["tools"])["input_ids"]
