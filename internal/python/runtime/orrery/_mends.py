"""Mends what the standard library cannot do with one thread and 32 bits."""

from __future__ import annotations

import sys
from typing import Any

from . import _world


def mend_random(random: Any) -> None:
    """Draw from a range whose `len` overflows just as a 64-bit Python does."""
    choice, sample, seed = random.Random.choice, random.Random.sample, random.seed

    def long_size(items: Any) -> int:
        size = (items[-1] - items[0]) // items.step + 1 if type(items) is range and items else 0
        return size if size > sys.maxsize else 0

    def long_choice(self: Any, seq: Any) -> Any:
        size = long_size(seq)
        return seq[self._randbelow(size)] if size else choice(self, seq)

    def long_sample(self: Any, population: Any, k: int, *, counts: Any = None) -> Any:
        size = long_size(population)
        if not size or counts is not None:
            return sample(self, population, k, counts=counts)
        drawn: dict[int, None] = {}
        while len(drawn) < k:
            drawn[self._randbelow(size)] = None
        return [population[i] for i in drawn]

    def noted_seed(a: Any = None, version: int = 2) -> None:
        _world.seeded_by_guest = a is not None
        seed(a, version)

    random.Random.choice, random.Random.sample = long_choice, long_sample
    random.choice, random.sample, random.seed = random._inst.choice, random._inst.sample, noted_seed


def mend_concurrent_futures_thread(module: Any) -> None:
    """Run each job as it is submitted."""

    def submit(self: Any, fn: Any, /, *args: Any, **kwargs: Any) -> Any:
        if self._shutdown:
            raise RuntimeError("cannot schedule new futures after shutdown")
        if self._initializer:
            self._initializer(*self._initargs)
            self._initializer = None
        future = module._base.Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future

    module.ThreadPoolExecutor.submit = submit


def mend_asyncio(asyncio: Any) -> None:
    """Start no thread to wait for the executor, whose jobs are done already."""

    async def shutdown_default_executor(self: Any, timeout: float | None = None) -> None:
        pass

    asyncio.BaseEventLoop.shutdown_default_executor = shutdown_default_executor
