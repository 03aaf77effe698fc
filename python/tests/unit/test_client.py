import asyncio
import itertools
import json
import pickle
import time

import pytest

from orrery_env import AsyncClient, Client, LocalServer, OrreryError
from support import CHECKOUT, calls, orrery


def test_play_matches_the_command_line(client, oracle):
    for trace, spell in itertools.product(oracle, (dict, json.dumps)):
        with client.start(trace["name"], seed=trace["seed"]) as episode:
            replies = [episode.call(tool, spell(arguments)) for tool, arguments in calls(trace)]
            assert [r.result for r in replies] == [s["result"] for s in trace["steps"]]
            outcome = episode.outcome()
            assert (outcome.reward, outcome.digest) == (1, trace["digest"])
            assert episode.trace()["id"] == outcome.trace == episode.trace_id
        assert episode.outcome() == outcome


@pytest.mark.parametrize(
    "tool, arguments",
    [
        ("seed_session", {}),
        ("../outcome", None),
        (None, {}),
        ("\ud800", {}),
        (..., '{"cut off'),
        (..., {"x": float("nan")}),
        (..., "[" * 5000),
        (..., {"x": "y" * 100_000}),
    ],
    ids=range(8),
)
def test_a_models_mistake_is_a_reply_and_keeps_its_reward(client, tool, arguments):
    with client.start() as episode:
        needy = next(t.name for t in episode.tools if t.parameters.get("required"))
        reply = episode.call(needy if tool is ... else tool, arguments)
        assert reply.error and reply.error in reply.text and not reply.done
        assert (episode.outcome().reward, episode.outcome().end) == (0, "quit")


def test_forks_and_snapshots_go_on_alike(client, oracle):
    trace = oracle[0]
    first, *rest = calls(trace)
    episode = client.start(trace["bundle"], seed=trace["seed"])
    episode.call(*first)
    copies = [episode.fork(), client.restore(episode.snapshot()), episode]
    practice = episode.fork(practice=1).outcome()
    replies = client.batch([(copy, *call) for call in rest for copy in copies])
    assert [r.result for r in replies[::3]] == [s["result"] for s in trace["steps"][1:]]
    assert {copy.outcome().digest for copy in copies} == {trace["digest"]}
    assert practice.reward is None and practice.utility is not None


def test_a_seed_is_the_same_however_a_table_spells_it(client):
    def task(seed):
        episode = client.start(seed=seed)
        episode.outcome()
        return episode.trace()["task"]

    assert task(7) == task(7.0) == task("7") != task(2**64 - 1)
    for seed in (-1, 1.5, 2**64, float("nan"), True):
        with pytest.raises(OrreryError, match="seed"):
            client.start(seed=seed)


@pytest.mark.usefixtures("either_way")
def test_a_lost_answer_repeats_nothing(lossy, oracle):
    trace, turns = oracle[0], itertools.cycle([True, False])
    lossy.loses = lambda _: next(turns)
    with Client(lossy.url, token=lossy.token) as client:
        episode = client.start(trace["bundle"], seed=trace["seed"])
        episode.call(*calls(trace)[0])
        client.batch([(episode, *call) for call in calls(trace)[1:]])
        assert episode.outcome().digest == trace["digest"]
    assert lossy.lost == 4


@pytest.mark.usefixtures("either_way")
def test_an_outage_leaves_no_reward(lossy, oracle):
    lossy.loses = lambda path: path.endswith("/call")
    with Client(lossy.url, token=lossy.token, retries=1) as client, client.start() as episode:
        with pytest.raises(OrreryError) as raised:
            episode.call(*calls(oracle[0])[0])
        assert pickle.loads(pickle.dumps(raised.value)).code == "unreachable"
        for settle in (episode.outcome, episode.fork, episode.snapshot):
            with pytest.raises(OrreryError, match="no outcome"):
                settle()


def test_an_expired_episode_has_no_reward(envs):
    with Client(LocalServer(envs, flags=["--idle=1s", "--max-episodes=1"]), retries=9) as client:
        forgotten, began = client.start(), time.monotonic()
        client.start()
        assert time.monotonic() - began > 0.5, "the second start waits for the first to expire"
        assert (forgotten.outcome().expired, forgotten.outcome().reward) == (True, None)


def test_refusals_name_their_cause(client, server):
    with pytest.raises(OrreryError, match="absent") as raised:
        client.start("absent")
    assert raised.value.code == "not_found"
    with Client(server.url, token="wrong") as stranger, pytest.raises(OrreryError, match="unauthorized"):
        stranger.bundles()


def test_a_plain_tool_bundle_gives_its_state_and_no_reward(tmp_path):
    example = CHECKOUT / "guest/examples/stockroom"
    orrery("build", example / "main.go", "--state", example / "state.json", "--out", tmp_path / "plain.orrery")
    with Client(tmp_path) as client:
        outcome = client.start().outcome()
    assert outcome.reward is None and outcome.state is not None


def test_many_async_episodes_are_not_mixed_up(server, oracle):
    async def play(client, trace):
        async with await client.start(trace["bundle"], seed=trace["seed"]) as episode:
            await episode.call(*calls(trace)[0])
            copy = await client.restore(await (await episode.fork()).snapshot())
            await client.batch([(copy, *call) for call in calls(trace)[1:]])
            assert (await episode.outcome()).calls == len((await episode.trace())["steps"]) == 1
            return (await copy.outcome()).digest

    async def main():
        async with AsyncClient(server) as client:
            assert [b.id for b in await client.bundles()] == [t["bundle"] for t in oracle]
            return await asyncio.gather(*(play(client, trace) for trace in oracle * 20))

    assert asyncio.run(main()) == [trace["digest"] for trace in oracle * 20]
