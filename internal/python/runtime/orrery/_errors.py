"""Words exceptions: as a traceback for the trace, and as a diagnostic for whoever builds the guest."""

from __future__ import annotations

import glob
import inspect
import linecache
import sys
from typing import Any

# The guest's author wrote what is in these folders.
OWN = ("/app/", "/checker/")
NATIVE = {"lxml", "matplotlib", "numpy", "pandas", "PIL", "psycopg2", "pyarrow", "scipy", "sklearn", "torch"}
MOST_FRAMES = 20


class Refusal(Exception):
    """Why the guest cannot be built, at the definition of a function or a class."""

    def __init__(self, subject: Any, message: str, hint: str) -> None:
        super().__init__(message)
        self.hint = hint
        code = getattr(inspect.unwrap(subject), "__code__", None) or getattr(subject, "__code__", None)
        module = subject if inspect.ismodule(subject) else sys.modules.get(getattr(subject, "__module__", ""))
        self.file = code.co_filename if code else getattr(module, "__file__", "")
        self.line = code.co_firstlineno if code else getattr(subject, "__firstlineno__", 1)


def summary(error: BaseException) -> str:
    try:
        text = str(error)
    except Exception:
        text = ""
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def frames(error: BaseException) -> list[tuple[str, int, str]]:
    found, at = [], error.__traceback__
    while at:
        code = at.tb_frame.f_code
        if not code.co_filename.startswith(("/orrery/", "<frozen importlib")):
            found.append((code.co_filename, at.tb_lineno, code.co_name))
        at = at.tb_next
    return found


def source(file: str, line: int) -> str:
    try:
        return linecache.getline(file, line).rstrip() if file.startswith(OWN) else ""
    except (SyntaxError, ValueError):
        return ""


def traceback(error: BaseException, causes: int = 3) -> str:
    """Spell it as Python does. Python's own way would cost more than most calls."""
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    lines = [traceback(cause, causes - 1), "", "That led to this exception:", ""] if cause and causes else []
    lines.append("Traceback (most recent call last):")
    stack = frames(error)
    if len(stack) > MOST_FRAMES:
        lines.append(f"  [{len(stack) - MOST_FRAMES} earlier frames]")
    for file, line, name in stack[-MOST_FRAMES:]:
        lines.append(f'  File "{file}", line {line}, in {name}')
        if text := source(file, line).strip():
            lines.append("    " + text)
    return "\n".join([*lines, summary(error)])


def advice(module: str) -> str:
    """Say what to do about a module that is not there."""
    top, last = module.partition(".")[0], module.rpartition(".")[2]
    if top in ("pydantic", "pydantic_core"):
        return "pydantic 2 is in the pack python-full: give --pack python-full"
    binaries = (f"/{folder}/**/{last}.*{end}" for folder in ("app", "site") for end in ("so", "pyd"))
    if top in NATIVE or any(glob.glob(pattern, recursive=True) for pattern in binaries):
        return f"{module} is a native extension, which cannot run in the sandbox; use pure Python in its place"
    if top in sys.stdlib_module_names:
        return "this part of the standard library needs an operating system, and is not in the sandbox; do without it"
    return f"add a pure-Python package with --require {top}; if the module is your own, build the folder that holds it"


def diagnose(error: BaseException, entry: str) -> dict[str, Any]:
    own = [frame for frame in frames(error) if frame[0].startswith(OWN)]
    file, line = own[-1][:2] if own else (entry, 1)
    column, message, hint = 1, summary(error), "the module must import without error, with no network or processes"
    if isinstance(error, Refusal):
        file, line, message, hint = error.file, error.line, str(error), error.hint
    elif isinstance(error, SyntaxError):
        file, line, column = error.filename or file, error.lineno or 1, max(error.offset or 1, 1)
        message, hint = f"{type(error).__name__}: {error.msg}", "write Python 3.13, saved as UTF-8"
    elif isinstance(error, ModuleNotFoundError):
        hint = advice(error.name or "")
    elif isinstance(error, ImportError) and "relative import" in str(error):
        hint = "build the package's folder, and not one file of it"
    elif isinstance(error, FileNotFoundError):
        hint = "to give a guest data files, build the folder that holds them"
    text = source(file, line)
    return {"file": file, "line": line, "column": column, "source": text[:500], "message": message[:2000], "hint": hint}
