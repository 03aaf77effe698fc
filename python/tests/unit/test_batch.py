"""Batches on a server that is short of room."""

import asyncio
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from orrery_env import AsyncClient, Client, LocalServer, OrreryError, Reply, Say
from support import point, read_lines

# The smallest server gives one batch's replies 10.7 MB, and its episodes 128 MiB.
LONG = "x" * 60_000


@pytest.fixture
def small(desk: Path, lossy: Any) -> Iterator[Any]:
    with LocalServer(desk, max_memory=256 << 20) as server:
        yield point(lossy, server)


def answers(count: int) -> list[str]:
    return [f"{n} {LONG}" for n in range(count)]


def test_refused_calls_are_made_once_and_in_order(small: Any) -> None:
    paths: list[str] = []

    def loses(path: str) -> bool:
        paths.append(path)
        return path == "/v1/calls" and paths.count(path) == 2

    small.loses = loses
    with Client(small.url, token=small.token) as client:
        pair = client.start(), client.start()
        replies = client.batch([(pair[n % 2], Say("Hello", user=text)) for n, text in enumerate(answers(220))])
        assert [reply.user if isinstance(reply, Reply) else reply for reply in replies] == answers(220)
        assert paths.count("/v1/calls") == 3, "the second request's answer was lost"
        for n, episode in enumerate(pair):
            assert episode.outcome().reward == 0
            assert [step["result"] for step in episode.trace()["steps"]] == answers(220)[n::2]


def test_progress_uses_up_no_retry(small: Any) -> None:
    async def main() -> int:
        async with AsyncClient(small.url, token=small.token, retries=0) as client:
            episode = await client.start()
            await client.batch([(episode, Say("Hello", user=text)) for text in answers(220)])
            return (await episode.outcome()).calls

    assert asyncio.run(main()) == 220


def test_an_outage_midway_keeps_the_replies_that_came(small: Any) -> None:
    requests = iter([False, True])
    small.loses = lambda path: path == "/v1/calls" and next(requests)
    with Client(small.url, token=small.token, retries=0) as client:
        whole, spoiled = client.start(), client.start()
        first, *_, last = client.batch([(whole, Say("Hello"))] + [(spoiled, Say("Hi", user=t)) for t in answers(220)])
        assert isinstance(first, Reply) and isinstance(last, OrreryError) and whole.outcome().reward == 0
        with pytest.raises(OrreryError, match="no outcome"):
            spoiled.outcome()


def test_a_server_that_stays_full_leaves_no_reward(desk: Path, tmp_path: Path) -> None:
    server = LocalServer(desk, max_memory="256MiB", traces=tmp_path / "traces")
    with server, Client(server, retries=1) as client:
        for episode in [client.start() for _ in range(4)] * 150:
            last = client.batch([(episode, Say("Hello", user=LONG))] * 5)[-1]
            if isinstance(last, OrreryError):
                break
        assert isinstance(last, OrreryError) and last.code == "capacity"
        with pytest.raises(OrreryError, match="no outcome"):
            episode.outcome()
        episode.close()
        [trace] = read_lines(tmp_path / "traces")
        assert (trace["cause"], trace["reward"]) == ("abandoned", None)
