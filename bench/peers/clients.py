"""Plays the recorded episodes through a Python client, and checks every result.

    clients.py PLAYS.json orrery|openenv URL

Each line of input names a measure, which is answered with one number. `call` and `async-call` give
the mean seconds for a call. `threads` and `tasks` give calls a second, with whole episodes played 256 at a time.
PYTHONPATH chooses the release of orrery_env, so this uses only what every release has.
"""

import asyncio
import json
import sys
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    AsyncExitStack,
    ExitStack,
    asynccontextmanager,
    contextmanager,
)
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from time import perf_counter
from typing import Any, Protocol

AT_ONCE = 256
SECONDS = 2.0
# The episodes that are played at once share this many tasks, as the groups of a training step do.
GROUPS = 8

Json = dict[str, Any]


@dataclass
class Play:
    seed: int
    steps: list[tuple[str, Json, Any]]


def agree(got: object, want: object) -> None:
    if got != want:
        raise AssertionError(f"a client gave {got!r:.500}, and the record has {want!r:.500}")


class Peer(Protocol):
    """A player plays whole episodes, one at a time, and gives the seconds that each spent in its calls."""

    def players(self, count: int) -> AbstractContextManager[list[Callable[[Play], float]]]: ...

    def async_players(self, count: int) -> AbstractAsyncContextManager[list[Callable[[Play], Awaitable[float]]]]: ...


class Orrery:
    """All the players share one client."""

    def __init__(self, url: str) -> None:
        self.url, self.package = url, import_module("orrery_env")

    @contextmanager
    def players(self, count: int) -> Iterator[list[Callable[[Play], float]]]:
        def player(play: Play) -> float:
            with client.start(seed=play.seed) as episode:
                began = perf_counter()
                for tool, arguments, result in play.steps:
                    agree(episode.call(tool, arguments).result, result)
                return perf_counter() - began

        with self.package.Client(self.url) as client:
            client.start().close()
            yield [player] * count

    @asynccontextmanager
    async def async_players(self, count: int) -> AsyncIterator[list[Callable[[Play], Awaitable[float]]]]:
        async def player(play: Play) -> float:
            async with await client.start(seed=play.seed) as episode:
                began = perf_counter()
                for tool, arguments, result in play.steps:
                    agree((await episode.call(tool, arguments)).result, result)
                return perf_counter() - began

        async with self.package.AsyncClient(self.url) as client:
            await (await client.start()).close()
            yield [player] * count


class OpenEnv:
    """Each player has a socket, which it keeps from one episode to the next."""

    def __init__(self, url: str) -> None:
        self.url, self.package = url, import_module("openenv")

    def client(self) -> Any:
        return self.package.GenericEnvClient(base_url=self.url, websocket_ping_interval_s=None)

    @contextmanager
    def players(self, count: int) -> Iterator[list[Callable[[Play], float]]]:
        def player(env: Any, play: Play) -> float:
            env.reset(seed=play.seed)
            began = perf_counter()
            for tool, arguments, result in play.steps:
                agree(env.step(action(tool, arguments)).observation["result"], result)
            return perf_counter() - began

        with ExitStack() as stack:
            yield [partial(player, stack.enter_context(self.client().sync())) for _ in range(count)]

    @asynccontextmanager
    async def async_players(self, count: int) -> AsyncIterator[list[Callable[[Play], Awaitable[float]]]]:
        async def player(env: Any, play: Play) -> float:
            await env.reset(seed=play.seed)
            began = perf_counter()
            for tool, arguments, result in play.steps:
                agree((await env.step(action(tool, arguments))).observation["result"], result)
            return perf_counter() - began

        async with AsyncExitStack() as stack:
            yield [partial(player, await stack.enter_async_context(self.client())) for _ in range(count)]


def action(tool: str, arguments: Json) -> Json:
    return {"type": "call_tool", "tool_name": tool, "arguments": arguments}


def count_calls(plays: list[Play]) -> int:
    return sum(len(play.steps) for play in plays)


def call(peer: Peer, plays: list[Play]) -> float:
    with peer.players(1) as [player]:
        return sum(map(player, plays)) / count_calls(plays)


async def async_call(peer: Peer, plays: list[Play]) -> float:
    async with peer.async_players(1) as [player]:
        return sum([await player(play) for play in plays]) / count_calls(plays)


def threads(peer: Peer, plays: list[Play]) -> float:
    began: list[float] = []
    ready = threading.Barrier(AT_ONCE, lambda: began.append(perf_counter()))

    def repeat(n: int) -> int:
        play, calls = plays[n % GROUPS], 0
        ready.wait()
        while not calls or perf_counter() - began[0] < SECONDS:
            players[n](play)
            calls += len(play.steps)
        return calls

    with peer.players(AT_ONCE) as players, ThreadPoolExecutor(AT_ONCE) as pool:
        return sum(pool.map(repeat, range(AT_ONCE))) / (perf_counter() - began[0])


async def tasks(peer: Peer, plays: list[Play]) -> float:
    async def repeat(n: int) -> int:
        play, calls = plays[n % GROUPS], 0
        while not calls or perf_counter() - began < SECONDS:
            await players[n](play)
            calls += len(play.steps)
        return calls

    async with peer.async_players(AT_ONCE) as players:
        began = perf_counter()
        return sum(await asyncio.gather(*map(repeat, range(AT_ONCE)))) / (perf_counter() - began)


def main() -> None:
    path, kind, url = sys.argv[1:]
    peers: dict[str, Callable[[str], Peer]] = {"orrery": Orrery, "openenv": OpenEnv}
    peer = peers[kind](url)
    plays = [
        Play(seed, [(step["tool"], step["arguments"], step["result"]) for step in play["trace"]["steps"]])
        for seed, play in enumerate(json.loads(Path(path).read_bytes()))
    ]
    measures: dict[str, Callable[[], float]] = {
        "call": lambda: call(peer, plays),
        "async-call": lambda: asyncio.run(async_call(peer, plays)),
        "threads": lambda: threads(peer, plays),
        "tasks": lambda: asyncio.run(tasks(peer, plays)),
    }
    for line in sys.stdin:
        print(measures[line.strip()](), flush=True)


if __name__ == "__main__":
    main()
