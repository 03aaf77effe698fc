"""Starts a guest on a state, and reads its state back."""

from __future__ import annotations

import dataclasses
import inspect
from types import ModuleType
from typing import Any

from . import _find, _hints
from ._errors import Refusal
from ._tools import Parameter, Signature
from ._values import members, public

SCALARS = (bool, int, float, str)


def merge(target: Any, patch: Any) -> Any:
    """Apply a JSON merge patch in place, so that the rest of a large base is not written to."""
    if not isinstance(patch, dict):
        return patch
    target = target if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            target.pop(key, None)
        else:
            target[key] = merge(target.get(key), value)
    return target


def assign(instance: Any, state: Any) -> Any:
    if not isinstance(state, dict):
        raise TypeError("the state sets the guest's variables, so it must be a JSON object")
    for name, value in state.items():
        setattr(instance, name, value)
    return instance


class Constructor:
    """Gives a class its starting state: whole, as named arguments, or as attributes if it takes none."""

    def __init__(self, kind: type) -> None:
        self.kind = kind
        self.fields = dataclasses.is_dataclass(kind) or hasattr(kind, "__pydantic_fields__")
        signature = Signature(kind, 0) if self.fields else Signature(kind.__init__, 1)  # type: ignore[misc]
        self.named = {p.name: p for p in signature.parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
        self.needed = [name for name, p in self.named.items() if p.default is p.empty]
        self.shapes = {name: self.shape(signature, p) for name, p in self.named.items()}

    def shape(self, signature: Signature, p: Parameter) -> _hints.Shape:
        try:
            return signature.shape(p)
        except _hints.Unusable:
            if p.default is not p.empty:
                return _hints.Shape({})
            hint = "a constructor takes the starting state, which is JSON; make the rest inside it"
            raise Refusal(self.kind, f"no JSON can stand for {p.name} in {self.kind.__name__}(…)", hint) from None

    def __call__(self, state: Any) -> Any:
        if state == {} and not self.needed:
            return self.kind()
        if not self.named:
            return assign(self.kind(), state)
        first = next(iter(self.named.values()))
        fits = isinstance(state, dict) and self.named.keys() >= state.keys() >= set(self.needed)
        simple = isinstance(first.default, SCALARS) or first.annotation in (*SCALARS, *(k.__name__ for k in SCALARS))
        if fits and (len(self.named) > 1 or self.fields or simple):
            return self.kind(**{name: _hints.read_as(self.shapes[name], value) for name, value in state.items()})
        if self.fields or simple or set(self.needed) - {first.name}:
            needs = ", ".join(self.needed) or "none"
            raise TypeError(f"the state's keys must be among {', '.join(self.named)}; it must have: {needs}")
        value = _hints.read_as(self.shapes[first.name], state)
        return self.kind(**{first.name: value}) if first.kind is first.KEYWORD_ONLY else self.kind(value)


def instruction(instance: Any, module: ModuleType) -> str:
    if hasattr(instance, "__instruction__"):
        return str(instance.__instruction__())
    kinds = [] if instance is module else [kind for kind in type(instance).__mro__ if _find.own(kind)]
    # A dataclass with no docstring is given its signature for one.
    texts = [kind.__doc__ for kind in kinds if kind.__doc__ and not kind.__doc__.startswith(kind.__name__ + "(")]
    return inspect.cleandoc([*texts, module.__doc__ or ""][0])


def is_data(value: Any) -> bool:
    if isinstance(value, ModuleType) or type(value).__module__ in ("typing", "__future__"):
        return False
    return not callable(value) or type(value).__name__ == "Connection"


def state(instance: Any) -> Any:
    if hasattr(instance, "__state__"):
        return instance.__state__()
    return {name: value for name, value in public(members(instance)).items() if is_data(value)}
