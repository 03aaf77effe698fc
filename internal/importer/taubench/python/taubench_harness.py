"""Imports tau-bench's harness without the two packages that it names and a bundle never needs."""

import importlib
import sys
from types import ModuleType
from typing import Any, Self


class Record:
    """Stands for pydantic's BaseModel, which the harness uses only to hold fields."""

    def __init__(self, **fields: Any) -> None:
        vars(self).update(fields)

    @classmethod
    def model_validate(cls, fields: dict[str, Any]) -> Self:
        return cls(**fields)


def _import_base() -> ModuleType:
    absent: dict[str, dict[str, Any]] = {"pydantic": {"BaseModel": Record}, "litellm": {"completion": None}}
    for name, members in absent.items():
        sys.modules[name] = ModuleType(name)
        vars(sys.modules[name]).update(members)
    try:
        return importlib.import_module("tau_bench.envs.base")
    finally:
        # A domain that wants the real ones must fail to import, and not run on these.
        for name in absent:
            del sys.modules[name]


base = _import_base()


def find(address: str) -> Any:
    """Returns what "module:name" names."""
    module, name = address.split(":")
    return getattr(importlib.import_module(module), name)
