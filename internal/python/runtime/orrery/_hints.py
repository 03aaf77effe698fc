"""Turns a type hint into a JSON Schema, and into a function that makes the hinted value from JSON."""

from __future__ import annotations

import dataclasses
import datetime
import enum
import inspect
import sys
import types
import typing
from collections import abc
from typing import Any, NamedTuple

from ._values import results

Schema = dict[str, Any]
Reader = abc.Callable[[Any], Any]


class Shape(NamedTuple):
    schema: Schema
    # None if the JSON is the value.
    read: Reader | None = None


class Unusable(Exception):
    """No JSON can stand for the type."""


PLAIN = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    type(None): "null",
    list: "array",
    dict: "object",
}
FORMATS: dict[Any, str] = {datetime.datetime: "date-time", datetime.date: "date", datetime.time: "time"}
SEQUENCES: dict[Any, Reader | None] = {tuple: tuple, set: set, frozenset: frozenset, abc.Set: set, abc.MutableSet: set}
BOUNDS = {"ge": "minimum", "le": "maximum", "gt": "exclusiveMinimum", "lt": "exclusiveMaximum", "pattern": "pattern"}


def resolve(hint: Any, owner: Any) -> Any:
    """Evaluate a hint that is written as text. One that names what is not there says nothing."""
    module = sys.modules.get(getattr(owner, "__module__", ""))
    names = getattr(owner, "__globals__", None) or (vars(module) if module else {})
    try:
        return typing.get_type_hints(types.SimpleNamespace(__annotations__={"x": hint}), names, {}, True)["x"]
    except Exception:
        return Any


def fields(kind: type) -> dict[str, Any]:
    return {
        name: resolve(hint, owner)
        for owner in reversed(kind.__mro__)
        for name, hint in inspect.get_annotations(owner).items()
    }


def annotate(schema: Schema, notes: abc.Iterable[Any]) -> Schema:
    """Add what `Annotated` or pydantic's `Field` says."""
    for note in notes:
        if isinstance(text := note if isinstance(note, str) else getattr(note, "description", None), str):
            schema = schema | {"description": text}
        schema = schema | {key: v for name, key in BOUNDS.items() if (v := getattr(note, name, None)) is not None}
        schema = annotate(schema, getattr(note, "metadata", ()))
    return schema


def shape(hint: Any, within: tuple[Any, ...] = ()) -> Shape:
    origin, args = typing.get_origin(hint), typing.get_args(hint)
    kind = origin or (type(None) if hint is None else hint)
    if hint in (Any, object, inspect.Parameter.empty) or isinstance(hint, typing.TypeVar | typing.ForwardRef | str):
        return Shape({})
    if hint in within:  # it holds itself, which no portable schema can say
        return Shape({"type": "object"} if isinstance(hint, type) else {}, lambda v: read_as(shape(hint), v))
    if origin is typing.Annotated:
        inner = shape(args[0], within)
        if any(type(note).__module__.startswith(("pydantic", "annotated_types")) for note in args[1:]):
            inner = validated(hint) if "pydantic" in sys.modules else inner
        return inner._replace(schema=annotate(inner.schema, args[1:]))
    if origin in (typing.Required, typing.NotRequired, typing.ReadOnly, typing.Final):
        return shape(args[0], within)
    if (alias := getattr(hint, "__supertype__", None) or getattr(hint, "__value__", None)) is not None:
        return shape(alias, (*within, hint))
    if origin in (typing.Union, types.UnionType):
        return union([shape(arg, within) for arg in args])
    if origin is typing.Literal:
        return choice(args)
    if not isinstance(kind, type) or kind in (abc.Callable, type):
        raise Unusable(hint)
    if issubclass(kind, enum.Enum):
        return choice(list(kind))
    if hasattr(kind, "__pydantic_core_schema__") or hasattr(kind, "__get_pydantic_core_schema__"):
        return validated(hint)
    if dataclasses.is_dataclass(kind) or hasattr(kind, "__required_keys__") or hasattr(kind, "_field_defaults"):
        return record(kind, (*within, hint))
    if issubclass(kind, abc.Mapping):
        return mapping([shape(arg, within) for arg in args])
    if issubclass(kind, abc.Iterable) and not issubclass(kind, str | bytes):
        return sequence(kind, [shape(arg, within) for arg in args if arg is not ...], ... not in args)
    return scalar(kind)


def read_as(s: Shape, value: Any) -> Any:
    return s.read(value) if s.read else value


