"""A batch of calls, which takes a request for each server, and more when one is short of room or away."""

from collections.abc import Sequence
from typing import TypeVar

from ._fleet import Fleet
from ._plans import Plan, Tries, each, persist
from ._protocol import EpisodeBase, Json, Request, call_members, encode, failure, say_members
from ._remote import PASSING, Remote
from ._types import OrreryError, Reply, Say

E = TypeVar("E", bound=EpisodeBase)
Call = tuple[E, str, object] | tuple[E, Say]


def batch(fleet: Fleet, calls: Sequence[Call[EpisodeBase]]) -> Plan[list[Reply | OrreryError]]:
    """Raising would lose any replies that have come, so it raises only if none has."""
    entries = [_Entry(call) for call in calls]
    shares: dict[Remote, list[_Entry]] = {}
    for entry in entries:
        shares.setdefault(fleet.server_of(entry.episode), []).append(entry)
    ends = yield from each([_deliver(server, share, fleet.retries) for server, share in shares.items()])
    if ends and ends[0] and all(ends):
        raise ends[0]
    return [entry.answer for entry in entries]


class _Entry:
    answer: Reply | OrreryError

    def __init__(self, call: Call[EpisodeBase]) -> None:
        self.episode = call[0]
        self.body = f'{{"episode":{encode(call[0].id)},{_members(call)}}}'

    def take(self, data: Json) -> OrreryError | None:
        """Keep the server's answer. Return it if it is a refusal, after which the call is sent again."""
        if "failure" not in data:
            self.answer = self.episode._replied(data)
            return None
        self.answer = error = failure(data)
        if error.code in PASSING:
            return error
        self.fail(error)
        return None

    def fail(self, error: OrreryError) -> None:
        self.answer = self.episode._failure = error


def _deliver(server: Remote, entries: list[_Entry], retries: int) -> Plan[None]:
    """Answer each entry, and raise if the server answered none. Only a round that gains nothing uses up a retry.

    A server refuses all of an episode's calls after one that it refused, so resending keeps their order.
    """
    waiting, tries = entries, Tries(retries)
    refused: dict[_Entry, OrreryError] = {}

    def read(data: Json) -> dict[_Entry, OrreryError]:
        pairs = zip(waiting, data["replies"], strict=True)
        return {entry: error for entry, answer in pairs if (error := entry.take(answer))}

    try:
        while waiting:
            bodies = ",".join(entry.body for entry in waiting)
            request = Request("POST", "/v1/calls", read, f'{{"calls":[{bodies}],"text":true}}')
            episodes = [entry.episode for entry in waiting]
            patient = not all(episode._failure for episode in episodes)
            refused = yield from persist(server, request, Tries(retries, patient=patient), episodes)
            if len(refused) < len(waiting):
                waiting, tries = list(refused), Tries(retries)
            elif pause := tries.pause({server: refused[waiting[0]]}):
                yield pause
            else:
                break
    except OrreryError as error:
        refused = dict.fromkeys(waiting, error)
        if len(waiting) == len(entries):
            raise
    finally:
        for entry, refusal in refused.items():
            entry.fail(refusal)


def _members(call: Call[EpisodeBase]) -> str:
    if len(call) == 3:
        return call_members(call[1], call[2])
    if not isinstance(call[1], Say):
        raise ValueError("a call in a batch is (episode, tool, arguments) or (episode, Say(...))")
    return say_members(call[1])
