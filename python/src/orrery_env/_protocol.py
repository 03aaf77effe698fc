"""The native API with no I/O in it, shared by the two clients."""

import itertools
import json
import logging
import operator
import os
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from json.encoder import encode_basestring_ascii as _quoted
from typing import Any, Generic, TypeVar
from urllib.parse import quote, urlencode

from ._types import Bundle, Mix, OpenEpisode, OrreryError, Outcome, Pick, Reply, Say, Task, Tool, View, build

log = logging.getLogger("orrery_env")

T = TypeVar("T")
Json = dict[str, Any]

_PAGE = 1000


# Escaping all but ASCII lets through the lone surrogates that a model can write.
encode = json.JSONEncoder(allow_nan=False).encode


@dataclass(slots=True)
class Request(Generic[T]):
    """A request that is safe to repeat, and the way to read its answer."""

    method: str
    path: str
    read: Callable[[Json], T]
    content: str = field(default="", repr=False)
    """The body, as one line of JSON."""
    streamed: bool = False
    """Whether it may go by a stream. One with a long answer would hold up the others there."""
    group: str | None = None
    """Requests that share this must all go to one server."""
    elsewhere: tuple[str, ...] = ()
    """The codes of refusals that another server may not repeat."""
    timeout: float | None = None
    """Seconds, in the place of the client's."""


def failure(data: Json) -> OrreryError:
    return OrreryError(data["failure"]["code"], data["failure"]["message"])


class EpisodeBase:
    """What is known of an episode without asking the server."""

    def __init__(self, server: str, data: Json) -> None:
        self.id: str = data["episode"]
        """Whoever holds this can play the episode, so log `trace_id` instead."""
        self.trace_id: str = data["trace"]
        self.server = server
        """The URL of the server that holds the episode, and its forks."""
        self.token: str | None = data.get("token")
        """A bearer token that can only call this episode's tools. An older server gives none."""
        self.mcp_url = f"{server}/mcp?episode={self.id}"
        """Where an agent that has `token` plays the episode."""
        self.bundle: str = data["bundle"]
        self.name: str = data["name"]
        self.view: View = data["view"]
        self.task: str | None = data.get("task")
        """The ID of a listed task."""
        self.instruction: str = data["instruction"]
        self.tools = _tools(data)
        self.done: bool = data["done"]
        self._path = f"/v1/episodes/{self.id}"
        self._closed = self._outcome_asked = False
        self._failure: OrreryError | None = None

    def _call(self, tool: str, arguments: Any) -> Request[Reply]:
        return Request("POST", f"{self._path}/call", self._replied, f"{{{call_members(tool, arguments)}}}", True)

    def _say(self, say: Say) -> Request[Reply]:
        return Request("POST", f"{self._path}/call", self._replied, f"{{{say_members(say)}}}", True)

    def _replied(self, data: Json) -> Reply:
        self.done, get = data["done"], data.get
        outcome = _outcome(data["outcome"]) if get("outcome") and not self._failure else None
        return Reply(data["text"], self.done, get("result"), get("error"), outcome, get("user"))

    def _outcome(self) -> Request[Outcome]:
        self._outcome_asked = True
        self._check()
        return Request("POST", f"{self._path}/outcome", self._ended, streamed=True)

    def _close(self) -> Request[Json] | None:
        """Mark the episode closed, and return the request that frees it, if one should be sent."""
        again, self._closed, self.done = self._closed, True, True
        # A server that is out of reach cuts the episode off by itself, once it expires.
        if again or (self._failure and self._failure.code in ("unreachable", "protocol")):
            return None
        return Request("DELETE", self._path + ("?cut_off=true" if self._failure else ""), dict, streamed=True)

    def _close_failed(self, error: OrreryError) -> None:
        if not (self._failure or self._outcome_asked):
            log.warning("closing the episode of trace %s: %s", self.trace_id, error)

    def _ended(self, data: Json) -> Outcome:
        self.done = True
        return _outcome(data)

    def _check(self) -> None:
        # The server would score what is left of the episode, and so blame the model for an outage.
        if self._failure:
            lost = f"a call failed, so the episode has no outcome: {self._failure.message}"
            raise OrreryError(self._failure.code, lost) from self._failure

    def _trace(self) -> Request[Json]:
        return Request("GET", f"{self._path}/trace", dict)

    def _fork(self, practice: int | None) -> Request[Json]:
        self._check()
        return Request("POST", f"{self._path}/fork", dict, encode(_once(practice=_seed(practice))), streamed=True)

    def _snapshot(self) -> Request[str]:
        self._check()
        return Request("POST", f"{self._path}/snapshot", operator.itemgetter("snapshot"))


def bundles(view: View, tools: bool) -> Request[list[Bundle]]:
    path = f"/v1/bundles?view={quote(view)}&tools={json.dumps(tools)}"
    return Request("GET", path, lambda data: [_bundle(b) for b in data["bundles"]])


