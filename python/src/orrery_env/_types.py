"""The values that the server sends."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar

View = Literal["hidden", "informed", "written"]
Reward = Literal["clipped", "score", "shaped"]

Mix = Mapping[str, float] | str
"""Weights of families, task sets, bundles and folders, also as "routing=2,knapsack"."""

T = TypeVar("T")


class OrreryError(Exception):
    """A refused request or a failure of the host. It is for the trainer, and never comes with a reward.

    `code` is the server's, or else "unreachable" or "protocol". From the program it is "program" if
    that could not start, and "failed", "invalid" or "killed" by its exit status.
    """

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.message} ({self.code})"


@dataclass(frozen=True)
class Tool:
    """A tool as a model is shown it. `parameters` is a JSON Schema."""

    name: str
    description: str
    parameters: dict[str, Any]

    def as_function(self) -> dict[str, Any]:
        """Return the form that chat templates and the Chat Completions API take."""
        function = {"name": self.name, "description": self.description, "parameters": self.parameters}
        return {"type": "function", "function": function}


@dataclass(frozen=True)
class Bundle:
    """An environment on a server. `family` is empty for a plain tool bundle, and for one that is `listed`.

    A `listed` bundle has a task set. One that the server cannot read has a `failure`, a name and an ID.
    """

    name: str
    id: str
    family: str
    title: str = ""
    size: dict[str, int] = field(default_factory=dict)
    rules: dict[str, str] = field(default_factory=dict)
    tools: tuple[Tool, ...] = ()
    listed: bool = False
    failure: OrreryError | None = None


@dataclass(frozen=True)
class Task:
    """One task of a task set. `split` is empty if it has none."""

    id: str
    split: str = ""


@dataclass(frozen=True)
class Pick:
    """What a group will play of a mix. `bundle` is an ID, and `task` is set if it is listed."""

    bundle: str
    name: str
    level: str
    instruction: str
    tools: tuple[Tool, ...]
    task: str | None = None


@dataclass(frozen=True)
class OpenEpisode:
    """An episode that has not ended. One that is `asleep` is only in its server's journal until it is next called."""

    id: str = field(repr=False)
    trace_id: str
    server: str
    bundle: str
    name: str
    task: str | None = None
    group: str = ""
    policy: str = ""
    calls: int = 0
    idle_seconds: float = 0
    asleep: bool = False


@dataclass(frozen=True)
class Say:
    """`Episode.say`, as a call in a batch."""

    text: str
    user: str | None = field(default=None, kw_only=True)
    done: bool = field(default=False, kw_only=True)


@dataclass(frozen=True)
class Outcome:
    """How an episode ended. Keep it from the model.

    Every figure is None for a plain tool bundle and for an episode that the server cut off, all but
    `utility` for practice, and all but `score` and `reward` for a listed task.
    """

    trace: str
    calls: int
    utility: float | None
    optimum: float | None
    default: float | None
    score: float | None
    reward: float | None
    end: Literal["finished", "quit", "fault", "call_limit", "cut_off"]
    faults: int
    digest: str
    state: Any = None
    expired: bool = False
    cause: str | None = None
    """Why the server cut the episode off."""
    fault: str | None = None
    """Set if the checker failed, which scores 0. The trace has the cause."""
    parts: dict[str, float] = field(default_factory=dict, hash=False)
    """The checker's named parts of its reward."""
    changes: list[dict[str, Any]] | None = field(default=None, hash=False)
    """The JSON Patch from the base state to the final one."""
    refused_at_capacity: int = 0
    """How often a call found the server full. The client sent each again, so the reward stands."""


@dataclass(frozen=True)
class Reply:
    """What came of a tool call. `text` is `result` or `error` as a model should read it.

    If the call spoke to the user, `user` is the answer.
    """

    text: str
    done: bool
    result: Any = None
    error: str | None = None
    outcome: Outcome | None = None
    user: str | None = None


def build(kind: type[T], data: Mapping[str, Any], **parsed: Any) -> T:
    """Make a dataclass of a JSON object, ignoring what a newer server has added."""
    known = {name: data[name] for name in _names(kind) if name in data}  # type: ignore[arg-type]
    return kind(**{**known, **parsed})


@functools.cache
def _names(kind: Any) -> list[str]:
    return [f.name for f in fields(kind)]
