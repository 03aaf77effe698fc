"""A client's servers, and which of them gets each request."""

import itertools
import secrets
from collections.abc import Sequence

import httpx

from . import _protocol as protocol
from ._addresses import Source, affinity, running
from ._plans import Plan, Tries, each, every, once, persist
from ._protocol import EpisodeBase, Json, Request, T
from ._remote import PASSING, Remote
from ._server import LocalServer
from ._types import OpenEpisode, OrreryError, Reward

_RETRIES = 6
# How long to wait for a sign of life, when there is another server to turn to.
_BRIEFLY = 3.0


class Fleet:
    def __init__(
        self,
        source: Source,
        token: str | None,
        timeout: float,
        retries: int | None,
        patience: float | None,
        reward: Reward | None,
    ) -> None:
        if patience is not None and not patience >= 0:
            raise ValueError(f"patience is a number of seconds, 0 or more, not {patience!r}")
        if patience is None and retries is not None:
            patience = 0  # whoever counts the tries means that count
        self.retries = _RETRIES if retries is None else retries
        sources = running(source)
        if reward and sources:
            raise ValueError("a running server has chosen its reward: give it to `orrery serve`, or to LocalServer")
        self._owned = None
        if not sources:
            self._owned = LocalServer(source, reward=reward or "clipped")  # type: ignore[arg-type]
            sources = [self._owned]
        briefly = min(timeout or _BRIEFLY, _BRIEFLY)
        limits = httpx.Timeout(timeout, connect=briefly if len(sources) > 1 else timeout)
        self.servers = [Remote(one, token, limits, patience) for one in sources]
        self._by_url = {server.url: server for server in self.servers}
        self._ready = protocol.ready(briefly)
        # Workers that start few episodes each must not all begin with the first server.
        self._turns = itertools.count(secrets.randbelow(len(self.servers)))

    def close(self) -> None:
        if self._owned:
            self._owned.close()

    def server_of(self, episode: EpisodeBase) -> Remote:
        # Another client may know the only server by another address.
        if len(self.servers) == 1:
            return self.servers[0]
        if episode.server not in self._by_url:
            raise ValueError(f"the episode of trace {episode.trace_id} is on {episode.server}, which this client lacks")
        return self._by_url[episode.server]

    def send(self, server: Remote, request: Request[T]) -> Plan[T]:
        return persist(server, request, Tries(self.retries))

    def again(self, episode: EpisodeBase, request: Request[T], failed: OrreryError, at_stake: bool) -> Plan[T]:
        """Go on with an episode's request whose first try failed. One that has lost its outcome gets no long wait."""
        tries = Tries(self.retries, patient=not episode._failure)
        return persist(self.server_of(episode), request, tries, [episode] if at_stake else (), failed)

    def ask(self, request: Request[T]) -> Plan[T]:
        """Send what any server can answer, or a pick."""
        return (yield from self._anywhere(request, self._candidates(request), 0))[1]

    def begin(self, request: Request[Json]) -> Plan[tuple[str, Json]]:
        """Start or restore an episode on the next server that takes it, and return that server's URL too."""
        server, data = yield from self._anywhere(request, self._candidates(request), next(self._turns))
        server.recover()
        return server.url, data

    def readiness(self) -> Plan[dict[str, str]]:
        statuses = yield from every([self._check(server) for server in self.servers])
        return dict(zip(self._by_url, statuses, strict=True))

    def episodes(self, **filters: str | None) -> Plan[list[OpenEpisode]]:
        def pages(server: Remote) -> Plan[list[OpenEpisode]]:
            found, after = yield from self.send(server, protocol.episodes(server.url, **filters))
            while after:
                page, after = yield from self.send(server, protocol.episodes(server.url, after=after, **filters))
                found += page
            return found

        return list(itertools.chain.from_iterable((yield from every([pages(server) for server in self.servers]))))

    def _candidates(self, request: Request[T]) -> Sequence[Remote]:
        if request.group is None:
            return self.servers
        # Another server would pick another task. Processes that share a group could not agree on when to move it.
        return [max(self.servers, key=lambda server: affinity(server.url, request.group or ""))]

    def _anywhere(self, request: Request[T], servers: Sequence[Remote], turn: int) -> Plan[tuple[Remote, T]]:
        if len(servers) == 1:
            return servers[0], (yield from self.send(servers[0], request))
        tries, servers = Tries(self.retries), list(servers)
        while True:
            yield from each([self._check(server) for server in servers if server.claim_check()])
            errors: dict[Remote, OrreryError] = {}
            for server in _in_turn(servers, turn):
                try:
                    # A server that hangs would hold the request itself for the whole timeout.
                    if server.trouble == "unreachable" and (yield from self._check(server)) == "unreachable":
                        raise OrreryError("unreachable", "it is still down")
                    return server, (yield from once(server, request))
                except OrreryError as error:
                    if error.code in PASSING:
                        errors[server] = error
                    elif error.code in request.elsewhere and len(servers) > 1:
                        servers.remove(server)
                    else:
                        raise
            if not (pause := tries.pause(errors)):
                raise _joined(errors)
            yield pause

    def _check(self, server: Remote) -> Plan[str]:
        """Return "ready", or the code of a server's trouble. An older one lacks the route, and counts as ready."""
        try:
            yield from once(server, self._ready)
        except OrreryError as error:
            if error.code in PASSING:
                return error.code
        server.recover()
        return "ready"


def _in_turn(servers: Sequence[Remote], turn: int) -> list[Remote]:
    """Order servers for one request. Those that are passed over come last, and their share is spread evenly."""
    up = [server for server in servers if not server.trouble]
    first = turn % len(up) if up else 0
    last = sorted((server for server in servers if server not in up), key=lambda s: s.trouble == "unreachable")
    return up[first:] + up[:first] + last


def _joined(errors: dict[Remote, OrreryError]) -> OrreryError:
    """Its code is that of the server which came nearest to taking the request."""
    code = max((error.code for error in errors.values()), key=PASSING.index)
    said = "; ".join(f"{server.url}: {error}" for server, error in errors.items())
    return OrreryError(code, f"no server took the request: {said}")
