"""Environments for TRL's `GRPOTrainer`. This module does not import TRL.

GRPOTrainer(model, train_dataset=rows, environment_factory=environment_factory(client), reward_funcs=reward)
"""

import contextlib
import functools
import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ._client import Client, Episode
from ._types import Bundle, OrreryError, Outcome, Pick, Tool, View

__all__ = ["Environment", "environment_factory", "outcome", "reward", "row", "with_curriculum"]

log = logging.getLogger("orrery_env")

Completion = str | Sequence[Mapping[str, Any]]

# The column in which a row of a mix has the arguments that picked its task.
_PICKED = "orrery_picked"


class Environment:
    """One rollout at a time of one bundle. TRL takes every public method but `reset` for a tool."""

    def __init__(self, client: Client, bundle: Bundle, view: View) -> None:
        self._client, self._bundle, self._view = client, bundle, view
        self._episode: Episode | None = None
        self._outcome: Outcome | None = None
        for tool in bundle.tools:
            setattr(self, tool.name, _BoundTool(self, tool))

    def reset(self, /, **row: Any) -> str | None:
        """Start the row's task, and return the instruction unless the row's prompt holds it."""
        if (row.get("view") or self._view) != self._view:
            raise ValueError(f"the row has the {row['view']} view; give that to environment_factory too")
        if self._episode:
            self._episode.close()
        self._episode = self._outcome = None
        # Other datasets have columns of these names too.
        listed = {key: row.get(key) for key in ("task", "split")} if self._bundle.listed else {}
        start = {"bundle": self._bundle.id, "seed": row.get("seed"), "state": row.get("state"), **listed}
        self._episode = self._client.start(view=self._view, **(row.get(_PICKED) or start))
        if self._episode.bundle != self._bundle.id:
            raise RuntimeError("the group's task has changed since it was picked, as its curriculum was replaced")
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
    A bundle that cannot be read is left out with a warning. It raises if `only` names it, or no other is left.
    """
    bundles = client.bundles(view)
    if only is None:
        return _factories(client, _readable(bundles), view)
    by_id = {bundle.id: bundle for bundle in bundles}
    chosen = []
    for key in dict.fromkeys(only):
        if key not in by_id:
            raise OrreryError("not_found", f"the server has no bundle with the ID {key}")
        chosen.append(by_id[key])
    return _factories(client, chosen, view)


def _readable(bundles: Sequence[Bundle]) -> list[Bundle]:
    for bundle in bundles:
        if bundle.failure:
            log.warning("the bundle %s cannot be read, and is left out: %s", bundle.name, bundle.failure)
    # With none left, the first stays, to raise its failure.
    return [bundle for bundle in bundles if not bundle.failure] or list(bundles[:1])


def _factories(client: Client, bundles: Iterable[Bundle], view: View) -> dict[str, Callable[[], Environment]]:
    factories: dict[str, Callable[[], Environment]] = {}
    for bundle in bundles:
        if bundle.failure:
            raise bundle.failure
        kind = type("Environment", (Environment,), {tool.name: _method(tool) for tool in bundle.tools})
        factories[bundle.id] = functools.partial(kind, client, bundle, view)
    return factories


def row(bundle: Bundle, seed: int | None = None, *, task: str | None = None) -> dict[str, Any]:
    """Return a dataset row for one task. All rollouts of a row share it, and `reset` fills in the prompt."""
    prompt = [{"role": "user", "content": ""}]
    return {"prompt": prompt, "environment": bundle.id, "family": bundle.family, "seed": seed, "task": task}


def with_curriculum(trainer: type[Any], client: Client) -> type[Any]:
    """Return a subclass of `GRPOTrainer` that also takes the rows of `orrery_env.mixes.trl_rows`."""

    class CurriculumTrainer(trainer):  # type: ignore[misc]
        # TRL needs a row's bundle before `reset`. A dataset is read ahead, so it would pick a step too early.
        def get_batch_samples(self, *given: Any, **named: Any) -> Any:
            batches, items = super().get_batch_samples(*given, **named)
            # TRL repeats a step's rows in each of its batches.
            pick = functools.cache(client.pick)
            return [_picked(pick, rows, self.state.global_step) for rows in batches], items

        def prediction_step(self, model: Any, inputs: list[dict[str, Any]], *given: Any, **named: Any) -> Any:
            rows = _picked(functools.cache(client.pick), inputs, self.state.global_step)
            return super().prediction_step(model, rows, *given, **named)

    return CurriculumTrainer


def _picked(pick: Callable[..., Pick], rows: Iterable[dict[str, Any]], step: int) -> list[dict[str, Any]]:
    picked = []
    for given in rows:
        added: dict[str, Any] = {_PICKED: None}
        if given.get("mix") and not given.get("environment"):
            start = {key: given.get(key) for key in ("mix", "curriculum", "split")}
            start["group"] = f"{step}/{given['group']}"
            task = pick(**start)
            added = {"environment": task.bundle, "task": task.task, _PICKED: start}
        # TRL takes a batch's columns from its first row.
        picked.append({"task": None, "seed": None, **given, **added})
    return picked


def outcome(environment: Environment, *, completion: Completion | None = None) -> Outcome | None:
    """Settle a rollout, as quitting if it was cut short, and free it. None means that the host failed.

    TRL stops at a message with no call. Given the `completion`, a listed task's checker hears that message too.
    """
    episode = environment._playing()
    if environment._outcome:
        return environment._outcome
    try:
        if episode.task and not episode.done and (words := _last_words(completion)):
            # No answer could reach the model, so none is asked for. A failure raises again below.
            with contextlib.suppress(OrreryError):
                episode.say(words, user="")
        ended = episode.outcome()
    except OrreryError as error:
        log.warning("trace %s has no reward: %s", episode.trace_id, error)
        return None
    finally:
        episode.close()
    if ended.end == "cut_off":
        log.warning("trace %s has no reward: the server cut it off (%s)", episode.trace_id, ended.cause)
    elif ended.fault:
        log.warning("trace %s: %s", episode.trace_id, ended.fault)
    environment._outcome = ended
    return ended


def _last_words(completion: Completion | None) -> str:
    if not completion or isinstance(completion, str):
        return ""
    last = completion[-1]
    words = last.get("content") if last.get("role") == "assistant" and not last.get("tool_calls") else None
    return words.strip() if isinstance(words, str) else ""


def reward(
    environments: Sequence[object],
    log_extra: Callable[[str, list[Any]], None] | None = None,
    log_metric: Callable[[str, float], None] | None = None,
    *,
    completions: Sequence[Completion] | None = None,
    **_: Any,
) -> list[float | None]:
    """The reward function. TRL leaves a None out of the loss and out of its group's mean.

    It stands in for `get_reward`, of which TRL would make one reward column for every bundle.
    """
    ours = {i: e for i, e in enumerate(environments) if isinstance(e, Environment)}
    outcomes = {i: outcome(e, completion=completions[i] if completions else None) for i, e in ours.items()}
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
    metrics = {"masked": 0.0, "finished": float(ended.end == "finished"), "calls": ended.calls}
    metrics[f"reward/{bundle.family or bundle.name}"] = ended.reward
    if bundle.listed:
        metrics["checker_faults"] = float(ended.fault is not None)
    return metrics | {f"parts/{name}": part for name, part in ended.parts.items()}
