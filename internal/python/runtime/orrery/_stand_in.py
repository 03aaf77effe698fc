"""Modules for what a package imports and its tools never use, such as a logger or a model's client."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


def member(_: object, name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    return Inert


class Kind(type):
    __getattr__ = member

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        if cls is not Inert:  # the package's own subclass
            return type.__call__(cls, *args, **kwargs)
        decorates = len(args) == 1 and not kwargs and callable(args[0])
        return args[0] if decorates else cls

    def __getitem__(cls, _: object) -> Any:
        return cls

    def __iter__(cls) -> Iterator[Any]:
        return iter(())

    def __enter__(cls) -> Any:
        return cls

    def __exit__(cls, *_: object) -> None:
        pass


class Inert(metaclass=Kind):
    """Every member of a stand-in. It serves as a function, a decorator, a context, a base class or a type hint."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass


class Module(ModuleType):
    __getattr__ = member


class Finder:
    def __init__(self, names: Sequence[str]) -> None:
        self.names = tuple(name + "." for name in names)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        loader: Any = self
        return ModuleSpec(name, loader, is_package=True) if (name + ".").startswith(self.names) else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return Module(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass
