"""The blocking client."""

import contextlib
import time
from collections.abc import Sequence
from typing import Any

import httpx

from . import _protocol as protocol
from ._protocol import Json, Request, Source, T
from ._types import Bundle, OrreryError, Outcome, Reply, View


class Client:
    """A connection to a server, which threads may share.

    `source` is a URL, a `LocalServer`, or the path of a bundle or folder, for which the client runs
    a server until it is closed. `token` defaults to $ORRERY_TOKEN. A request that gets no answer, or
    finds the server full, is tried `retries` more times; it takes effect at most once.
    """

    def __init__(self, source: Source, *, token: str | None = None, timeout: float = 120, retries: int = 6) -> None:
        self._connection = protocol.Connection(source, token, timeout, retries)
        self._http = httpx.Client(**self._connection.options)

    def bundles(self, view: View = "hidden", *, tools: bool = True) -> list[Bundle]:
        """List the bundles in order of name. Without `tools` the server need not load them."""
        return self._send(protocol.bundles(view, tools))

    def start(
        self,
        bundle: str | None = None,
        *,
        seed: int | None = None,
        view: View = "hidden",
        state: Any = None,
        group: str | None = None,
        policy: str | None = None,
    ) -> "Episode":
        """Start an episode of a bundle's name or ID, by default the first.

        The same seed gives the same task, and none the pinned task. `state` is what a plain tool
        bundle starts from. `group` and `policy` are recorded in the trace.
        """
        return Episode(self, self._send(protocol.start(bundle, seed, view, state=state, group=group, policy=policy)))

    def restore(self, snapshot: str) -> "Episode":
        """Go on from a snapshot, as a new episode."""
        return Episode(self, self._send(protocol.restore(snapshot)))

    def batch(self, calls: Sequence[tuple["Episode", str, Any]]) -> list[Reply | OrreryError]:
        """Make (episode, tool, arguments) calls in one request. Those of one episode run in order."""
        return self._send(protocol.batch(calls), [episode for episode, _, _ in calls])

    def close(self) -> None:
        self._http.close()
        self._connection.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, request: Request[T], at_stake: Sequence["Episode"] = ()) -> T:
        pauses = self._connection.pauses()
        while True:
            try:
                return self._connection.read(request, self._exchange(request))
            except OrreryError as error:
                time.sleep(protocol.pause_or_raise(error, pauses, at_stake))

    def _exchange(self, request: Request[T]) -> httpx.Response | httpx.RequestError:
        try:
            return self._http.request(request.method, request.path, content=request.content())
        except httpx.RequestError as error:
            return error


class Episode(protocol.EpisodeBase):
    """One play of one task. Show a model only `instruction`, `tools` and each reply's `text`."""

    def __init__(self, client: Client, data: Json) -> None:
        super().__init__(data)
        self._client = client

    def call(self, tool: str, arguments: Any = None) -> Reply:
        """Call a tool with a dict, or with JSON text as a model wrote it.

        A mistake of the model's is the reply's `error`. Only a failure of the host raises.
        """
        return self._client._send(self._call(tool, arguments), [self])

    def outcome(self) -> Outcome:
        """End the episode, as quitting if it is still open. It may be repeated, also after `close`.

        It raises if any call did, since the reward would not be the model's doing.
        """
        return self._client._send(self._outcome())

    def trace(self) -> dict[str, Any]:
        """Return the replayable record, after the end and before `close`. It holds the hidden values."""
        return self._client._send(self._trace())

    def fork(self, *, practice: int | None = None) -> "Episode":
        """Return a copy. With a `practice` seed its unrevealed values are drawn afresh, and it has no reward."""
        return Episode(self._client, self._client._send(self._fork(practice)))

    def snapshot(self) -> str:
        """Seal the episode, for any server with the same bundle and $ORRERY_SNAPSHOT_KEY."""
        return self._client._send(self._snapshot())

    def close(self) -> None:
        """End the episode and free it. If the server cannot be told, the episode expires there."""
        if not self._closed:
            self._closed = self.done = True
            with contextlib.suppress(OrreryError):
                self._client._send(self._close())

    def __enter__(self) -> "Episode":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
