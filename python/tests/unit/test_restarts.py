"""Episodes whose server goes away and comes back."""

import asyncio
from pathlib import Path
from typing import Any

import pytest

from fleets import kill, mortal, restarted_when_missed
from orrery_env import AsyncClient, Client, LocalServer, OrreryError, _fleet
from support import calls, point, read_lines

Oracle = list[dict[str, Any]]


def test_every_request_rides_out_a_kill(
    envs: Path, oracle: Oracle, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(_fleet, "_RETRIES", 0)  # which leaves only the default patience
    trace = oracle[0]
    first, *rest = calls(trace)
    with mortal(envs, journal=tmp_path / "journal", traces=tmp_path / "traces") as server, Client(server) as client:

        def despite_a_kill(request: Any, *arguments: Any) -> Any:
            kill(server)
            with restarted_when_missed(server):
                return request(*arguments)

        episode = client.start(trace["bundle"], seed=trace["seed"])
        despite_a_kill(episode.call, *first)
        fork = despite_a_kill(episode.fork)
        despite_a_kill(client.batch, [(episode, *call) for call in rest])
        assert despite_a_kill(episode.outcome).digest == trace["digest"]
        assert despite_a_kill(episode.trace)["digest"] == trace["digest"]
        despite_a_kill(fork.close)
    recorded = [(t["id"], t["end"], len(t["steps"])) for t in read_lines(tmp_path / "traces")]
    assert recorded == [(episode.trace_id, "finished", len(trace["steps"])), (fork.trace_id, "quit", 1)]


@pytest.mark.usefixtures("either_way")
def test_a_call_whose_answer_died_with_the_server_is_made_once(
    envs: Path, oracle: Oracle, lossy: Any, tmp_path: Path
) -> None:
    trace = oracle[0]

    async def main() -> str:
        async with AsyncClient(lossy.url, token=lossy.token, retries=0, patience=30) as client:
            episode = await client.start(trace["bundle"], seed=trace["seed"])
            for call in calls(trace):
                await episode.call(*call)
            return (await episode.outcome()).digest

    def loses(path: str) -> bool:
        if not path.endswith("/call") or lossy.lost == 2:
            return False
        if not lossy.lost:
            kill(server)
        server.restart()  # the second time, by SIGTERM
        return True

    with mortal(envs, journal=tmp_path / "journal") as server:
        point(lossy, server).loses = loses
        assert asyncio.run(main()) == trace["digest"] and lossy.lost == 2


def test_with_no_journal_the_episode_is_a_failure(envs: Path) -> None:
    with mortal(envs) as server, Client(server) as client:
        called, idle = client.start(), client.start()
        kill(server)
        with restarted_when_missed(server), pytest.raises(OrreryError, match="not_found"):
            called.call("any")
        for episode in (called, idle):
            with pytest.raises(OrreryError, match="not_found"):
                episode.outcome()


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("batched", [False, True])
def test_a_call_that_is_cancelled_in_an_outage_leaves_no_reward(server: LocalServer, lossy: Any, batched: bool) -> None:
    async def main() -> None:
        async with AsyncClient(lossy.url, token=lossy.token) as client:
            episode = await client.start()
            lossy.loses = lambda path: "/call" in path
            call = asyncio.create_task(client.batch([(episode, "any", {})]) if batched else episode.call("any"))
            while lossy.lost < 3:  # a stream and HTTP may both be of the first try
                await asyncio.sleep(0.01)
            call.cancel()
            await asyncio.wait([call])
            with pytest.raises(OrreryError, match="no outcome"):
                await episode.outcome()

    asyncio.run(main())


def test_a_group_keeps_its_task_over_a_restart(envs: Path, tmp_path: Path) -> None:
    mix = {"knapsack": 1, "routing": 1}
    with mortal(envs, journal=tmp_path / "journal") as server, Client(server) as client:
        picks = {group: client.pick(mix, group=group).instruction for group in "abcd"}
        kill(server)
        with restarted_when_missed(server):
            # These weights would give the groups other tasks.
            for weights in ({**mix, "routing": 1e9}, {**mix, "knapsack": 1e9}):
                assert {group: client.start(mix=weights, group=group).instruction for group in picks} == picks
