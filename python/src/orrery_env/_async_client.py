"""The asyncio client."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

from . import _curricula as curricula
from . import _protocol as protocol
from ._addresses import Source
from ._batch import Call, batch
from ._fleet import Fleet
from ._protocol import Json, Request, T
from ._transport import Asyncio
from ._types import Bundle, Mix, OpenEpisode, OrreryError, Outcome, Pick, Reply, Reward, Say, Task, View


class AsyncClient:
    """`Client` for asyncio, with the same arguments and methods. Use it from one event loop."""

    def __init__(
        self,
        source: Source,
        *,
        token: str | None = None,
        timeout: float = 120,
        retries: int | None = None,
        patience: float | None = None,
        reward: Reward | None = None,
    ) -> None:
        self._fleet = Fleet(source, token, timeout, retries, patience, reward)
        self._transport = Asyncio(self._fleet.servers)
        self._follow = self._transport.follow

    async def bundles(self, view: View = "hidden", *, tools: bool = True) -> list[Bundle]:
        return await self._follow(self._fleet.ask(protocol.bundles(view, tools)))

    async def tasks(self, bundle: str | None = None, *, split: str | None = None) -> list[Task]:
        return await self._follow(self._fleet.ask(protocol.tasks(bundle, split)))

    async def start(
        self,
        bundle: str | None = None,
        *,
        seed: int | None = None,
        view: View = "hidden",
        state: Any = None,
        group: str | None = None,
        policy: str | None = None,
        task: str | None = None,
        split: str | None = None,
        mix: Mix | None = None,
        curriculum: str | None = None,
    ) -> "AsyncEpisode":
        choice = {"task": task, "split": split, "mix": protocol.weights(mix), "curriculum": curriculum}
        request = protocol.start(bundle, seed, view, state=state, group=group, policy=policy, **choice)
        return AsyncEpisode(self, *await self._follow(self._fleet.begin(request)))

    async def pick(
        self,
        mix: Mix,
        *,
        group: str | None = None,
        seed: int | None = None,
        view: View = "hidden",
        split: str | None = None,
        curriculum: str | None = None,
    ) -> Pick:
        request = protocol.pick(mix, seed, group=group, view=view, split=split, curriculum=curriculum)
        return await self._follow(self._fleet.ask(request))

    async def curriculum(self, name: str = "default") -> dict[str, Any]:
        return await self._follow(curricula.save(self._fleet, name))

    async def restore_curriculum(self, state: dict[str, Any], name: str = "default") -> None:
        await self._follow(curricula.restore(self._fleet, name, state))

    async def delete_curriculum(self, name: str = "default") -> None:
        await self._follow(curricula.delete(self._fleet, name))

    async def restore(self, snapshot: str) -> "AsyncEpisode":
        return AsyncEpisode(self, *await self._follow(self._fleet.begin(protocol.restore(snapshot))))

    async def batch(self, calls: Sequence[Call["AsyncEpisode"]]) -> list[Reply | OrreryError]:
        return await self._follow(batch(self._fleet, calls))

    async def episodes(
        self, bundle: str | None = None, *, group: str | None = None, policy: str | None = None
    ) -> list[OpenEpisode]:
        return await self._follow(self._fleet.episodes(bundle=bundle, group=group, policy=policy))

    async def readiness(self) -> dict[str, str]:
        return await self._follow(self._fleet.readiness())

    async def close(self) -> None:
        await self._transport.close()
        await asyncio.to_thread(self._fleet.close)

    async def __aenter__(self) -> "AsyncClient":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class AsyncEpisode(protocol.EpisodeBase):
    """`Episode` for asyncio."""

    def __init__(self, client: AsyncClient, server: str, data: Json) -> None:
        super().__init__(server, data)
        self._client, self._remote = client, client._fleet.server_of(self)
        self._link = client._transport.links[self._remote]

    async def call(self, tool: str, arguments: Any = None) -> Reply:
        return await self._send(self._call(tool, arguments), at_stake=True)

    async def say(self, text: str, *, user: str | None = None, done: bool = False) -> Reply:
        return await self._send(self._say(Say(text, user=user, done=done)), at_stake=True)

    async def outcome(self) -> Outcome:
        return await self._send(self._outcome())

    async def trace(self) -> dict[str, Any]:
        return await self._send(self._trace())

    async def fork(self, *, practice: int | None = None) -> "AsyncEpisode":
        return AsyncEpisode(self._client, self.server, await self._send(self._fork(practice)))

    async def snapshot(self) -> str:
        return await self._send(self._snapshot())

    async def close(self) -> None:
        if request := self._close():
            try:
                await self._send(request)
            except OrreryError as error:
                self._close_failed(error)

    async def __aenter__(self) -> "AsyncEpisode":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _send(self, request: Request[T], *, at_stake: bool = False) -> T:
        sent = time.monotonic()
        try:
            return self._remote.read(request, await self._link.exchange(request), sent)
        except OrreryError as error:
            plan = self._client._fleet.again(self, request, error, at_stake)
        return await self._client._follow(plan)
