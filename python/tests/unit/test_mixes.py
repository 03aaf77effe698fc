"""Mixes in the clients and the adapters. tests/under_trl and tests/under_verl run them under the trainers."""

import asyncio
import json
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import httpx
import pytest

from orrery_env import AsyncClient, Bundle, Client, Env, LocalServer, OrreryError
from orrery_env.mixes import _verl_start, gym_rows, trl_rows, verl_rows
from orrery_env.recipes._schedule import training_mix
from orrery_env.trl import environment_factory, reward, row, with_curriculum
from support import Traces, calls, orrery, read_lines

MIX = {"knapsack": 1, "routing": 1.5}


@pytest.fixture
def name(client: Client) -> Iterator[str]:
    yield "test"
    client.delete_curriculum("test")


def test_a_group_started_at_once_has_the_task_that_was_picked(server: LocalServer, name: str) -> None:
    async def main() -> None:
        async with AsyncClient(server) as client:
            starts = [client.start(mix=MIX, group=f"g{n % 4}", curriculum=name) for n in range(12)]
            for n, episode in enumerate(await asyncio.gather(*starts)):
                pick = await client.pick(MIX, group=f"g{n % 4}", curriculum=name)
                assert (pick.bundle, pick.instruction, pick.tools) == (
                    episode.bundle,
                    episode.instruction,
                    episode.tools,
                )
                await episode.close()
            state = await client.curriculum(name)
            assert sum(level["groups"] for level in state["levels"].values()) == 4
            await client.delete_curriculum(name)
            await client.restore_curriculum(state, name)
            assert await client.curriculum(name) == state

    asyncio.run(main())


def test_a_curriculum_goes_on_in_another_server(client: Client, envs: Path, name: str) -> None:
    with Env(client) as env:
        for seed in (1, 1, 2, 2):
            env.reset(seed=seed, options={"mix": MIX, "curriculum": name})
    saved = json.dumps(client.curriculum(name))
    assert sum(level["groups"] for level in json.loads(saved)["levels"].values()) == 2
    with Client(envs) as other:
        with pytest.raises(OrreryError, match="no curriculum"):
            other.curriculum()
        other.restore_curriculum(json.loads(saved))
        for seed in range(3, 13):
            assert other.pick(MIX, seed=seed) == client.pick(MIX, seed=seed, curriculum=name)
        assert other.curriculum() == client.curriculum(name)


@pytest.mark.parametrize(
    ("mix", "says"), [({"routing": float("nan")}, 'not "nan"'), ({"ruting": 1}, '"ruting"'), ({}, "one or more")]
)
def test_a_bad_mix_says_why(client: Client, mix: dict[str, float], says: str) -> None:
    with pytest.raises(OrreryError, match=says):
        client.start(mix=mix, seed=1)


class Trainer:
    """Takes the steps that GRPOTrainer does with a batch. Every other rollout plays its task's solution, if given."""

    def __init__(self, client: Client, solutions: Traces) -> None:
        self.state, self.factories, self.solutions = (
            SimpleNamespace(global_step=0),
            environment_factory(client),
            solutions,
        )

    def get_batch_samples(self, batches, count):
        return [next(batches) for _ in range(count)], None

    def step(self, rows):
        [first, again], _ = self.get_batch_samples(iter([rows, rows]), 2)
        assert first == again
        return self._play(first)

    def prediction_step(self, model, inputs, prediction_loss_only):
        return self._play(inputs)

    def _play(self, inputs: list[dict[str, Any]]) -> list[tuple[str, float | None]]:
        environments = [self.factories[given["environment"]]() for given in inputs]
        for environment, given in zip(environments, inputs, strict=True):
            assert environment.reset(**{key: value for key, value in given.items() if key != "environment"})
        for environment, given in zip(environments[::2], inputs[::2], strict=True):
            for tool, arguments in calls(self.solutions.get(given["task"], {"steps": []})):
                getattr(environment, tool)(**arguments)
        self.state.global_step += 1
        return list(zip((given["task"] for given in inputs), reward(environments), strict=True))


def test_trl_moves_to_the_tasks_whose_rewards_differ(desk_client: Client, solutions: Traces) -> None:
    # A uniform mix would give a quarter of the groups to the tasks that it can solve.
    solved = {task.id: solutions[task.id] for task in desk_client.tasks(split="train")[::4]}
    trainer = with_curriculum(Trainer, desk_client)(desk_client, solved)
    batch = [given for given in trl_rows({"desk": 1}, 8, curriculum="trl") for _ in range(2)]
    steps = [trainer.step(batch) for _ in range(10)]
    assert all([task for task, _ in step[::2]] == [task for task, _ in step[1::2]] for step in steps)
    assert sum(earned for step in steps[-4:] for _, earned in step) > 4 * 8 / 2
    [level] = desk_client.curriculum("trl")["levels"].values()
    assert level["groups"] == 80
    # A row that names its task, as in evaluation, is played as ever and teaches the curriculum nothing.
    task = min(solved)
    named = [row(desk_client.bundles()[0], task=task)] * 2
    assert trainer.prediction_step(None, named, True) == [(task, 1), (task, 0)]
    assert desk_client.curriculum("trl")["levels"] == {"desk": level}
    [(first, _), (second, _)] = trainer.prediction_step(None, batch[:2], True)
    assert first == second is not None


def test_verls_samples_share_a_task_by_their_uid(client: Client, server: LocalServer, name: str) -> None:
    [given] = verl_rows(MIX, 1, view="written", curriculum=name)
    texts = []
    for uid in "aab":
        with client.start(**_verl_start({**given, "uid": uid}, server.url)) as episode:
            texts.append(episode.instruction)
    assert texts[0] == texts[1] != texts[2]
    with pytest.raises(ValueError, match="URL"):
        _verl_start({**given, "uid": "a"}, "/data/suite")


def test_gyms_rows_have_the_prompt_of_their_session(
    client: Client, server: LocalServer, envs: Path, name: str, tmp_path: Path
) -> None:
    orrery("export", envs, "--format", "nemo-gym", "--out", tmp_path / "rows")
    exported = {line["name"]: line["responses_create_params"]["tools"] for line in read_lines(tmp_path / "rows")}
    headers = {"Authorization": f"Bearer {server.token}"}
    for given in gym_rows(client, MIX, "abc", curriculum=name):
        with httpx.Client(base_url=server.url, headers=headers, trust_env=False) as gym:
            episode = gym.post("/seed_session", json=given).cookies["orrery_session"].partition(".")[0]
            started = gym.get(f"/v1/episodes/{episode}").json()
            gym.delete(f"/v1/episodes/{episode}")
        prompt = [{"role": "user", "content": started["instruction"]}]
        assert given["responses_create_params"] == {"input": prompt, "tools": exported[started["name"]]}


def test_the_recipes_mix_keeps_to_the_train_folder() -> None:
    suite = [Bundle(name, name, "routing") for name in ("held-out/a", "train/a")]
    assert training_mix("routing=2, train/a,.=3", suite) == "train/routing=2,train/a=1,train/=3"
    assert training_mix("routing=2", suite[:1]) == "routing=2"
