"""Prints BFCL's multi-turn sets as tools and tasks, as its own loader reads them."""

import ast
import functools
import importlib
import inspect
import json
import sys
from typing import Any

import orrery

orrery.stand_in("filelock", "mpmath")

from bfcl_eval import utils  # noqa: E402
from bfcl_eval.constants.category_mapping import ALL_CATEGORIES, MULTI_TURN_CATEGORY  # noqa: E402
from bfcl_eval.constants.default_prompts import DEFAULT_USER_PROMPT_FOR_ADDITIONAL_FUNCTION_PROMPTING  # noqa: E402
from bfcl_eval.constants.executable_backend_config import CLASS_FILE_PATH_MAPPING  # noqa: E402

Json = dict[str, Any]


@functools.cache
def class_named(name: str) -> Any:
    return getattr(importlib.import_module(CLASS_FILE_PATH_MAPPING[name]), name)


def owner(entry: Json, function: str) -> str:
    """Names the class that answers a call. In BFCL's executor the last one wins."""
    for name in reversed(entry["involved_classes"]):
        if hasattr(class_named(name), function):
            return str(name)
    sys.exit(f"{entry['id']}: none of its classes has the function {function}")


def step(entry: Json, source: str) -> Json:
    """Reads a call of the ground truth, and names the arguments that it gives by position."""
    match ast.parse(source, mode="eval").body:
        case ast.Call(ast.Name(function), positional, keywords):
            arguments = {}
            if positional:
                _, *names = inspect.signature(getattr(class_named(owner(entry, function)), function)).parameters
                arguments = {names[i]: ast.literal_eval(value) for i, value in enumerate(positional)}
            named = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in keywords}
            return {"tool": function, "arguments": arguments | named}
    sys.exit(f"{entry['id']}: its ground truth {source!r} is not a call")


def task(entry: Json, truth: list[list[str]]) -> Json:
    late = entry.get("missed_function", {})
    said = [
        DEFAULT_USER_PROMPT_FOR_ADDITIONAL_FUNCTION_PROMPTING.format(functions=late[str(turn)])
        if str(turn) in late
        else "\n\n".join(message["content"] for message in messages)
        for turn, messages in enumerate(entry["question"])
    ]
    return {
        "id": entry["id"],
        "instruction": said[0],
        "user": said[1:],
        # As text, since a merge patch cannot hold a null.
        "patch": {"involved_classes": entry["involved_classes"], "initial_config": json.dumps(entry["initial_config"])},
        "offer": [d["name"] for d in entry["function"]]
        + [{"tool": d["name"], "after": int(turn)} for turn, documents in late.items() for d in documents],
        "solution": [s for calls in truth for s in [*(step(entry, call) for call in calls), {"say": ""}]],
        "expect": {
            "entry": {key: entry[key] for key in ("id", "involved_classes", "initial_config")},
            "ground_truth": truth,
        },
    }


def tools(entries: list[Json]) -> dict[str, list[Json]]:
    """Lists each class's documents. BFCL adds a note to those offered from the start, so they come first."""
    found: dict[str, dict[str, Json]] = {}
    offered = [(entry, entry["function"]) for entry in entries]
    late = [(entry, documents) for entry in entries for documents in entry.get("missed_function", {}).values()]
    for entry, documents in offered + late:
        for d in documents:
            kept = {key: d[key] for key in ("name", "description", "parameters")}
            found.setdefault(owner(entry, d["name"]), {}).setdefault(d["name"], kept)
    return {name: list(found[name].values()) for name in sorted(found)}


def gather(category: str) -> Json:
    entries = utils.load_dataset_entry(category)
    truths = {answer["id"]: answer["ground_truth"] for answer in utils.load_ground_truth_entry(category)}
    for entry in entries:
        if entry["id"] not in truths:
            sys.exit(f"{entry['id']} has no ground truth")
    long_context = "long_context" in category or "composite" in category
    return {
        "name": category,
        "state": {"involved_classes": [], "initial_config": "{}", "long_context": long_context},
        "tools": tools(entries),
        "tasks": [task(entry, truths[entry["id"]]) for entry in entries],
    }


if __name__ == "__main__":
    others = [category for category in ALL_CATEGORIES if category not in MULTI_TURN_CATEGORY]
    print(json.dumps({"sets": [gather(category) for category in sorted(MULTI_TURN_CATEGORY)], "others": others}))
