"""The values that the server sends."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar

View = Literal["hidden", "informed", "written"]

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
    """An environment on a server. `family` is empty for a plain tool bundle."""

    name: str
    id: str
    family: str
    title: str = ""
    size: dict[str, int] = field(default_factory=dict)
    rules: dict[str, str] = field(default_factory=dict)
    tools: tuple[Tool, ...] = ()


@dataclass(frozen=True)
class Outcome:
    """How an episode ended. Keep it from the model.

    Every figure is None for a plain tool bundle, and all but `utility` for practice. An episode that
    `expired` on the server was not ended by its player, so its `reward` is None.
    """

    trace: str
    calls: int
    utility: float | None
    optimum: float | None
    default: float | None
    score: float | None
    reward: float | None
    end: Literal["finished", "quit", "fault", "call_limit"]
    faults: int
    digest: str
    state: Any = None
    expired: bool = False


@dataclass(frozen=True)
class Reply:
    """What came of a tool call. `text` is `result` or `error` as a model should read it."""

    text: str
    done: bool
    result: Any = None
    error: str | None = None
    outcome: Outcome | None = None


def build(kind: type[T], data: Mapping[str, Any], **parsed: Any) -> T:
    """Make a dataclass of a JSON object, ignoring what a newer server has added."""
    known = {f.name: data[f.name] for f in fields(kind) if f.name in data}  # type: ignore[arg-type]
    return kind(**{**known, **parsed})
