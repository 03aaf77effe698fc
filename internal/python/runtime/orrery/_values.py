"""Writes any Python value as JSON."""

from __future__ import annotations

import dataclasses
import datetime
import enum
import io
import itertools
import math
import os
import sys
import types
from _json import encode_basestring, make_encoder
from collections.abc import Callable, Collection, Iterator, Mapping, Set
from typing import Any


def quick_encoder(default: Callable[[Any], Any]) -> Callable[[Any, int], Any]:
    return make_encoder(None, default, encode_basestring, None, ":", ",", False, False, False)


def members(value: Any) -> dict[str, Any]:
    slots = [name for kind in type(value).__mro__ for name in vars(kind).get("__slots__", ())]
    found = {name: getattr(value, name) for name in slots if not name.startswith("__") and hasattr(value, name)}
    return found | getattr(value, "__dict__", {})


def public(named: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in named.items() if not name.startswith("_")}


def tables(connection: Any) -> dict[str, Any]:
    def rows(query: str) -> list[dict[str, Any]]:
        cursor = connection.cursor()
        cursor.row_factory = None
        found = cursor.execute(query).fetchall()
        return [dict(zip((column[0] for column in cursor.description), row, strict=True)) for row in found]

    names = rows("select name from sqlite_master where type = 'table' and name not like 'sqlite_%' order by name")
    return {t["name"]: rows('select * from "{}"'.format(t["name"].replace('"', '""'))) for t in names}


def scratch(path: str) -> Any:
    """Return what lies at a path in /tmp, and any other path as it is."""
    if not path.startswith("/tmp/") or not os.path.exists(path):
        return path
    if os.path.isdir(path):
        return {name: scratch(f"{path}/{name}") for name in sorted(os.listdir(path))}
    with open(path, "rb") as file:
        return file.read()


class Writer:
    """Writes results, which an agent reads, or states, which must show every difference and use nothing up."""

    def __init__(self, states: bool) -> None:
        self.states = states
        self.quick = quick_encoder(self.open)

    def write(self, value: Any) -> str:
        try:
            return "".join(self.quick(value, 0))
        except (TypeError, ValueError, RecursionError):  # an odd key, NaN, or a cycle
            return "".join(self.quick(self.plain(value, set()), 0))

    def open(self, value: Any) -> Any:
        """Return a value that JSON lacks as one that is a step nearer to it."""
        kind = type(value)
        library = kind.__module__.partition(".")[0] in sys.stdlib_module_names
        if isinstance(value, enum.Enum):
            return value.value
        if isinstance(value, datetime.date | datetime.time):
            return value.isoformat()
        if isinstance(value, os.PathLike):
            return scratch(os.fspath(value)) if self.states else os.fspath(value)
        if isinstance(value, bytes | bytearray):
            return value.decode(errors="backslashreplace")
        if isinstance(value, type | types.FunctionType | types.ModuleType):
            return f"<{value.__name__}>"
        if hasattr(kind, "__pydantic_serializer__"):
            return value.model_dump(mode="json", fallback=self.open)
        if isinstance(value, Mapping) or (kind.__name__ == "Row" and kind.__module__ == "sqlite3"):
            return dict(value)
        if library and (kind.__str__ is not vars(object)["__str__"] or kind is itertools.count):  # text is its value
            return str(value)
        if isinstance(value, Set) and not isinstance(value, type({}.keys()) | type({}.items())):
            return sorted(value, key=None if {type(item) for item in value} in ({int}, {str}) else self.write)
        if (library and isinstance(value, Collection)) or (isinstance(value, Iterator) and not self.states):
            return list(value)
        if "sqlite3" in sys.modules and isinstance(value, sys.modules["sqlite3"].Connection) and self.states:
            return tables(value)
        if library and kind.__module__ == "queue" and hasattr(value, "queue"):
            return list(value.queue)
        if isinstance(value, io.StringIO | io.BytesIO) and not value.closed:
            return value.getvalue()
        if library and kind is not types.SimpleNamespace and not dataclasses.is_dataclass(value):
            return f"<{kind.__name__}>"
        return members(value) if self.states else public(members(value))

    def plain(self, value: Any, seen: set[int]) -> Any:
        """Return JSON's own types alone. An object is written out once, and after that by the name of its class."""
        if value is None or isinstance(value, str | int):
            return value
        if isinstance(value, float):
            return value if math.isfinite(value) else str(value)
        if id(value) in seen:
            return f"<{type(value).__name__}>"
        seen.add(id(value))
        opened = value if isinstance(value, dict | list | tuple) else self.open(value)
        if isinstance(opened, dict):
            written: Any = {self.key(key): self.plain(item, seen) for key, item in opened.items()}
        elif isinstance(opened, list | tuple):
            written = [self.plain(item, seen) for item in opened]
        else:
            written = self.plain(opened, seen)
        if opened is value or not isinstance(opened, dict) or not self.states:
            seen.discard(id(value))
        return written

    def key(self, key: Any) -> str:
        written = self.plain(key, set())
        return written if isinstance(written, str) else self.write(written)


results, states = Writer(states=False), Writer(states=True)