def scalar(kind: Any) -> Shape:
    if kind in PLAIN:
        return Shape({"type": PLAIN[kind]})
    if kind in FORMATS:
        return Shape({"type": "string", "format": FORMATS[kind]}, kind.fromisoformat)
    if kind is datetime.timedelta:
        return Shape({"type": "number", "description": "In seconds."}, lambda v: kind(seconds=v))
    if kind is bytes:
        return Shape({"type": "string"}, str.encode)
    if kind.__name__ in ("Decimal", "Fraction"):
        return Shape({"anyOf": [{"type": "number"}, {"type": "string"}], "alike": True}, lambda v: kind(str(v)))
    if kind.__name__ in ("UUID", "ZoneInfo") or hasattr(kind, "__fspath__"):
        return Shape({"type": "string"}, kind)
    for base in (str, int, float):
        if issubclass(kind, base):
            return Shape({"type": PLAIN[base]}, kind)
    raise Unusable(kind)


def validated(hint: Any) -> Shape:
    adapter = sys.modules["pydantic"].TypeAdapter(hint)
    return Shape({"$root": adapter.json_schema()}, adapter.validate_python)


def choice(options: abc.Sequence[Any]) -> Shape:
    values = [results.plain(option, set()) for option in options]
    values = [value.value if isinstance(value, enum.Enum) else value for value in values]
    if not any(isinstance(option, enum.Enum) for option in options):
        return Shape({"enum": values})

    def read(value: Any) -> Any:
        if value not in values:
            raise ValueError(f"{value!r} is not one of {values}")
        return options[values.index(value)]

    return Shape({"enum": values}, read)


def union(options: list[Shape]) -> Shape:
    schema = {"anyOf": [option.schema for option in options]}
    if not any(option.read for option in options):
        return Shape(schema)

    def read(value: Any) -> Any:
        """Take the first option that has the value's JSON type and can be made from it."""
        named = PLAIN[type(value)]
        fitting = [o for o in options if o.schema.get("type", named) in (named, named.replace("integer", "number"))]
        if value is None or not fitting:
            return value
        for option in fitting[:-1]:
            try:
                return read_as(option, value)
            except (ArithmeticError, AttributeError, TypeError, ValueError):
                pass
        return read_as(fitting[-1], value)

    return Shape(schema, read)


def sequence(kind: type, items: list[Shape], fixed: bool) -> Shape:
    build = SEQUENCES.get(kind, None if kind is list or inspect.isabstract(kind) else kind)
    if kind is tuple and fixed and items:
        schema: Schema = {"type": "array", "prefixItems": [item.schema for item in items]}
        schema |= {"minItems": len(items), "maxItems": len(items)}
        return Shape(schema, lambda v: tuple(read_as(item, x) for item, x in zip(items, v, strict=True)))
    item = items[0] if items else Shape({})
    read = item.read
    return Shape({"type": "array", "items": item.schema}, (lambda v: (build or list)(map(read, v))) if read else build)


def mapping(args: list[Shape]) -> Shape:
    key, item = args if len(args) == 2 else (Shape({}), Shape({}))
    if parse := {"integer": int, "number": float}.get(key.schema.get("type", "")):
        key = key._replace(read=key.read or parse)
    schema = {"type": "object", "additionalProperties": item.schema}
    if not key.read and not item.read:
        return Shape(schema)
    return Shape(schema, lambda v: {read_as(key, k): read_as(item, x) for k, x in v.items()})


def record(kind: Any, within: tuple[Any, ...]) -> Shape:
    """A dataclass, a NamedTuple or a TypedDict."""
    hints = fields(kind)
    if hasattr(kind, "__required_keys__"):
        # A hint that is text hides these marks from the class itself.
        marks = {name: typing.get_origin(hint) for name, hint in hints.items()}
        needed = {n for n in kind.__required_keys__ if marks[n] is not typing.NotRequired}
        needed |= {name for name in hints if marks[name] is typing.Required}
    else:
        parameters = inspect.signature(kind).parameters
        hints = {name: getattr(hints.get(name), "type", hints.get(name, Any)) for name in parameters}
        needed = {name for name, p in parameters.items() if p.default is p.empty}
    shapes = {name: shape(hint, within) for name, hint in hints.items()}
    schema = {
        "type": "object",
        "properties": {name: s.schema for name, s in shapes.items()},
        "required": [name for name in shapes if name in needed],
    }
    # A required value that may be null is shown as optional.
    absent = dict.fromkeys(name for name in schema["required"] if nullable(shapes[name].schema))
    free = Shape({})
    return Shape(schema, lambda v: kind(**absent | {k: read_as(shapes.get(k, free), x) for k, x in v.items()}))


def nullable(schema: Schema) -> bool:
    schema = schema.get("$root", schema)
    return schema.get("type") == "null" or None in schema.get("enum", ()) or any(map(nullable, schema.get("anyOf", ())))
