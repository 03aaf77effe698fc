"""Imports a guest, and then what its functions would import later, so that no episode pays for that."""

from __future__ import annotations

import contextlib
import dis
import importlib
import importlib.util
import os
import sys
import time
from collections.abc import Iterable, Iterator
from types import CodeType, ModuleType
from typing import Any

from . import _find, _world
from ._errors import OWN, Refusal, advice

IMPORT_NAME = dis.opmap["IMPORT_NAME"]
# What the library imports at the first use of a name.
IMPLIED = {"strptime": "_strptime", "to_thread": "concurrent.futures.thread", "ZoneInfo": "zoneinfo._tzpath"}


def entry(name: str, folder: str) -> ModuleType:
    path = f"{folder}/{name}.py"
    taken = name in sys.stdlib_module_names or name in sys.modules
    if not os.path.exists(path) or not (taken or folder == "/checker"):
        _world.enter(["/checker", "/app", "/site"])
        return importlib.import_module(name)
    # It is called, say, calendar.py, and must hide neither that module nor one of the guest's.
    _world.enter(["/app", "/site"] if folder == "/checker" else ["/site"])
    sys.path.append(folder)
    os.chdir("/app" if os.path.isdir("/app") else folder)
    spec: Any = importlib.util.spec_from_file_location(f"{folder[1:]}_{name}", path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def late(function: Any) -> Iterator[tuple[str, CodeType, int, bool]]:
    """Yield each module that a function imports, with its code and line, and whether a `try` is around it."""
    for code in _find.codes(function.__code__):
        yield from ((IMPLIED[name], code, 0, True) for name in code.co_names if name in IMPLIED)
        if IMPORT_NAME not in code.co_code[::2]:
            continue
        steps: Any = dis.Bytecode(code)
        found = list(steps)
        for at, step in enumerate(found):
            if step.opcode == IMPORT_NAME and found[at - 2].argval == 0:  # it is not relative
                tried = any(e.start <= step.offset < e.end and not e.lasti for e in steps.exception_entries)
                yield step.argval, code, step.positions.lineno, tried


def preload(tools: Iterable[Any]) -> None:
    """Refuse a tool that needs a module which is not there. Other functions may never be called."""
    for function in (f for tool in tools for f in _find.functions_in(tool) if _find.own(f)):
        for name, _, line, tried in late(function):
            try:
                importlib.import_module(name)
            except ModuleNotFoundError as error:
                if not tried:
                    refusal = Refusal(function, f"ModuleNotFoundError: {error}", advice(error.name or name))
                    refusal.line = line
                    raise refusal from None
    modules = [m for m in list(sys.modules.values()) if str(getattr(m, "__file__", "")).startswith(OWN)]
    things = [t for m in modules for t in list(vars(m).values()) if _find.own(t) and t.__module__ == m.__name__]
    needs = [need for t in things for f in _find.functions_in(t) for need in late(f)]
    for name in dict.fromkeys(name for name, *_ in needs):
        if name.partition(".")[0] in sys.stdlib_module_names:
            with contextlib.suppress(ImportError):
                importlib.import_module(name)
    for form in (c for name, code, *_ in needs if name == "_strptime" for c in code.co_consts):
        if isinstance(form, str) and form.startswith("%"):
            with contextlib.suppress(Exception):  # it has compiled the format, which costs as much as twenty calls
                time.strptime("", form)
