"""Describes one tool to the host, and makes the function that serves it."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Collection
from typing import Any

from . import Tool, _docstrings, _hints, _portable
from ._errors import Refusal
from ._hints import Reader, Schema, Shape
from ._values import results

# A served function is passed the guest's instance, and then the arguments by name.
Served = Callable[..., Any]
Parameter = inspect.Parameter

NEEDS_JSON = "take an id or plain data in its place, or begin the name with _ if this is no tool"


def guess(parameter: Parameter, said: str) -> Shape:
    """Find the type of a parameter with no hint in its docstring, or in its default."""
    words = re.findall(r"\w+", said.lower().replace("optional", ""))
    kinds = [_portable.TYPES.get(word) for word in words if word != "of"]
    if kinds[:1] == ["array"]:
        return Shape({"type": "array", "items": {"type": kinds[1]} if kinds[1:] and kinds[1] else {}})
    if kinds and kinds[0] and (kinds[0] == "object" or not any(kinds[1:])):
        return Shape({"type": kinds[0]})
    kind = _hints.PLAIN.get(type(parameter.default), "null")
    return Shape({} if kind == "null" else {"type": "number" if kind == "integer" else kind})


class Signature:
    """A function's parameters as a schema, and how arguments become the values that it asks for."""

    def __init__(self, function: Any, skip: int) -> None:
        inner = inspect.unwrap(function)
        parameters = list(inspect.signature(function).parameters.values())
        if skip and not parameters:
            raise Refusal(function, f"{inner.__name__} takes no self", "add self, or make it a @staticmethod")
        if skip and parameters[0].kind is not Parameter.VAR_POSITIONAL:
            del parameters[0]
        self.function, self.parameters = function, parameters
        self.doc = _docstrings.read(function.__doc__, [p.name for p in parameters])
        self.schema: Schema = {"type": "object", "properties": {}, "required": []}
        self.readers: dict[str, Reader] = {}
        # These are filled in when they are absent.
        self.defaults: dict[str, Callable[[], Any]] = {}
        self.inner = inner

    def study(self) -> Signature:
        for p in self.parameters:
            if p.kind is Parameter.VAR_POSITIONAL:
                hint = "name each parameter, or take a list; a decorator should use functools.wraps"
                raise Refusal(self.function, f"no argument can be given for *{p.name}", hint)
            if p.kind is Parameter.VAR_KEYWORD:
                self.schema["additionalProperties"] = True
            else:
                self.add(p)
        return self

    def shape(self, p: Parameter) -> Shape:
        if p.annotation is p.empty:
            return guess(p, self.doc.types.get(p.name, ""))
        return _hints.shape(_hints.resolve(p.annotation, self.inner))

    def add(self, p: Parameter) -> None:
        try:
            schema, read = self.shape(p)
        except _hints.Unusable as error:
            if p.default is not p.empty:
                return
            kind = inspect.formatannotation(error.args[0])
            raise Refusal(self.function, f"no JSON can stand for {p.name}, which is a {kind}", NEEDS_JSON) from None
        default = p.default
        if type(default).__name__ == "FieldInfo":
            field, schema = default, _hints.annotate(schema, [default])
            default = p.empty if field.is_required() else field.get_default(call_default_factory=True)
            if default is not p.empty:
                self.defaults[p.name] = lambda: field.get_default(call_default_factory=True)
        if default is p.empty:
            self.schema["required"].append(p.name)
            if _hints.nullable(schema):  # which is shown as optional
                self.defaults[p.name] = lambda: None
        elif type(shown := results.plain(default, set())) is not str or not shown.startswith("<"):
            schema = schema | {"default": shown}
        if p.name in self.doc.texts:
            schema = schema | {"description": self.doc.texts[p.name]}
        self.schema["properties"][p.name] = schema
        if read:
            self.readers[p.name] = read

    def adapt(self, call: Served) -> Served:
        """Return a function that takes JSON by name. It is the same one if nothing need be done."""
        readers, defaults = self.readers, self.defaults
        ordered = [p for p in self.parameters if p.kind is Parameter.POSITIONAL_ONLY]
        if not (readers or defaults or ordered):
            return call

        def adapted(instance: Any, /, **arguments: Any) -> Any:
            for name, value in arguments.items():
                if name in readers and value is not None:
                    arguments[name] = readers[name](value)
            arguments |= {name: make() for name, make in defaults.items() if name not in arguments}
            return call(instance, *[arguments.pop(p.name, p.default) for p in ordered], **arguments)

        return adapted


def awaiting(call: Served) -> Served:
    import asyncio

    # One loop serves every call, since locks and queues belong to the first that waits on them.
    loop = asyncio.get_event_loop_policy().get_event_loop()

    async def finish(started: Any) -> Any:
        if inspect.isasyncgen(started):
            return [item async for item in started]
        return await started if inspect.isawaitable(started) else started

    def awaited(instance: Any, /, **arguments: Any) -> Any:
        async def run() -> Any:
            return await finish(call(instance, **arguments))

        return loop.run_until_complete(run())

    return awaited


def listing(call: Served) -> Served:
    return lambda instance, /, **arguments: list(call(instance, **arguments))


def serve(tool: Tool, method: bool, taken: Collection[str]) -> tuple[dict[str, Any], Served]:
    """Return a tool's description, and its function. A method's own function takes the instance."""
    function = tool.function
    call: Served = function if method else lambda _, /, *args, **arguments: function(*args, **arguments)
    schema, description = tool.parameters, tool.description
    if schema is None:
        signature = Signature(function, method).study()
        schema, call = signature.schema, signature.adapt(call)
        description = description or signature.doc.description
    inner = inspect.unwrap(function)
    if any(inspect.iscoroutinefunction(f) or inspect.isasyncgenfunction(f) for f in (function, inner)):
        call = awaiting(call)
    elif inspect.isgeneratorfunction(function):
        call = listing(call)
    own = name_of(tool)
    shown, enforced, renamed = _portable.parameters(schema)
    return {
        "name": _portable.name(own, _portable.RESERVED_TOOLS, "_tool", taken),
        "kind": "decision",
        "description": description or inspect.getdoc(function) or own.replace("_", " ").strip().capitalize() + ".",
        "parameters": shown,
        "mapped": {"name": own, "arguments": renamed, "accepts": enforced if tool.checked else {"type": "object"}},
    }, call


def name_of(tool: Tool) -> str:
    return tool.name or tool.function.__name__
