import json

import pytest

from orrery_env import Client, Env, LocalServer
from support import SAY, Traces, calls


def test_the_reward_is_paid_once(client, oracle):
    trace = oracle[0]
    with Env(client, trace["name"]) as env:
        instruction, info = env.reset(seed=trace["seed"])
        assert instruction and {tool for tool, _ in calls(trace)} <= {t["function"]["name"] for t in info["tools"]}
        actions = [{"function": {"name": tool, "arguments": json.dumps(a)}} for tool, a in calls(trace)]
        steps = [env.step(action) for action in [*actions, None, {"name": "more"}]]
    assert [reward for _, reward, *_ in steps if reward] == [1]
    assert not steps[0][2] and steps[-1][2:4] == (True, False)
    assert steps[-1][4]["outcome"].digest == trace["digest"]


def test_resets_follow_from_a_seed(client):
    env = Env(client)
    with pytest.raises(RuntimeError, match="reset"):
        env.step(None)
    seeds = [env.reset(seed=seed)[1]["seed"] for seed in (None, 3, None, None, 3, None)]
    assert seeds[:2] == [None, 3] and seeds[4:] == seeds[1:3] and len(set(seeds)) == 4


def test_a_limit_truncates_and_a_reset_frees(envs):
    with Env(LocalServer(envs, flags=["--max-calls=2", "--max-episodes=1"])) as env:
        env.reset()
        env.reset()
        assert [env.step({"name": "wrong"})[1:4] for _ in range(2)] == [(0, False, False), (0, False, True)]


def test_a_listed_task_is_played_by_speaking(desk_client: Client, solutions: Traces) -> None:
    env = Env(desk_client, split="test")
    drawn = {env.reset(seed=seed)[1]["task"] for seed in (1, *[None] * 20)}
    assert len(drawn) > 3 and drawn <= {task.id for task in desk_client.tasks(split="test")}
    assert env.reset(options={"task": "late-1", "split": "train"})[1]["task"] == "late-1"
    actions = [
        {"say": a["message"]} if tool == SAY else {"name": tool, "arguments": a}
        for tool, a in calls(solutions["late-1"])
    ]
    (text, *_, info), *_ = map(env.step, actions)
    assert "came days after" in text == info["user"]
    assert env.step({"say": "Goodbye.", "user": "Bye.", "done": True})[:4] == ("Bye.", 1, True, False)
