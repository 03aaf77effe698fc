"""tau2's reward: the product of the parts that a task's reward basis names.

As upstream does, it replays the episode on one fresh environment, and the task's actions on another.
"""

import contextlib
from typing import Any

import tau2_harness as harness
from tau2_pair import MOST_ERRORS, SETTINGS, played, reference

STOPS = ("###STOP###", "###TRANSFER###", "###OUT-OF-SCOPE###")


def call_of(step: dict[str, Any]) -> Any:
    arguments = step.get("arguments")
    return harness.messages.ToolCall(
        id="", name=step["tool"], arguments=arguments if isinstance(arguments, dict) else {}
    )


def replay(steps: list[dict[str, Any]], initial: str | None) -> None:
    history = []
    for step in steps:
        # A call that the host refused, or that passed a limit, changed nothing.
        if "result" in step:
            history.append(harness.messages.AssistantMessage(role="assistant", tool_calls=[call_of(step)]))
            history.append(harness.messages.ToolMessage(id="", role="tool", content=step["result"]))
    harness.set_state(played, initial, history)


def database_matches(actions: list[Any], initial: str | None) -> bool:
    harness.set_state(reference, initial, [])
    for action in actions:
        with contextlib.suppress(Exception):
            reference.make_tool_call(tool_name=action.name, requestor=action.requestor, **action.arguments)
    if played.get_user_db_hash() != reference.get_user_db_hash():
        return False
    if not SETTINGS["usual_hash"]:
        return bool(played.get_db_hash() == reference.get_db_hash())
    # Records that are the same hash the same, so only the others need be hashed.
    differing = harness.differing(reference.tools.db, played.tools.db)
    got, want = (env.tools.db.model_dump(include=differing, warnings=False) for env in (played, reference))
    return bool(harness.toolkit.get_dict_hash(got) == harness.toolkit.get_dict_hash(want))


def holds(assertion: Any) -> bool:
    try:
        return bool(played.run_env_assertion(assertion, raise_assertion_error=False))
    except Exception:
        # Such as one about a record that the agent never made. Upstream's evaluator stops there, and pays nothing.
        return False


def why_unfinished(steps: list[dict[str, Any]], end: str) -> str | None:
    # The guest counts its own errors, but never sees a call that the host refuses.
    refused = sum("error" in step for step in steps)
    failed = sum(step.get("result", "").startswith("Error: ") for step in steps)
    if (end == "finished" and "tool" in steps[-1]) or (refused and refused + failed >= MOST_ERRORS):
        return f"{MOST_ERRORS} calls failed"
    if end != "finished" and not (steps and any(stop in steps[-1].get("user", "") for stop in STOPS)):
        return "the user did not end the episode"
    return None


def check(task: dict[str, Any], steps: list[dict[str, Any]], end: str) -> dict[str, Any]:
    if why := why_unfinished(steps, end):
        return {"reward": 0, "reason": why}
    criteria = harness.tasks.EvaluationCriteria.model_validate(task["expect"]["criteria"])
    basis, initial = {kind.value for kind in criteria.reward_basis}, task["expect"].get("initial")
    actions, parts = criteria.actions or [], {}
    # Before any replay, in which a tool might change the arguments that are compared here.
    if "ACTION" in basis:
        calls = [call_of(step) for step in steps if "tool" in step]
        parts["actions"] = all(any(action.compare_with_tool_call(call) for call in calls) for action in actions)
    if "COMMUNICATE" in basis:
        said = [step["say"].lower().replace(",", "") for step in steps if step.get("say", "").strip()]
        parts["phrases"] = all(any(p.lower() in words for words in said) for p in criteria.communicate_info or [])
    if basis & {"DB", "ENV_ASSERTION"} and (criteria.actions is not None or criteria.env_assertions is not None):
        replay(steps, initial)
        if "DB" in basis:
            parts["database"] = database_matches(actions, initial)
        if "ENV_ASSERTION" in basis:
            parts["assertions"] = all(map(holds, criteria.env_assertions or []))
    unmet = [name for name, met in parts.items() if not met]
    reason = f"not as the task expects: {', '.join(unmet)}" if unmet else ""
    return {"reward": float(not unmet), "parts": {name: float(met) for name, met in parts.items()}, "reason": reason}