def tasks(bundle: str | None, split: str | None) -> Request[list[Task]]:
    def read(data: Json) -> list[Task]:
        listed = [build(Task, task) for task in data.get("tasks") or ()]
        chosen = [task for task in listed if not split or task.split == split]
        if split and not chosen:
            known = sorted({task.split for task in listed} - {""})
            raise OrreryError("invalid", f"{data['name']} has no split {split!r}; its splits are {known}")
        return chosen

    return Request("GET", f"/v1/bundles/{quote(bundle or '', safe='')}", read)


def start(bundle: str | None, seed: int | None, view: View, **rest: Any) -> Request[Json]:
    given = {key: value for key, value in rest.items() if value is not None}
    body = _once(bundle=bundle, seed=_seed(seed), view=view, **given)
    return Request("POST", "/v1/episodes", dict, encode(body), streamed=True, group=group_of(body))


def group_of(start: Json) -> str | None:
    """Return what the starts and picks of one group of a mix share, or None if there is no mix."""
    if start.get("mix") is None:
        return None
    if start.get("group") not in (None, ""):
        return f"group {start['group']}"
    return f"seed {str(_seed(start.get('seed'))).lstrip('0')}"


def weights(mix: Mix | None) -> dict[str, str] | str | None:
    """Spell weights as text, so that NumPy's get through, and the server says what is wrong with a NaN."""
    return mix if mix is None or isinstance(mix, str) else {name: str(weight) for name, weight in mix.items()}


def pick(mix: Mix, seed: int | None, **rest: Any) -> Request[Pick]:
    body = {"mix": weights(mix), "seed": _seed(seed), **rest}
    return Request(
        "POST", "/v1/picks", lambda data: build(Pick, data, tools=_tools(data)), encode(body), group=group_of(body)
    )


def curriculum(method: str, name: str, state: Json | None = None) -> Request[Json]:
    return Request(method, f"/v1/curricula/{quote(name, safe='')}", dict, "" if state is None else encode(state))


def restore(snapshot: str) -> Request[Json]:
    # Servers that share no key each open only their own snapshots.
    return Request("POST", "/v1/restore", dict, encode(_once(snapshot=snapshot)), elsewhere=("invalid", "not_found"))


def ready(timeout: float) -> Request[Json]:
    return Request("GET", "/ready", dict, timeout=timeout)


def episodes(server: str, **query: str | None) -> Request[tuple[list[OpenEpisode], str | None]]:
    """Ask for one page, which comes with the `after` of the next."""

    def read(data: Json) -> tuple[list[OpenEpisode], str | None]:
        rows = data["episodes"] or ()
        return [build(OpenEpisode, r, id=r["episode"], trace_id=r["trace"], server=server) for r in rows], data.get(
            "next"
        )

    given = {key: value for key, value in query.items() if value is not None}
    return Request("GET", f"/v1/episodes?{urlencode({'limit': _PAGE, **given})}", read)


def _once(**body: Any) -> Json:
    """Add the ID by which the server knows a retry from a new request."""
    return {**body, "request_id": secrets.token_hex(16)}


def _call_ids() -> None:
    """A call's ID need only differ from the others of its episode, so each process counts from a random number."""
    global _calls
    _calls = itertools.count(secrets.randbits(96))


_calls: "itertools.count[int]"
_call_ids()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_call_ids)


def call_members(tool: str, arguments: Any) -> str:
    """Spell a call without its braces, since a batch adds to it."""
    # As text, arguments that are not JSON (NaN, say) get an error for the model, and cannot void its reward.
    if not isinstance(arguments, str):
        arguments = _encode_arguments({} if arguments is None else arguments)
    return f'"tool":{_quoted(str(tool))},"arguments":{_quoted(arguments)},"request_id":"{next(_calls):x}"'


def say_members(say: Say) -> str:
    return encode(_once(say=say.text, user=say.user, done=bool(say.done)))[1:-1]


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's and PyTorch's numbers and arrays
        return value.tolist()
    raise TypeError(f"an argument of type {type(value).__name__} is not JSON")


_encode_arguments = json.JSONEncoder(default=_plain).encode


def _seed(seed: Any) -> str | None:
    """Spell a seed in digits. A table may have made it a NumPy integer, a whole float or text."""
    if isinstance(seed, float) and seed.is_integer() and abs(seed) <= 2**53:
        seed = int(seed)
    return None if seed is None else str(seed)


def _tools(data: Json) -> tuple[Tool, ...]:
    return tuple(build(Tool, tool) for tool in data.get("tools") or ())


def _bundle(data: Json) -> Bundle:
    return build(Bundle, data, tools=_tools(data), failure=failure(data) if data.get("failure") else None)


def _outcome(data: Json) -> Outcome:
    keys = ("utility", "optimum", "default", "score", "reward")
    figures = {key: None if data[key] is None else float(data[key]) for key in keys}
    if data.get("expired"):  # an older server scores it as quitting
        figures["reward"] = figures["score"] = None
    parts = {name: float(part) for name, part in data.get("parts", {}).items()}
    return build(Outcome, data, **figures, parts=parts)
