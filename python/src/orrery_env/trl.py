"""Environments for TRL's `GRPOTrainer`. This module does not import TRL.

GRPOTrainer(model, train_dataset=rows, environment_factory=environment_factory(client), reward_funcs=reward)
"""

import functools
import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ._client import Client, Episode
from ._types import Bundle, OrreryError, Outcome, Tool, View

__all__ = ["Environment", "environment_factory", "outcome", "reward", "row"]

log = logging.getLogger("orrery_env")


class Environment:
    """One rollout at a time of one bundle. TRL takes every public method but `reset` for a tool."""

    def __init__(self, client: Client, bundle: Bundle, view: View) -> None:
        self._client, self._bundle, self._view = client, bundle, view
        self._episode: Episode | None = None
        for tool in bundle.tools:
            setattr(self, tool.name, _BoundTool(self, tool))

    def reset(self, /, **row: Any) -> str | None:
        """Start the row's task, and return the instruction unless the row's prompt holds it."""
        if (row.get("view") or self._view) != self._view:
            raise ValueError(f"the row has the {row['view']} view; give that to environment_factory too")
        if self._episode:
            self._episode.close()
        self._episode = None
        self._episode = self._client.start(
            self._bundle.id, seed=row.get("seed"), view=self._view, state=row.get("state")
        )
        instruction = self._episode.instruction
        return None if any(instruction in (m["content"] or "") for m in row.get("prompt") or ()) else instruction

    def _playing(self) -> Episode:
        if self._episode is None:
            raise RuntimeError("call reset first")
        return self._episode


class _BoundTool(dict[str, Any]):
    """A tool that is also its own schema.

    TRL finds tools on the class but takes them from the instance. Chat templates pass a dict through
    whole, whereas a schema made from a signature would lose bounds and nested objects.
    """

    def __init__(self, environment: Environment, tool: Tool) -> None:
        super().__init__(tool.as_function())
        self.__name__ = tool.name
        self._environment = environment

    def __call__(self, /, **arguments: Any) -> str:
        return self._environment._playing().call(self.__name__, arguments).text


def _method(tool: Tool) -> Callable[..., str]:
    def method(self: Environment, /, **arguments: Any) -> str:
        return self._playing().call(tool.name, arguments).text

    method.__name__, method.__doc__ = tool.name, tool.description
    return method


def environment_factory(
    client: Client, *, view: View = "hidden", only: Iterable[str] | None = None
) -> dict[str, Callable[[], Environment]]:
    """Return a factory for each of the server's bundles, or `only` those with the given IDs.

    The keys are IDs, as in the `environment` column of `row` and of `orrery export --format trl`.
    """
    bundles = {bundle.id: bundle for bundle in client.bundles(view)}
    factories: dict[str, Callable[[], Environment]] = {}
    for key in bundles if only is None else dict.fromkeys(only):
        if key not in bundles:
            raise OrreryError("not_found", f"the server has no bundle with the ID {key}")
        kind = type("Environment", (Environment,), {tool.name: _method(tool) for tool in bundles[key].tools})
        factories[key] = functools.partial(kind, client, bundles[key], view)
    return factories


def row(bundle: Bundle, seed: int | None = None) -> dict[str, Any]:
    """Return a dataset row for one task. All rollouts of a row share it, and `reset` fills in the prompt."""
    prompt = [{"role": "user", "content": ""}]
    return {"prompt": prompt, "environment": bundle.id, "family": bundle.family, "seed": seed}


def outcome(environment: Environment) -> Outcome | None:
    """Settle a rollout, as quitting if it was cut short, and free it. None means that the host failed."""
    episode = environment._playing()
    try:
        return episode.outcome()
    except OrreryError as error:
        log.warning("trace %s has no reward: %s", episode.trace_id, error)
        return None
    finally:
        episode.close()


def reward(
    environments: Sequence[object],
    log_extra: Callable[[str, list[Any]], None] | None = None,
    log_metric: Callable[[str, float], None] | None = None,
    **_: Any,
) -> list[float | None]:
    """The reward function. TRL leaves a None out of the loss and out of its group's mean.

    It stands in for `get_reward`, of which TRL would make one reward column for every bundle.
    """
    ours = {i: e for i, e in enumerate(environments) if isinstance(e, Environment)}
    outcomes = {i: outcome(e) for i, e in ours.items()}
    places = range(len(environments))
    if log_extra:
        log_extra("trace", [ours[i]._playing().trace_id if i in ours else None for i in places])
    if log_metric:
        for i, ended in outcomes.items():
            for name, value in _metrics(ours[i]._bundle, ended).items():
                log_metric(f"orrery/{name}", value)
    return [ended.reward if (ended := outcomes.get(i)) else None for i in places]


def _metrics(bundle: Bundle, ended: Outcome | None) -> Mapping[str, float]:
    if ended is None or ended.reward is None:
        return {"masked": 1.0}
    finished = float(ended.end == "finished")
    return {"masked": 0.0, "finished": finished, "calls": ended.calls, f"reward/{bundle.family}": ended.reward}
