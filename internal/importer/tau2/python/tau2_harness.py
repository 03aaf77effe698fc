"""Makes tau2's environments importable, and compares their databases."""

import importlib
import os
from typing import Any

import orrery

os.environ["TAU2_DATA_DIR"] = os.path.abspath("data")
# The harness imports these for logs, keys and displays, none of which a bundle has.
orrery.stand_in("loguru", "dotenv", "deepdiff", "yaml")

toolkit = importlib.import_module("tau2.environment.toolkit")
messages = importlib.import_module("tau2.data_model.message")
tasks = importlib.import_module("tau2.data_model.tasks")
Environment = importlib.import_module("tau2.environment.environment").Environment


def domain(name: str) -> Any:
    return importlib.import_module(f"tau2.domains.{name}.environment")


def set_state(env: Any, initial: str | None, history: list[Any]) -> None:
    """Applies a task's initial state, given as JSON, and then replays a history."""
    state = tasks.InitialState.model_validate_json(initial or "{}")
    env.set_state(state.initialization_data, state.initialization_actions, history)


def differing(a: Any, b: Any) -> dict[str, Any]:
    """Returns the tables and records in which two databases may differ, as `include` for model_dump."""
    found: dict[str, Any] = {}
    for name, old in vars(a).items():
        new = getattr(b, name)
        if orrery.same(old, new):
            continue
        if isinstance(old, dict) and isinstance(new, dict):
            found[name] = {key for key in old | new if not orrery.same(old.get(key, ...), new.get(key, ...))}
        else:
            found[name] = True
    return found
