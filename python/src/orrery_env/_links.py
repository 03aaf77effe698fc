"""The connections to one server: a stream for the requests that can take it, and HTTP for the rest.

A request whose stream is refused or breaks is sent by HTTP, within the same try and the same timeout.
That is safe, since every request may be repeated.
"""

import asyncio
import contextlib
import os
import threading
import time
import weakref
from typing import Any

import httpx

from ._async_stream import AsyncStream
from ._lines import LONGEST, Route
from ._protocol import Request
from ._remote import CONNECTIONS, Answer, Remote
from ._stream import Stream

# How many calls a server is given at once, and how many starts and endings, which may each keep a core for long.
_CALLS, _OTHERS = 1024, 32


class Link:
    def __init__(self, server: Remote) -> None:
        self._server = server
        self._stream: Stream | None = None
        # A finalizer or a signal's handler may make a call while its own thread holds this.
        self._opening = threading.RLock()
        self._begin()
        _links.add(self)

    def _begin(self) -> None:
        self._http = httpx.Client(**self._server.options)
        self._route = Route(self._server, self._http)
        self._inherited = False

    def exchange(self, request: Request[Any]) -> Answer:
        began = time.monotonic()
        if (line := _line(request)) and (stream := self._open()) and (answer := stream.exchange(line)):
            return answer
        try:
            response = self._own_http().request(**_options(request, self._route, began))
        except httpx.RequestError as error:
            return error
        return response.status_code, response.content

    def close(self) -> None:
        if not self._inherited:
            self._http.close()
        if self._stream:
            self._stream.end()

    def disown(self) -> None:
        if self._stream:
            self._stream.disown()
        self._stream, self._opening, self._inherited = None, threading.RLock(), not self._http.is_closed

    def _own_http(self) -> httpx.Client:
        with self._opening:
            if self._inherited:
                self._begin()
        return self._http

    def _open(self) -> Stream | None:
        if (stream := self._stream) and not stream.ended:
            return stream
        if self._own_http().is_closed or not self._route.is_open():
            return None
        with self._opening:
            unused = Stream(self._route)  # before the test, since a finalizer may open one meanwhile
            if not self._stream or self._stream.ended:
                self._stream = unused
            return self._stream


class AsyncLink:
    def __init__(self, server: Remote) -> None:
        self._server = server
        self._begin()
        _links.add(self)

    def _begin(self) -> None:
        self._http = httpx.AsyncClient(**self._server.options)
        self._route = Route(self._server, self._http)
        self._stream: AsyncStream | None = None
        # Thousands of episodes wait here, where waiting is cheap and has no time limit.
        self._calls, self._others = asyncio.Semaphore(_CALLS), asyncio.Semaphore(_OTHERS)
        self._connections = asyncio.Semaphore(CONNECTIONS)
        self._inherited = False

    async def exchange(self, request: Request[Any]) -> Answer:
        if self._inherited:
            self._begin()
        spent = 0.0
        if line := _line(request):
            turns = self._calls if request.path.endswith("/call") else self._others
            await turns.acquire()
            try:
                began = time.monotonic()
                if (stream := self._open()) and (answer := await stream.exchange(line)):
                    return answer
                spent = time.monotonic() - began
            finally:
                turns.release()
        try:
            # A request that is in a hurry does not queue.
            async with contextlib.nullcontext() if request.timeout else self._connections:
                response = await self._http.request(**_options(request, self._route, time.monotonic() - spent))
        except httpx.RequestError as error:
            return error
        return response.status_code, response.content

    async def close(self) -> None:
        if not self._inherited:
            await self._http.aclose()
            if self._stream:
                await self._stream.close()

    def disown(self) -> None:
        # Closing a transport would take it off the selector, which the parent shares.
        self._inherited = not self._http.is_closed

    def _open(self) -> AsyncStream | None:
        if (stream := self._stream) and not stream.ended and stream.loop is asyncio.get_running_loop():
            return stream
        if self._http.is_closed or not self._route.is_open():
            return None
        self._stream = AsyncStream(self._route)
        return self._stream


def _line(request: Request[Any]) -> bytes | None:
    if not request.streamed or len(request.content) + len(request.path) > LONGEST:
        return None
    return f"{request.method} {request.path} {request.content}".encode()


def _options(request: Request[Any], route: Route, began: float) -> dict[str, Any]:
    """Return the arguments of httpx's `request`, for a try that `began` at that time."""
    options: dict[str, Any] = {"method": request.method, "url": request.path, "content": request.content or None}
    if request.timeout:
        options["timeout"] = request.timeout
    elif route.timeout.read is not None:
        left = max(route.timeout.read - (time.monotonic() - began), 0.001)
        options["timeout"] = httpx.Timeout(left, connect=min(route.timeout.connect or left, left))
    return options


def _forked() -> None:
    for link in _links:
        link.disown()


# A forked child makes connections of its own, once it needs them.
_links: weakref.WeakSet[Link | AsyncLink] = weakref.WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forked)
