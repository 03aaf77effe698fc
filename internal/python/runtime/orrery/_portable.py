"""Maps names and JSON Schemas to those that every provider and trainer takes."""

from __future__ import annotations

import json
import keyword
import re
import unicodedata
from collections.abc import Collection
from typing import Any

from ._hints import PLAIN, Schema

RESERVED_TOOLS = {
    *("reset", "step", "state", "close", "get_reward", "verify", "seed_session", "close_session"),
    *("aggregate_metrics", "mcp", "message_user", *keyword.kwlist),
}
RESERVED_PARAMETERS = {"name", "self"}
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")

TYPES = {kind.__name__: name for kind, name in PLAIN.items()} | {name: name for name in PLAIN.values()}
TYPES |= {"tuple": "array", "set": "array", "double": "number", "long": "integer"}
FORMATS = {"date": "2025-01-31", "date-time": "2025-01-31T14:30:00", "time": "14:30:00"}
# These are said in words, and left for the guest to enforce.
SAID = {
    "exclusiveMinimum": "above {}",
    "exclusiveMaximum": "below {}",
    "minLength": "at least {} characters",
    "maxLength": "at most {} characters",
    "pattern": "matching {}",
    "minItems": "at least {} items",
    "maxItems": "at most {} items",
}


def name(own: str, reserved: Collection[str], suffix: str, taken: Collection[str]) -> str:
    """Return a name as it is, if it may be, and otherwise the nearest that is not taken."""
    if NAME.fullmatch(own) and own not in reserved:
        return own
    letters = unicodedata.normalize("NFKD", own).encode("ascii", "ignore").decode()
    stem = re.sub(r"\W+", "_", letters).lstrip("_")[:56]
    stem = stem if stem[:1].isalpha() else "x" + stem
    stem += suffix if stem in reserved else ""
    return next(n for n in (stem, *(f"{stem}_{i}" for i in range(2, len(taken) + 3))) if n not in taken)


def say(shown: Schema, words: str) -> Schema:
    return shown | {"description": f"{shown.get('description', '')} {words}".strip()}


def flatten(schema: Any, root: Schema, within: tuple[str, ...]) -> tuple[Schema, Schema, tuple[str, ...]]:
    """Replace a reference, or a list of one part, by what it stands for."""
    if not isinstance(schema, dict):
        return {}, root, within
    rest = {key: value for key, value in schema.items() if key not in ("$root", "$ref", "allOf")}
    if "$root" in schema:  # a whole document, with definitions of its own
        return flatten(schema["$root"] | rest, schema["$root"], ())
    if (target := schema.get("$ref")) is not None:
        found: Any = root
        for step in target.split("/")[1:]:
            found = found.get(step, {})
        return flatten(({"type": "object"} if target in within else found) | rest, root, (*within, target))
    for part in schema.get("allOf", ()):
        part = flatten(part, root, within)[0]
        joined = {"properties": part.get("properties", {}) | rest.get("properties", {})} if "properties" in rest else {}
        rest = part | rest | joined
    return rest, root, within


def schemas(schema: Any, root: Schema, within: tuple[str, ...] = ()) -> tuple[Schema, Schema]:
    """Return the schema that is shown, and the one that the host enforces, which takes all that the given one does."""
    schema, root, within = flatten(schema, root, within)
    kind = schema.get("type")
    options = [schema | {"type": k} for k in kind] if isinstance(kind, list) else []
    if options := options or schema.get("anyOf") or schema.get("oneOf"):
        shown, enforced = either([schemas(option, root, within) for option in options], "alike" in schema)
    else:
        shown, enforced = single(schema, root, within)
    for key in ("minimum", "maximum"):
        if isinstance(schema.get(key), int | float) and shown["type"] in ("integer", "number"):
            shown[key] = enforced[key] = schema[key]
    notes = [shown.pop("description", "")]
    if schema.get("description") and not notes[0].startswith(schema["description"]):
        notes.insert(0, schema["description"])
    bounds = [words.format(schema[key]) for key, words in SAID.items() if key in schema]
    bounds += [f"written as {FORMATS[schema['format']]}"] if schema.get("format") in FORMATS else []
    if bounds and not isinstance(kind, list):
        notes.append(f"({', '.join(bounds)})")
    if any(notes):
        shown["description"] = " ".join(filter(None, notes))
    if schema.get("default") is not None:
        shown["default"] = schema["default"]
    return shown, enforced


