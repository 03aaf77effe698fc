"""The two ways to follow a plan: blocking, and under asyncio."""

import asyncio
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Any, cast

from ._links import AsyncLink, Link
from ._plans import Exchange, Pause, Plan
from ._protocol import T
from ._remote import Remote


class Blocking:
    def __init__(self, servers: Sequence[Remote]) -> None:
        self.links = {server: Link(server) for server in servers}

    def follow(self, plan: Plan[T], given_up: threading.Event | None = None) -> T:
        result: Any = None
        try:
            while True:
                try:
                    step = plan.send(result)
                except StopIteration as end:
                    return cast(T, end.value)
                if isinstance(step, Exchange):
                    result = self.links[step.server].exchange(step.request)
                elif not isinstance(step, Pause):
                    result = self._together(step.plans)
                elif (given_up or threading.Event()).wait(step.seconds):
                    raise CancelledError
        finally:
            plan.close()

    def close(self) -> None:
        for link in self.links.values():
            link.close()

    def _together(self, plans: Sequence[Plan[T]]) -> list[T]:
        given_up = threading.Event()
        with ThreadPoolExecutor(len(plans), "orrery") as pool:
            try:
                return list(pool.map(lambda plan: self.follow(plan, given_up), plans))
            finally:
                given_up.set()  # or Ctrl-C would wait out an outage


class Asyncio:
    def __init__(self, servers: Sequence[Remote]) -> None:
        self.links = {server: AsyncLink(server) for server in servers}

    async def follow(self, plan: Plan[T]) -> T:
        result: Any = None
        try:
            while True:
                try:
                    step = plan.send(result)
                except StopIteration as end:
                    return cast(T, end.value)
                if isinstance(step, Exchange):
                    result = await self.links[step.server].exchange(step.request)
                elif isinstance(step, Pause):
                    await asyncio.sleep(step.seconds)
                else:
                    result = await asyncio.gather(*map(self.follow, step.plans))
        finally:
            plan.close()

    async def close(self) -> None:
        for link in self.links.values():
            await link.close()
