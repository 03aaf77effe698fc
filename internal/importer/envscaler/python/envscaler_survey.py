"""Prints why an environment of EnvScaler, or which of the tasks in scenarios.json, cannot be carried."""

import ast
import importlib
import importlib.util
import json
from pathlib import Path
from typing import Any

from survey_report import report


def missing_module(source: str) -> str | None:
    """Finds an import that would fail only here, where the environment's own code might take it for a wrong call."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except SyntaxError:
        return None  # it fails upstream too
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module]
    return next((name for name in names if not importlib.util.find_spec(name.partition(".")[0])), None)


def why_left(task: dict[str, Any]) -> str:
    guest, state = importlib.import_module("envscaler_guest"), importlib.import_module("envscaler_state")
    for check in task["checklist_with_func"]:
        if name := missing_module(check["check_func"]):
            return f"a check needs the module {name}, which the sandbox lacks"
    try:
        instance = guest.construct(task["init_config"])
    except Exception as error:
        return f"it does not start: {type(error).__name__}: {error}"
    try:
        state.decode(state.encode(instance))
    except Exception as error:
        return f"its state cannot be passed to the checker: {error}"
    return ""


def survey() -> dict[str, Any]:
    if name := missing_module(Path("dynamic_env.py").read_text()):
        raise ModuleNotFoundError(name=name)
    importlib.import_module("envscaler_guest")
    return {"tasks": [why_left(task) for task in json.loads(Path("scenarios.json").read_text())]}


if __name__ == "__main__":
    report(survey)
