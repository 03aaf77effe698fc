"""The blocking client."""

import time
from collections.abc import Sequence
from typing import Any

from . import _curricula as curricula
from . import _protocol as protocol
from ._addresses import Source
from ._batch import Call, batch
from ._fleet import Fleet
from ._protocol import Json, Request, T
from ._transport import Blocking
from ._types import Bundle, Mix, OpenEpisode, OrreryError, Outcome, Pick, Reply, Reward, Say, Task, View


class Client:
    """A connection to one server or several, which threads may share.

    `source` is a URL, a `LocalServer`, a list of those, URLs joined by commas, or the path of a bundle
    or folder, for which the client runs a server until it is closed. New episodes go in turn to the
    servers that are up, and stay there. `token` defaults to $ORRERY_TOKEN. `reward` is what the client's
    own server pays, and so goes only with a path.

    A request that gets no answer, or finds the server full, is tried `retries` more times, by default 6;
    it takes effect at most once. Beyond that, a server that is away is waited for until it has been so
    for `patience` seconds: by default 60, or 0 if `retries` is given.
    """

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
        self._transport = Blocking(self._fleet.servers)
        self._follow = self._transport.follow

    def bundles(self, view: View = "hidden", *, tools: bool = True) -> list[Bundle]:
        """List the bundles in order of name. Without `tools` the server need not load them.

        One that cannot be read is listed too, with its `failure`.
        """
        return self._follow(self._fleet.ask(protocol.bundles(view, tools)))

    def tasks(self, bundle: str | None = None, *, split: str | None = None) -> list[Task]:
        """List the tasks of a bundle's name or ID, by default the first. It has none unless it is `listed`."""
        return self._follow(self._fleet.ask(protocol.tasks(bundle, split)))

    def start(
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
    ) -> "Episode":
        """Start an episode of a bundle's name or ID, by default the first.

        The same seed gives the same task, and none the pinned task. `state` is what a plain tool
        bundle starts from. `group` and `policy` are recorded in the trace.

        In a task set, `task` is an ID. Without it the seed is a place in the `split`, or in the whole
        set, modulo their number, and none is the first.

        With a `mix` in the place of a bundle, the server's `curriculum` picks one task for each
        `group`, or else for each seed, where rewards have lately differed. A group has one server,
        and waits for it.
        """
        choice = {"task": task, "split": split, "mix": protocol.weights(mix), "curriculum": curriculum}
        request = protocol.start(bundle, seed, view, state=state, group=group, policy=policy, **choice)
        return Episode(self, *self._follow(self._fleet.begin(request)))

    def pick(
        self,
        mix: Mix,
        *,
        group: str | None = None,
        seed: int | None = None,
        view: View = "hidden",
        split: str | None = None,
        curriculum: str | None = None,
    ) -> Pick:
        """Give a group its task from a mix, and start nothing. Starts with the same arguments then play it."""
        request = protocol.pick(mix, seed, group=group, view=view, split=split, curriculum=curriculum)
        return self._follow(self._fleet.ask(request))

    def curriculum(self, name: str = "default") -> dict[str, Any]:
        """Return what a curriculum has learnt, on every server, as JSON to keep with a checkpoint."""
        return self._follow(curricula.save(self._fleet, name))

    def restore_curriculum(self, state: dict[str, Any], name: str = "default") -> None:
        """Put back what `curriculum` gave, between steps: the server forgets that curriculum's groups."""
        self._follow(curricula.restore(self._fleet, name, state))

    def delete_curriculum(self, name: str = "default") -> None:
        """Forget a curriculum, if the server has it."""
        self._follow(curricula.delete(self._fleet, name))

    def restore(self, snapshot: str) -> "Episode":
        """Go on from a snapshot, as a new episode."""
        return Episode(self, *self._follow(self._fleet.begin(protocol.restore(snapshot))))

    def batch(self, calls: Sequence[Call["Episode"]]) -> list[Reply | OrreryError]:
        """Make (episode, tool, arguments) and (episode, Say) calls in one request to each of their servers.

        The answers are in the calls' order, and one episode's calls run in order. Those that find a server
        full or away are sent again.
        """
        return self._follow(batch(self._fleet, calls))

    def episodes(
        self, bundle: str | None = None, *, group: str | None = None, policy: str | None = None
    ) -> list[OpenEpisode]:
        """List the open episodes of every server, whoever started them."""
        return self._follow(self._fleet.episodes(bundle=bundle, group=group, policy=policy))

    def readiness(self) -> dict[str, str]:
        """Ask each server once, and return "ready", "capacity", "closing" or "unreachable" by its URL."""
        return self._follow(self._fleet.readiness())

    def close(self) -> None:
        """Disconnect. If the client runs a server, this is `LocalServer.close` too."""
        self._transport.close()
        self._fleet.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Episode(protocol.EpisodeBase):
    """One play of one task. Show a model only `instruction`, `tools` and each reply's `text`."""

    def __init__(self, client: Client, server: str, data: Json) -> None:
        super().__init__(server, data)
        self._client, self._remote = client, client._fleet.server_of(self)
        self._link = client._transport.links[self._remote]

    def call(self, tool: str, arguments: Any = None) -> Reply:
        """Call a tool with a dict, or with JSON text as a model wrote it.

        A mistake of the model's is the reply's `error`. Only a failure of the host raises.
        """
        return self._send(self._call(tool, arguments), at_stake=True)

    def say(self, text: str, *, user: str | None = None, done: bool = False) -> Reply:
        """Speak to the user of a listed task, whose answer is the reply's `user` and `text`.

        To play the user yourself, give that answer as `user`, and `done` if it ends the episode.
        """
        return self._send(self._say(Say(text, user=user, done=done)), at_stake=True)

    def outcome(self) -> Outcome:
        """End the episode, as quitting if it is still open. It may be repeated, also after `close`.

        It raises if any call did, since the reward would not be the model's doing.
        """
        return self._send(self._outcome())

    def trace(self) -> dict[str, Any]:
        """Return the replayable record, after the end and before `close`. It holds the hidden values."""
        return self._send(self._trace())

    def fork(self, *, practice: int | None = None) -> "Episode":
        """Return a copy. With a `practice` seed its unrevealed values are drawn afresh, and it has no reward."""
        return Episode(self._client, self.server, self._send(self._fork(practice)))

    def snapshot(self) -> str:
        """Seal the episode, for any server with the same bundle and $ORRERY_SNAPSHOT_KEY."""
        return self._send(self._snapshot())

    def close(self) -> None:
        """End the episode and free it. A failure is logged, and an episode that is out of reach expires."""
        if request := self._close():
            try:
                self._send(request)
            except OrreryError as error:
                self._close_failed(error)

    def __enter__(self) -> "Episode":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, request: Request[T], *, at_stake: bool = False) -> T:
        # A plan would add half to the time of a call, so only a retry has one.
        sent = time.monotonic()
        try:
            return self._remote.read(request, self._link.exchange(request), sent)
        except OrreryError as error:
            plan = self._client._fleet.again(self, request, error, at_stake)
        return self._client._follow(plan)
