"""Finds the orrery program."""

import os
import shutil
from importlib import metadata
from pathlib import Path

from ._types import OrreryError


def program() -> str:
    """Return the path of `orrery`: $ORRERY_PROGRAM, or else the wheel's own, or else the one on the PATH."""
    found = shutil.which(os.environ.get("ORRERY_PROGRAM") or _installed() or "orrery")
    if found is None:
        name = os.environ.get("ORRERY_PROGRAM") or "orrery"
        raise OrreryError("program", f"cannot find the program {name}; install the wheel, or set ORRERY_PROGRAM")
    return os.path.abspath(found)


def _installed() -> str | None:
    # A virtual environment that was never activated is not on the PATH.
    try:
        files = metadata.files("orrery-env") or []
    except metadata.PackageNotFoundError:
        return None
    paths = (Path(f.locate()) for f in files if f.name == "orrery")
    return next((str(path) for path in paths if path.is_file()), None)