def inner(schema: Any, root: Schema, within: tuple[str, ...]) -> tuple[Schema, Schema]:
    """Return `schemas` of a member or an item, which may not be shown with the type null."""
    shown, enforced = schemas(schema, root, within)
    return say(shown | {"type": "string"}, "Its type is null.") if shown["type"] == "null" else shown, enforced


def either(options: list[tuple[Schema, Schema]], alike: bool = False) -> tuple[Schema, Schema]:
    real = [option for option in options if option[0]["type"] != "null"]
    if not real:
        return options[0]
    null = {"nullable": True} if len(real) < len(options) or any(e.get("nullable") for _, e in real) else {}
    kinds = list(dict.fromkeys(shown["type"] for shown, _ in real))
    first, *others = [shown for shown, _ in real]
    if all(other == first for other in others):
        return first, real[0][1] | null
    if len(kinds) == 1 and all("enum" in shown for shown, _ in real):
        merged = {"type": kinds[0], "enum": [value for shown, _ in real for value in shown["enum"]]}
        return merged, merged | null
    if set(kinds) == {"integer", "number"}:
        return {"type": "number"}, {"type": "number"} | null
    words = "It may instead be " + " or ".join(json.dumps(other, ensure_ascii=False) for other in others) + "."
    enforced = {"type": kinds[0]} if len(kinds) == 1 else {}
    if len(kinds) == 1 and kinds[0] != "array":
        first, words = enforced, words.replace("instead be ", f"be {json.dumps(first, ensure_ascii=False)} or ", 1)
    return first if alike else say(first, words), enforced | null


def single(schema: Schema, root: Schema, within: tuple[str, ...]) -> tuple[Schema, Schema]:
    kind = TYPES.get(str(schema.get("type")).lower())
    values = [schema["const"]] if "const" in schema else schema.get("enum")
    if values and kind != "array":
        groups: dict[str, list[Any]] = {}
        for value in values:
            groups.setdefault(PLAIN.get(type(value), "array"), []).append(value)
        return either([({"type": k, "enum": v}, {"type": k, "enum": v}) for k, v in groups.items()])
    if kind == "array" or (kind is None and "items" in schema):
        parts = schema.get("prefixItems") or schema.get("items")
        item = {"anyOf": parts} if isinstance(parts, list) else parts
        shown, enforced = inner((item or {}) | ({"enum": values} if values else {}), root, within)
        return {"type": "array", "items": shown}, {"type": "array", "items": enforced}
    if kind == "object" or (kind is None and "properties" in schema):
        return record(schema, root, within)
    if kind is None:
        return {"type": "string", "description": "Any JSON value: a number need not be quoted."}, {}
    return {"type": kind}, {"nullable": True} if kind == "null" else {"type": kind}


def record(schema: Schema, root: Schema, within: tuple[str, ...]) -> tuple[Schema, Schema]:
    shown: Schema = {"type": "object"}
    enforced: Schema = {"type": "object"}
    members = {key: inner(member, root, within) for key, member in (schema.get("properties") or {}).items()}
    others = schema.get("additionalProperties", not members)
    if members:
        required = [key for key in schema.get("required", ()) if key in members and not members[key][1].get("nullable")]
        named = {key: member[0] for key, member in members.items() if NAME.fullmatch(key)}
        shown |= {"properties": named, "required": [key for key in required if key in named]}
        enforced |= {"properties": {key: member[1] for key, member in members.items()}, "required": required}
        if unnamed := {key: member[0] for key, member in members.items() if key not in named}:
            shown = say(shown, f"It also has {json.dumps(unnamed, ensure_ascii=False)}.")
    if isinstance(others, dict) and others:
        shown["additionalProperties"], enforced["additionalProperties"] = inner(others, root, within)
    elif others is not False:
        enforced["additionalProperties"] = True
    else:
        enforced.setdefault("properties", {})
    return shown, enforced


def parameters(schema: Schema) -> tuple[Schema, Schema, dict[str, str]]:
    """Return `schemas` of a tool's parameters, and the author's name for each that is shown under another."""
    schema, root, within = flatten(schema, schema, ())
    own = schema.get("properties") or {}
    names: dict[str, str] = {}
    for key in own:
        names[key] = name(key, RESERVED_PARAMETERS, "_", [*own, *names.values()])
    schema = schema | {
        "properties": {names[key]: member for key, member in own.items()},
        "required": [names.get(key) for key in schema.get("required") or ()],
        "additionalProperties": schema.get("additionalProperties", False),
    }
    shown, enforced = record(schema, root, within)
    return (
        {"type": "object", "properties": {}} | shown,
        enforced,
        {new: old for old, new in names.items() if new != old},
    )
