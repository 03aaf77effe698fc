"""Plays one domain of tau-bench, as taubench.json describes it."""

import copy
import json
import math
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar

import orrery
from taubench_harness import base, find


def twin(value: Any) -> Any:
    """A deep copy that is quick for JSON, and shares its strings and numbers so that comparing is quick too."""
    kind = type(value)
    if kind is dict:
        return {key: twin(item) for key, item in value.items()}
    if kind is list:
        return [twin(item) for item in value]
    return value if kind is str or kind is int else copy.deepcopy(value)


SETTINGS = json.loads(Path("taubench.json").read_text())
# Each episode has a memory of its own, so tools change DATA in place.
DATA = find(SETTINGS["load"])()
LOADED = twin(DATA)


def changes(old: Any, new: Any, levels: int, path: tuple[Any, ...] = ()) -> dict[tuple[Any, ...], Any]:
    """Returns, in the form that upstream hashes, what differs at most `levels` keys down. What has gone is Ellipsis."""
    if orrery.same(old, new):
        return {}
    if levels and isinstance(old, dict) and isinstance(new, dict):
        found: dict[tuple[Any, ...], Any] = {(*path, key): ... for key in old if key not in new}
        for key, value in new.items():
            if not orrery.same(old.get(key, ...), value):
                found |= changes(old.get(key, ...), value, levels - 1, (*path, key))
        return found
    now = base.to_hashable(new)
    return {} if str(now) == str(base.to_hashable(old)) else {path: now}


def readable(value: Any) -> Any:
    """Turns a hashable form back into JSON, so that two values which upstream confuses read the same."""
    if not isinstance(value, tuple):
        plain = value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))
        return value if plain else None if value is ... else repr(value)
    pairs = all(isinstance(item, tuple) and len(item) == 2 and isinstance(item[0], str) for item in value)
    if value and pairs and all(a[0] < b[0] for a, b in pairwise(value)):
        return {key: readable(item) for key, item in value}
    return [readable(item) for item in value]


def carry(tool: dict[str, Any]) -> Any:
    invoke, ends = find(tool["address"]).invoke, tool["name"] in SETTINGS["ending"]

    def call(domain: "Domain", /, **arguments: Any) -> str:
        try:
            result = invoke(data=DATA, **arguments)
        except Exception as error:
            result = f"Error: {error}"
        if not isinstance(result, str):
            # Upstream's harness raises here, and scores the episode 0.
            domain.crashed = True
            result = f"Error: the tool returned {type(result).__name__} and not text, which ends the episode"
        if ends or domain.crashed:
            orrery.end()
        return result

    return orrery.Tool(call, tool["name"], tool.get("description"), tool.get("parameters"), checked=False)


class Domain:
    __tools__: ClassVar[list[Any]] = [carry(tool) for tool in SETTINGS["tools"]]

    def __init__(self, state: Any) -> None:
        self.crashed = False

    def __instruction__(self) -> str:
        return str(SETTINGS["policy"])

    def __state__(self) -> dict[str, Any]:
        """Two states are equal if upstream's hashes of the whole database are."""
        changed = sorted(changes(LOADED, DATA, levels=2).items(), key=lambda change: str(change[0]))
        return {
            "changed": {".".join(map(str, path)): readable(value) for path, value in changed},
            # JSON does not tell 1 from 1.0, and the hash does.
            "hash": base.consistent_hash(changed),
            "crashed": self.crashed,
        }
