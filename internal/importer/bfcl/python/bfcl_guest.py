"""The guest: BFCL's classes as tools, which answer as its executor does."""

import importlib
import json
from _json import encode_basestring_ascii, make_encoder
from collections.abc import Callable
from typing import Any

import orrery
from bfcl_eval.constants.executable_backend_config import CLASS_FILE_PATH_MAPPING, STATELESS_CLASSES

with open("tools.json", encoding="utf-8") as file:
    DOCUMENTS: dict[str, list[dict[str, Any]]] = json.load(file)

CLASSES = {name: getattr(importlib.import_module(CLASS_FILE_PATH_MAPPING[name]), name) for name in DOCUMENTS}

# What json.dumps makes anew for each value. A cycle still ends in an exception.
ENCODE = make_encoder(None, json.JSONEncoder().default, encode_basestring_ascii, None, ": ", ", ", False, False, True)


def tool(owner: str, name: str) -> Callable[..., str]:
    method = getattr(CLASSES[owner], name)

    def call(guest: "Guest", /, **arguments: Any) -> str:
        instance = guest.instances.get(owner)
        if instance is None:
            return f"Error during execution: name {name!r} is not defined"
        try:
            result = method(instance, **arguments)
            if type(result) is dict:
                try:
                    return "".join(ENCODE(result, 0))
                except Exception:
                    pass
            return str(result)
        except Exception as error:  # were it raised, what the tool had changed would be rolled back
            return f"Error during execution: {error}"

    return call


def plain(value: Any, within: tuple[int, ...] = ()) -> Any:
    """Returns a value as JSON holds it, less private attributes and links back to an enclosing object."""
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, dict):
        return {str(key): plain(item, within) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, within) for item in value]
    if isinstance(value, set):
        return sorted((plain(item, within) for item in value), key=repr)
    if not hasattr(value, "__dict__"):
        return str(value)
    within = (*within, id(value))
    return {key: plain(item, within) for key, item in vars(value).items() if key[0] != "_" and id(item) not in within}


class Guest:
    __tools__ = [  # noqa: RUF012
        orrery.Tool(tool(owner, d["name"]), d["name"], d["description"], d["parameters"], checked=False)
        for owner, documents in DOCUMENTS.items()
        for d in documents
    ]

    def __init__(self, start: dict[str, Any]) -> None:
        self.start = start
        self.instances = {name: CLASSES[name]() for name in start["involved_classes"]}
        config = json.loads(start["initial_config"])
        for name, instance in self.instances.items():
            if name not in STATELESS_CLASSES:
                instance._load_scenario(config.get(name, {}), long_context=start["long_context"])

    def __instruction__(self) -> str:
        return ""

    def __state__(self) -> dict[str, Any]:
        return {**self.start, "instances": plain(self.instances)}
