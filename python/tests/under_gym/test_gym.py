import json
import uuid

import httpx
import pytest
from fastapi import FastAPI, Request, Response
from nemo_gym.base_resources_server import BaseVerifyResponse, ResourcesSeedSessionRequest
from nemo_gym.testing.session_conformance import check_resources_session_contract

from orrery_env import Client
from support import calls, orrery, read_lines

RESPONSE = {"id": "r", "created_at": 0, "model": "m", "object": "response", "output": [], "tools": []}
VERIFY = {
    "responses_create_params": {"input": "Go."},
    "response": RESPONSE | {"parallel_tool_calls": True, "tool_choice": "auto"},
}


@pytest.fixture(scope="module")
def plays(folder):
    """The oracle's traces of the tasks that the manual exports: the desk's, and then the family's."""
    orrery("rollout", folder / "envs", "--policy", "oracle", "--tasks", 1, "--out", folder / "oracle.jsonl")
    return read_lines(folder / "oracle.jsonl")


def seeding(play):
    return {
        "resources_session_id": uuid.uuid4().hex,
        "episode_id": {"rollout_id": "0-0"},
        "task_id": {"taskset": "orrery", "task_id": "0"},
        "task_data": {"bundle": play["bundle"], "seed": play["seed"]},
    }


def test_gyms_agent_plays_to_reward_one(gym, folder, plays):
    with Client(folder / "envs") as client:
        for play in plays:
            episode = client.start(play["bundle"], seed=play.get("seed"), task=play.get("task_id"))
            gym.model.scripts[episode.instruction] = calls(play)
    gym.collect()
    rollouts = read_lines(folder / "rollouts.jsonl")
    assert [(rollout["reward"], rollout["mask_sample"]) for rollout in rollouts] == [(1, False)] * 4
    recorded = {trace["id"]: trace for trace in gym.traces()}
    played = [recorded[rollout["orrery"]["trace"]] for rollout in rollouts]
    assert sorted(trace["name"] for trace in played) == sorted(play["name"] for play in plays * 2)
    assert [trace["digest"] for trace in played if "task_id" not in trace] == [plays[1]["digest"]] * 2
    [metrics] = json.loads((folder / "rollouts_aggregate_metrics.json").read_text())
    assert metrics["key_metrics"]["mean/reward"] == 1
    seen = json.dumps(gym.model.requests)
    assert str(plays[1]["seed"]) not in seen and "optimum" not in seen


def test_a_failure_of_the_model_is_no_reward(gym):
    row = {"responses_create_params": {"input": "No script has this."}, "group": "outage", "_ng_rollout_id": "a"}
    answer = httpx.post(f"{gym.urls['orrery_environment']}/run", json=row | {"task_id": "a"}, timeout=60).json()
    assert answer["_ng_failure_stage"] == "agent" and "reward" not in answer
    [trace] = [trace for trace in gym.traces() if trace["group"] == "outage"]
    assert (len(trace["steps"]), trace["end"], trace["reward"]) == (1, "cut_off", None)


@pytest.mark.parametrize("cookies", [True, False])
@pytest.mark.parametrize("server", ["orrery", "remote"])
def test_the_session_contract(gym, plays, server, cookies):
    # The check takes an app, so this one passes its requests to the running launcher.
    app = FastAPI()

    @app.post("/{route}")
    async def forward(route: str, request: Request):
        headers = {"cookie": request.headers.get("cookie", "")} if cookies else {}
        answer = httpx.post(f"{gym.urls[server]}/{route}", content=await request.body(), headers=headers)
        return Response(answer.content, answer.status_code, {"set-cookie": answer.headers.get("set-cookie", "")})

    check_resources_session_contract(app, ResourcesSeedSessionRequest(**seeding(plays[1])), keeps_state=True)


def test_a_remote_server_whose_answers_get_lost(gym, remote, plays, monkeypatch):
    losses = iter([True, False] * 3)
    monkeypatch.setattr(remote, "loses", lambda _: next(losses, False))
    with httpx.Client(base_url=f"{gym.urls['remote']}/ng-rollout/0-0") as session:
        session.post("seed_session", json=seeding(plays[1])).raise_for_status()
        for tool, arguments in calls(plays[1]):
            session.post(tool, json=arguments).raise_for_status()
        assert BaseVerifyResponse.model_validate(session.post("verify", json=VERIFY).json()).reward == 1
    assert (remote.lost, read_lines(remote.traces)[-1]["digest"]) == (3, plays[1]["digest"])


def test_a_call_that_never_arrived_leaves_no_reward(gym, remote, plays, monkeypatch):
    seed = seeding(plays[1])
    with httpx.Client(base_url=gym.urls["remote"]) as session:
        session.post("seed_session", json=seed).raise_for_status()
        with monkeypatch.context() as outage:
            outage.setattr(remote, "down", True)
            assert session.post("look", json={}).status_code == 502
        assert session.post("verify", json=VERIFY).json()["failure"]["code"] == "unreachable"
        session.post("close_session", json=seed).raise_for_status()
    assert read_lines(remote.traces)[-1]["end"] == "cut_off"


def test_the_token_opens_only_gyms_routes(gym, remote):
    assert httpx.post(f"{remote.url}/seed_session").status_code == 401
    assert remote.token not in gym.config
    for route in ("v1/episodes", "reset", "mcp"):
        assert httpx.post(f"{gym.urls['remote']}/{route}", json={}).status_code == 404
