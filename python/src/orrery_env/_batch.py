"""A batch of calls, which may take several requests when the server is short of room."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from ._protocol import EpisodeBase, Json, Request, call_body, failure, say_body
from ._types import OrreryError, Reply, Say

E = TypeVar("E", bound=EpisodeBase)
Call = tuple[E, str, object] | tuple[E, Say]


class Batch:
    """The server refuses all of an episode's calls after one that found no room, so resending keeps their order."""

    def __init__(self, calls: Sequence[Call[EpisodeBase]], pauses: Callable[[], Iterator[float]]) -> None:
        self._episodes = [call[0] for call in calls]
        self._bodies = [{"episode": call[0].id, **_body(call)} for call in calls]
        self._pauses = pauses
        self._waiting = list(range(len(calls)))
        self._answers: dict[int, Reply | OrreryError] = {}

    def rounds(self) -> Iterator[tuple[float, Request[None]]]:
        """Yield each request, and the seconds to wait before it. Only a round that gains nothing uses up a retry."""
        pauses = self._pauses()
        pause: float | None = 0.0
        while self._waiting and pause is not None:
            before = len(self._waiting)
            body = {"calls": [self._bodies[i] for i in self._waiting], "text": True}
            yield pause, Request("POST", "/v1/calls", self._read, body)
            if len(self._waiting) < before:
                pause, pauses = 0.0, self._pauses()
            else:
                pause = next(pauses, None)

    def abandon(self, error: OrreryError) -> None:
        """Fail the waiting calls. Raising would lose any replies that have come, so it raises only if none has."""
        waiting, self._waiting = self._waiting, []
        for i in waiting:
            self._answers[i] = self._episodes[i]._failure = error
        if len(waiting) == len(self._bodies):
            raise error

    def answers(self) -> list[Reply | OrreryError]:
        for i in self._waiting:
            refusal = self._answers[i]
            assert isinstance(refusal, OrreryError)
            self._episodes[i]._failure = refusal
        return [self._answers[i] for i in range(len(self._bodies))]

    def _read(self, data: Json) -> None:
        refused = []
        for i, answer in zip(self._waiting, data["replies"], strict=True):
            if "failure" not in answer:
                self._answers[i] = self._episodes[i]._replied(answer)
                continue
            error = self._answers[i] = failure(answer)
            if error.code == "capacity":
                refused.append(i)
            else:
                self._episodes[i]._failure = error
        self._waiting = refused


def _body(call: Call[EpisodeBase]) -> Json:
    if len(call) == 3:
        return call_body(call[1], call[2])
    if not isinstance(call[1], Say):
        raise ValueError("a call in a batch is (episode, tool, arguments) or (episode, Say(...))")
    return say_body(call[1])
