"""Plays one environment of EnvScaler, whose class is in dynamic_env.py, as envscaler.json describes it."""

import importlib
import json
import traceback
from pathlib import Path
from typing import Any, ClassVar

import envscaler_state
import orrery

SETTINGS = json.loads(Path("envscaler.json").read_text())
CLASS = getattr(importlib.import_module("dynamic_env"), SETTINGS["class"])


def construct(config: dict[str, Any] | None) -> Any:
    """Upstream offers the configuration to the constructor, and then sets it as attributes too."""
    try:
        instance = CLASS(config or {})
    except TypeError:
        instance = CLASS()
    for key, value in (config or {}).items():
        setattr(instance, key, value)
    return instance


def carry(tool: dict[str, Any]) -> Any:
    def call(env: "Environment", /, **arguments: Any) -> str:
        if not hasattr(env.instance, tool["name"]):
            return "Error: Invalid action"
        try:
            return f"{getattr(env.instance, tool['name'])(**arguments)}"
        except Exception:
            env.raised = True
            orrery.end()
            return "Error: <Exception>\n" + traceback.format_exc()

    return orrery.Tool(call, tool["name"], tool.get("description"), tool.get("parameters"), checked=False)


class Environment:
    __tools__: ClassVar[list[Any]] = [carry(tool.get("function", tool)) for tool in SETTINGS["tools"]]

    def __init__(self, state: dict[str, Any]) -> None:
        self.instance = construct(state["attributes"])
        self.raised = False

    def __instruction__(self) -> str:
        return str(SETTINGS["instruction"])

    def __state__(self) -> dict[str, Any]:
        return {**envscaler_state.encode(self.instance), "raised": self.raised}
