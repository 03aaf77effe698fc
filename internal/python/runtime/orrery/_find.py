"""Finds the guest in a module, and its tools."""

from __future__ import annotations

import enum
import inspect
import sys
from collections.abc import Iterator
from types import CodeType, ModuleType
from typing import Any

from . import Tool
from ._errors import OWN, Refusal

# A module's own ways to be run are not tools.
RUNNERS = ("main", "demo", "run_demo")


def own(thing: Any) -> bool:
    module = sys.modules.get(getattr(thing, "__module__", None) or "")
    return (getattr(module, "__file__", None) or "").startswith(OWN)


def is_function(thing: Any) -> bool:
    return callable(thing) and not isinstance(thing, type) and inspect.isfunction(inspect.unwrap(thing))


def codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes(constant)


def functions_in(thing: Any) -> Iterator[Any]:
    """Yield a function, or all that a class and its own bases define."""
    kinds = [kind for kind in thing.__mro__ if own(kind)] if isinstance(thing, type) else []
    for member in [value for kind in kinds for value in vars(kind).values()] or [thing]:
        member = getattr(member, "__func__", None) or getattr(member, "fget", member)
        if is_function(member):
            yield inspect.unwrap(member)


def uses(thing: Any, module: ModuleType) -> set[int]:
    """Return the ids of the functions and classes that it names, or names an instance of."""
    names: set[str] = set()
    found = {id(kind) for kind in getattr(thing, "__mro__", ())}
    for function in functions_in(thing):
        names.update(name for code in codes(function.__code__) for name in code.co_names)
        names.update(word for hint in function.__annotations__.values() for word in words(hint))
    names.update(word for hint in getattr(thing, "__annotations__", {}).values() for word in words(hint))
    for value in (vars(module)[name] for name in names if name in vars(module)):
        held = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        found.update([id(value), id(type(value)), *(id(type(item)) for item in held)])
    return found - {id(thing)}


def words(hint: Any) -> list[str]:
    return "".join(c if c.isalnum() or c == "_" else " " for c in str(hint)).split()


def marked(named: dict[str, Any]) -> list[tuple[Tool, bool]]:
    """Return the tools among some members, and whether each takes the instance: the marked ones, or else all."""
    found: dict[bool, list[tuple[Tool, bool]]] = {True: [], False: []}
    for name, member in named.items():
        function = member.__func__ if isinstance(member, staticmethod) else member
        mark = getattr(function, "__tool__", None)
        if mark or not name.startswith("_"):
            given: dict[str, Any] = vars(mark or Tool(function)) | {"function": function}
            given["name"] = given["name"] or name
            found[bool(mark)].append((Tool(**given), function is member))
    return found[True] or found[False]


def tools_of(guest: Any) -> list[tuple[Tool, bool]]:
    is_class = isinstance(guest, type)
    if hasattr(guest, "__tools__"):
        return [(tool if isinstance(tool, Tool) else Tool(tool), is_class) for tool in guest.__tools__]
    if is_class:
        members = {name: member for kind in guest.__mro__[::-1] if own(kind) for name, member in vars(kind).items()}
        members.pop("model_post_init", None)
        return marked({name: member for name, member in members.items() if is_function(member)})
    exported = getattr(guest, "__all__", None)
    functions = {
        name: f
        for name, f in vars(guest).items()
        if is_function(f)
        and own(f)
        and (name in exported if exported else defined_in(f, guest) and name not in RUNNERS)
    }
    wrappers = {getattr(f, "__code__", None) for thing in vars(guest).values() for f in members_of(thing)}
    return [(tool, False) for tool, _ in marked({n: f for n, f in functions.items() if not decorates(f, wrappers)})]


def members_of(thing: Any) -> list[Any]:
    return list(vars(thing).values()) if isinstance(thing, type) and own(thing) else [thing]


def defined_in(thing: Any, module: ModuleType) -> bool:
    return bool((thing.__module__ + ".").startswith(module.__name__ + "."))


def decorates(function: Any, wrappers: set[Any]) -> bool:
    return any(code in wrappers for code in list(codes(inspect.unwrap(function).__code__))[1:])


def guest_in(module: ModuleType) -> Any:
    """Return the class that nothing else in the module uses, or else the module itself."""
    exported = getattr(module, "__all__", None)
    classes = [
        kind
        for name, kind in vars(module).items()
        if isinstance(kind, type) and own(kind) and (name in exported if exported else not name.startswith("_"))
        if not issubclass(kind, BaseException | enum.Enum) and not inspect.isabstract(kind) and tools_of(kind)
    ]
    classes = list(dict.fromkeys(classes))
    if hasattr(module, "__tools__") or not classes:
        return module
    for guest in (*classes, module):
        if any(hasattr(tool.function, "__tool__") for tool, _ in tools_of(guest)):
            return guest
    used = {kind: uses(kind, module) for kind in classes}
    helpers = set().union(*used.values())
    functions = [tool.function for tool, _ in tools_of(module) if id(tool.function) not in helpers]
    # Two classes that name each other are both left in.
    tops = [k for k in classes if not any(id(k) in used[other] and id(other) not in used[k] for other in classes)]
    sizes: dict[Any, int] = {kind: len(tools_of(kind)) for kind in tops or classes}
    if len(functions) > 1:
        # Functions over an instance that the module holds are the tools, and its class is theirs.
        held = {type(value) for value in vars(module).values()}
        sizes = {kind: size for kind, size in sizes.items() if kind not in held} | {module: len(functions)}
    ranked = sorted(sizes, key=lambda guest: -sizes[guest])
    if len(ranked) > 1 and sizes[ranked[0]] < 2 * sizes[ranked[1]]:
        first = next(guest for guest in ranked if guest is not module)
        names = " or ".join("the module's functions" if g is module else g.__name__ for g in ranked)
        hint = f"name a class, as in --entry :{first.__name__}, or list the tools in __all__"
        raise Refusal(first, f"the guest could be {names}", hint)
    return ranked[0]
