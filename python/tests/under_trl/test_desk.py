"""Both recipes on the support desk, a task set with a scripted user."""

import itertools
import json
from pathlib import Path
from statistics import fmean
from typing import Any

import pytest
import torch
import tuning
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import GRPOTrainer

import scripted
from orrery_env import Client
from orrery_env.recipes import grpo, rehearsal
from orrery_env.recipes._schedule import schedule, splits
from support import SAY, Traces, calls, orrery, read_lines


def flags(**options: object) -> list[str]:
    options |= {"use_cpu": True, "bf16": False, "report_to": "none", "disable_tqdm": True}
    return [f"--{name}={value}" for name, value in options.items()]


@pytest.fixture(scope="module")
def seed(desk_client: Client) -> int:
    """One with which the recipe begins at the task late-1."""
    picks = splits(desk_client.bundles(), desk_client.tasks)["train"]
    return next(n for n in range(10_000) if schedule(picks, 1, 1, n, False)[0][0].task == "late-1")


@pytest.fixture(scope="module")
def clerk(desk_client: Client, tmp_path_factory: pytest.TempPathFactory) -> str:
    """A tiny model, tuned to solve late-1. Half of the time its last message omits the amount, which earns 0."""
    steps = [(SAY, {"message": "Hello"}), ("credit_late_delivery", {"order_id": "O000001"})]
    endings = ("I added $5.00", "I added some more credit")
    plays = [tuning.conversation(desk_client.start(task="late-1"), steps, last) for last in endings]
    return tuning.tune(plays, 500, tmp_path_factory.mktemp("clerk"), window=16)


def test_a_step_in_which_a_play_earns_reward_one(
    damaged: Path, clerk: str, seed: int, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    advantages: list[float] = []
    compute_loss = GRPOTrainer.compute_loss

    def watched(self: GRPOTrainer, model: Any, inputs: dict[str, Any], **options: Any) -> Any:
        advantages.extend(inputs["advantages"].tolist() if model.training else ())
        return compute_loss(self, model, inputs, **options)

    monkeypatch.setattr(GRPOTrainer, "compute_loss", watched)
    out = tmp_path / "run"
    sizes = flags(max_steps=1, prompts=1, num_generations=16, eval_bundles=2, max_completion_length=900)
    grpo.main([*sizes, *flags(suite=damaged, model_name_or_path=clerk, output_dir=out, min_p=0.15, seed=seed)])

    traces = read_lines(out / "traces-0.jsonl")
    trained, held_out = traces[:16], traces[16:]
    rewards = [trace["reward"] for trace in trained]
    print(f"rewards: {rewards}")
    assert {trace["task_id"] for trace in trained} == {"late-1"} and set(rewards) == {0, 1}
    assert trained[rewards.index(1)]["steps"][0]["user"]["by"] == "script"
    assert sorted(advantages) == pytest.approx(sorted(reward - fmean(rewards) for reward in rewards))
    before, after = (AutoModelForCausalLM.from_pretrained(path).lm_head.weight for path in (clerk, out))
    assert not torch.equal(before, after)

    [(split, result)] = json.loads((out / "evaluation.json").read_text()).items()
    assert (split, result["tasks"], result["masked"], len({t["task_id"] for t in held_out})) == ("test", 2, 0, 2)
    assert result["families"] == {"desk": fmean(trace["reward"] for trace in held_out)}


def test_the_recipe_has_a_user_model(
    briefed: Path, clerk: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    heard = []

    def run(client: Client, *_: Any, **__: Any) -> None:
        heard.append(client.start().say("hello").user)
        raise KeyboardInterrupt

    monkeypatch.setattr(grpo, "Run", run)
    with scripted.model(lambda request: {"content": request["model"]}) as url, pytest.raises(KeyboardInterrupt):
        grpo.main(
            flags(suite=briefed, model_name_or_path=clerk, output_dir=tmp_path, user_model="actor", user_base_url=url)
        )
    assert heard == ["actor"]
    with pytest.raises(ValueError, match="orrery serve"):
        grpo.Config(suite="http://127.0.0.1:1", user_model="actor", use_cpu=True, bf16=False)


def test_a_rehearsed_conversation_trains(desk: Path, clerk: str, solutions: Traces, tmp_path: Path) -> None:
    steps = calls(solutions["late-1"])
    plans, plan = itertools.cycle([steps, steps[:2]]), []

    def reply(request: scripted.Json) -> scripted.Json:
        if not request.get("tools"):
            return {"content": "{}"}
        turn = sum(message["role"] == "assistant" for message in request["messages"])
        plan[:] = plan if turn else next(plans)
        return scripted.calling(*plan[turn]) if turn < len(plan) else {"content": "Goodbye."}

    with scripted.model(reply) as url:
        player = ["--policy=llm", "--model=script", f"--base-url={url}", "--concurrency=1", "--rehearse-all"]
        orrery("rollout", desk, *player, "--task=late-1", "--repeat=2", "--out", tmp_path / "traces")
    assert [trace["reward"] for trace in read_lines(tmp_path / "traces")] == [1, 0]
    orrery("export", tmp_path / "traces", "--format", "rehearsal", "--out", tmp_path / "rows")
    rehearsal.main(flags(rows=tmp_path / "rows", model_name_or_path=clerk, output_dir=tmp_path / "run"))

    tokenizer = AutoTokenizer.from_pretrained(clerk)
    rows = list(rehearsal.read(str(tmp_path / "rows"), tokenizer))
    written = [tokenizer.decode(row["ids"][-row["written"] :]) for row in rows]
    assert any("$5.00" in text for text in written) and not any("came days after" in text for text in written)
    before, after = (AutoModelForCausalLM.from_pretrained(path).lm_head.weight for path in (clerk, tmp_path / "run"))
    assert not torch.equal(before, after)
