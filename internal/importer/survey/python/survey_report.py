"""Prints a survey's findings as JSON, or why its domain is left."""

import json
import os
import sys
import traceback
from collections.abc import Callable
from typing import Any

# pydantic lists every bad record of a database.
MOST_SAID = 300


class NotCarried(Exception):
    """Says why a domain cannot be carried."""


def place(error: Exception) -> str:
    """Names the last line outside the libraries that led to an error. A syntax error names its own."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename.startswith("/app/")]
    if isinstance(error, SyntaxError) or not frames:
        return ""
    return f", from {os.path.relpath(frames[-1].filename, '/app')}:{frames[-1].lineno}"


def why_left(error: Exception) -> str:
    if isinstance(error, NotCarried):
        return str(error)
    if isinstance(error, ModuleNotFoundError):
        return f"it needs the module {error.name}, which the sandbox lacks"
    if isinstance(error, FileNotFoundError) and error.filename:
        return f"its file {os.path.relpath(error.filename)} is missing"
    said = str(error)
    said = said if len(said) <= MOST_SAID else said[:MOST_SAID] + "…"
    return f"it does not load: {type(error).__name__}: {said}{place(error)}"


def report(survey: Callable[..., dict[str, Any]]) -> None:
    """Calls a survey with the script's arguments."""
    out, sys.stdout = sys.stdout, sys.stderr  # the suite's code may print
    try:
        text = json.dumps(survey(*sys.argv[1:]))
    except Exception as error:
        text = json.dumps({"left": why_left(error)})
    out.write(text)
