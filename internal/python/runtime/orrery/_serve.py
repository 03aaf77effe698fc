"""Answers the guest ABI for a Python guest or checker."""

from __future__ import annotations

import datetime
import functools
import importlib
import inspect
import json
from collections.abc import Callable
from typing import Any

from . import _errors, _find, _guest, _imports, _tools, _world
from ._errors import Refusal
from ._values import results, states

DESCRIBE, START, CALL, BOOKS, DRIVE, STATE, LOAD, BEGIN, CHECK, BOOT, IMPORT = range(11)
ERROR, RAISED, TEXT = 1, 2, 3
EPISODE = ("task", "steps", "matches", "end", "first", "final")
# Most guests import these, and what is imported before a guest is seen is held once for all.
COMMON = ("copy", "decimal", "random", "string", "uuid")

scan = json.JSONDecoder().scan_once  # type: ignore[attr-defined]

# What an import leaves.
description = "{}"
served: list[_tools.Served] = []
module: Any = None
construct: Callable[[Any], Any]
check: Callable[[dict[str, Any]], Any]
nanoseconds = 0
# What a task has.
base: Any = None
instance: Any = None


def dispatch(op: int, tool: int, text: str) -> str | tuple[int, str]:
    try:
        if op != CALL:
            return answer(op, tool, text)
        result = served[tool](instance, **scan(text, 0)[0])
        # The host quotes far sooner. It cannot be sent a lone surrogate, which ASCII rules out.
        return (TEXT, result) if type(result) is str and result.isascii() else results.write(result)
    except BaseException as error:
        return RAISED, _errors.summary(error).replace("\0", "") + "\0" + _errors.traceback(error)


def answer(op: int, seed: int, text: str) -> str | tuple[int, str]:
    global base, instance
    if op == BOOT:
        _world.furnish()
        for name in COMMON:
            importlib.import_module(name)
    elif op == IMPORT:
        return results.write(load(**json.loads(text)))
    elif op == DESCRIBE:
        return description
    elif op == LOAD:
        base = json.loads(text)
    elif op in (START, BEGIN):
        given = json.loads(text)
        _world.restart(nanoseconds, seed)
        instance = construct(given if op == START else _guest.merge(base, given) if given else base)
        return results.write(_guest.instruction(instance, module))
    elif op == STATE:
        return states.write(_guest.state(instance))
    elif op == CHECK:
        return results.write(verdict(check(json.loads(text))))
    else:
        return ERROR, "a Python guest has no family"
    return "null"


def load(entry: str, checker: bool, date: str) -> dict[str, Any] | None:
    """Import the guest or the checker, and return a diagnostic if it is refused."""
    global description, module, nanoseconds
    since = datetime.datetime.fromisoformat(date) - datetime.datetime.fromtimestamp(0, datetime.timezone.utc)
    nanoseconds = since // datetime.timedelta(microseconds=1) * 1000
    name, _, kind = entry.partition(":")
    folder = "/checker" if checker else "/app"
    try:
        _world.restart(nanoseconds, 0)
        module = _imports.entry(name, folder)
        description = results.write(study_checker() if checker else study_guest(kind))
    except BaseException as error:
        return _errors.diagnose(error, f"{folder}/{name.replace('.', '/')}.py")
    return None


def study_guest(kind: str) -> dict[str, Any]:
    global construct
    guest = getattr(module, kind, None) if kind else _find.guest_in(module)
    if guest is not module and not isinstance(guest, type):
        raise Refusal(module, f"there is no class {kind}", "correct --entry")
    tools = _find.tools_of(guest)
    if not tools:
        raise Refusal(guest, "it has no tools", "write a class with public methods, or public functions")
    taken = [_tools.name_of(tool) for tool, _ in tools]
    described = []
    for tool, method in tools:
        entry, call = _tools.serve(tool, method, taken)
        taken.append(entry["name"])
        described.append(entry)
        served.append(call)
    construct = functools.partial(_guest.assign, module) if guest is module else _guest.Constructor(guest)
    _imports.preload(tool.function for tool, _ in tools)
    return {"tools": described, "layered": True}


def study_checker() -> dict[str, Any]:
    global check
    function: Any = getattr(module, "check", None)
    form = f"define check, taking any of {', '.join(EPISODE)}"
    if not _find.is_function(function):
        raise Refusal(module, "the checker has no function check", form)
    parameters = inspect.signature(function).parameters
    if unknown := [name for name, p in parameters.items() if name not in EPISODE and p.default is p.empty]:
        raise Refusal(function, f"check cannot be given {unknown[0]}", form)
    wanted = [name for name in parameters if name in EPISODE]

    def call(_: None, /, **episode: Any) -> Any:
        return function(**{name: episode[name] for name in wanted})

    run = _tools.awaiting(call) if inspect.iscoroutinefunction(function) else call
    check = lambda episode: run(None, **episode)  # noqa: E731
    _imports.preload([function])
    return {"checker": True, "stateless": not {"first", "final"} & set(wanted)}


def verdict(given: Any) -> Any:
    """Take True for 1 and False for 0."""
    if isinstance(given, dict):
        return {key: verdict(value) for key, value in given.items()}
    return int(given) if isinstance(given, bool) else given
