"""EnvScaler's reward: the share of a task's check functions that return True."""

import copy
from typing import Any

from envscaler_state import decode

# The most parts that a verdict may have.
MOST_PARTS = 64


def passes(source: str, first: Any, final: Any) -> bool:
    """Runs one of the task's own functions. One that fails, or returns anything but a bool, counts as False."""
    scope: dict[str, Any] = {"initial_state": copy.deepcopy(first)}
    try:
        exec(source, scope)
        return scope["check_func"](final) is True
    except MemoryError:
        raise  # that is the sandbox's limit, and not the function's verdict
    except Exception:
        return False


def check(task: dict[str, Any], first: dict[str, Any], final: dict[str, Any], end: str) -> dict[str, Any]:
    if final["raised"]:
        return {"reward": 0, "reason": "a tool raised an exception"}
    if end == "call_limit":
        return {"reward": 0, "reason": "the agent ran out of calls"}
    checks, before, after = task["expect"]["checks"], decode(first), decode(final)
    passed = [passes(c["check_func"], before, after) for c in checks]
    return {
        "reward": round(sum(passed) / len(passed), 4),
        "parts": {f"check {i + 1}": float(ok) for i, ok in enumerate(passed[:MOST_PARTS])},
        "reason": "\n".join(f"not met: {c['check_item']}" for c, ok in zip(checks, passed, strict=True) if not ok),
    }
