"""A stream that the tasks of one event loop share."""

import asyncio
import itertools
import time
from typing import cast

from ._lines import CHUNK, GATHERED, Reader, Route
from ._remote import Answer
from ._vigil import Vigil


class AsyncStream(asyncio.BufferedProtocol):
    """Any mishap ends it, and those who were waiting on it are given None."""

    def __init__(self, route: Route) -> None:
        self._route, self._reader = route, Reader(route)
        self.loop = asyncio.get_running_loop()
        self._transport: asyncio.Transport | None = None
        self._buffer = memoryview(bytearray(CHUNK))
        self._vigil = Vigil()
        self._tags = itertools.count()
        # With when each was asked for, oldest first, so that one timer serves them all.
        self._waiting: dict[int, tuple[asyncio.Future[Answer | None], float]] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._unsent: dict[int, bytes] = {}
        self._gathering = False
        self.ended = False
        self._connecting = self.loop.create_task(self._connect())
        # A program that cancels all of a loop's tasks may then use the client to clean up.
        self._connecting.add_done_callback(lambda task: self.end() if task.cancelled() else None)

    async def exchange(self, line: bytes) -> Answer | None:
        """Return the answer, or None if the request must go by HTTP. It may have arrived all the same."""
        tag = next(self._tags)
        answer: asyncio.Future[Answer | None] = self.loop.create_future()
        self._waiting[tag] = answer, time.monotonic()
        self._unsent[tag] = b"%d %b\n" % (tag, line)
        if len(self._unsent) >= GATHERED or (len(self._waiting) == 1 and not self._gathering):
            self._write()
        elif not self._gathering:
            self._gathering = True
            self.loop.call_soon(self._write_gathered)
        if not self._timer:
            self._watch()
        try:
            if len(self._waiting) == 1 and (until := self._vigil.begin()):
                while not answer.done() and time.monotonic() < until:
                    await asyncio.sleep(0)
                self._vigil.end(answer.done())
            return await answer
        except asyncio.CancelledError:
            self._waiting.pop(tag, None)
            self._unsent.pop(tag, None)
            raise

    def end(self, answer: Answer | None = None) -> None:
        self.ended = True
        if self.loop.is_closed():
            return
        self._connecting.cancel()
        if self._timer:
            self._timer.cancel()
        if self._transport:
            self._transport.abort()
        waiting, self._waiting, self._unsent = self._waiting, {}, {}
        for future, _ in waiting.values():
            if not future.done():
                future.set_result(answer)

    async def close(self) -> None:
        self.end()
        if self.loop is asyncio.get_running_loop():
            await asyncio.wait([self._connecting])
            await asyncio.sleep(0)  # in which the transport closes its socket

    async def _connect(self) -> None:
        route = self._route
        try:
            connecting = self.loop.create_connection(lambda: self, *route.address, ssl=route.tls)
            await asyncio.wait_for(connecting, route.timeout.connect)
        except (OSError, asyncio.TimeoutError) as error:
            self.end(error)  # HTTP would do no better
        except (ValueError, OverflowError):
            self.end()  # httpx says what is wrong with the address

    def _write(self) -> None:
        if self._transport and self._reader.accepted and self._unsent:
            lines, self._unsent = self._unsent, {}
            self._transport.write(b"".join(lines.values()))

    def _write_gathered(self) -> None:
        self._gathering = False
        self._write()

    def _watch(self) -> None:
        self._timer, timeout = None, self._route.timeout.read
        if timeout is None or not self._waiting:
            return
        oldest, since = next(iter(self._waiting.values()))
        if (left := since + timeout - time.monotonic()) > 0:
            self._timer = self.loop.call_later(left, self._watch)
            return
        if not oldest.done():
            oldest.set_result(TimeoutError("timed out"))
        self.connection_lost(None)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.write(self._route.greeting())

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._buffer

    def buffer_updated(self, nbytes: int) -> None:
        data = self._buffer[:nbytes].tobytes()
        try:
            if self._reader.accepted:
                for tag, response in self._reader.replies(data):
                    if (waiting := self._waiting.pop(tag, None)) and not waiting[0].done():
                        waiting[0].set_result(response)
            elif self._reader.greeted(data):
                self._write()
        except ValueError:
            self.connection_lost(None)
        except BaseException:
            self.end()  # Ctrl-C has lost what was read, and the loop may be run again
            raise

    def connection_lost(self, exc: Exception | None) -> None:
        if not self.ended:
            self._reader.ended()
            self.end()
