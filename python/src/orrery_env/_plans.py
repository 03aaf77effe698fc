"""Requests and their retries with no I/O in them. A plan yields steps, and each client has a way to take them."""

import time
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ._protocol import EpisodeBase, Request, T
from ._remote import AWAY, PASSING, Remote
from ._types import OrreryError


@dataclass(slots=True)
class Exchange:
    """Send a request once. The plan is given the response, or the connection's error."""

    server: Remote
    request: Request[Any]


@dataclass(frozen=True)
class Pause:
    seconds: float


@dataclass(frozen=True)
class Together:
    """Follow several plans at once. The plan is given their results, in order."""

    plans: Sequence["Plan[Any]"]


Plan = Generator[Exchange | Pause | Together, Any, T]
"""Whoever stops following one must close it."""


class Tries:
    """When one request is sent again: `retries` times, and beyond that while a server is worth waiting for."""

    def __init__(self, retries: int, *, patient: bool = True) -> None:
        self._retries, self._patient = retries, patient
        self._failed = 0
        self._since = 0.0

    def pause(self, errors: Mapping[Remote, OrreryError]) -> Pause | None:
        """Take a round's failures, and return the wait before the next round, if there is to be one."""
        first = not self._failed
        if first:
            self._since = time.monotonic()
        seconds = min(0.1 * 2 ** min(self._failed, 7), 10.0)
        self._failed += 1
        # Patience is spent once for an outage, or a thousand episodes would each wait for a dead server in turn.
        if first and all(0 < server.patience <= server.silent_for() for server in errors):
            return None
        if self._failed <= self._retries:
            return Pause(seconds)
        waited = time.monotonic() - self._since
        away = (server for server, error in errors.items() if error.code in AWAY)
        if self._patient and any(max(waited, server.silent_for()) < server.patience for server in away):
            return Pause(min(seconds, 1.0))
        return None


def once(server: Remote, request: Request[T]) -> Plan[T]:
    sent = time.monotonic()
    return server.read(request, (yield Exchange(server, request)), sent)


def persist(
    server: Remote,
    request: Request[T],
    tries: Tries,
    at_stake: Sequence[EpisodeBase] = (),
    failed: OrreryError | None = None,
) -> Plan[T]:
    """Send a request to one server until it is answered. Giving up leaves the episodes at stake with no outcome.

    `failed` is what came of a first try, if the caller has made one.
    """
    try:
        while True:
            if failed:
                if failed.code not in PASSING or not (pause := tries.pause({server: failed})):
                    raise failed
                yield pause
            try:
                result = yield from once(server, request)
            except OrreryError as error:
                failed = error
            else:
                failed = None
                return result
    finally:
        # A caller that is interrupted in an outage has given up too.
        for episode in at_stake if failed else ():
            episode._failure = failed


def each(plans: Sequence[Plan[T]]) -> Plan[list[T | OrreryError]]:
    """Follow all the plans to their ends, so that one server holds up no other."""
    if len(plans) < 2:
        return [(yield from _caught(plans[0]))] if plans else []
    results: list[T | OrreryError] = yield Together([_caught(plan) for plan in plans])
    return results


def every(plans: Sequence[Plan[T]]) -> Plan[list[T]]:
    """`each`, which then raises the first failure."""
    results = []
    for result in (yield from each(plans)):
        if isinstance(result, OrreryError):
            raise result
        results.append(result)
    return results


def _caught(plan: Plan[T]) -> Plan[T | OrreryError]:
    try:
        return (yield from plan)
    except OrreryError as error:
        return error
