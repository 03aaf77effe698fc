"""What a Python guest may ask of Orrery. Most need none of it."""

from __future__ import annotations

import sys

from _orrery import end, same

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

__all__ = ["Tool", "end", "same", "stand_in", "tool"]


class Tool:
    """A tool as it is given, for a class's or a module's `__tools__`. What is left out comes from the function.

    In a class the function is passed the instance first. With `checked=False` it gets any arguments, unmended.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        name: str | None = None,
        description: str | None = None,
        parameters: dict[str, Any] | None = None,
        checked: bool = True,
    ) -> None:
        self.function, self.name, self.description = function, name, description
        self.parameters, self.checked = parameters, checked


def tool(function: Any = None, /, **given: Any) -> Any:
    """Mark a function or a method as a tool, with any of `Tool`'s settings. If any is marked, no others are tools."""

    def mark(marked: Any) -> Any:
        inner = getattr(marked, "__func__", marked)
        inner.__tool__ = Tool(inner, **given)
        return marked

    return mark if function is None else mark(function)


def stand_in(*names: str) -> None:
    """Have these modules, and all below them, import as inert stand-ins unless they are present."""
    from ._stand_in import Finder

    sys.meta_path.append(Finder(names))
