"""Makes the sandbox look like an ordinary machine: its folders, clock and chance, and the modules that need mending."""

from __future__ import annotations

import builtins
import os
import sys

import _orrery

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The modules that `_mends` has a function for, named as they are with underscores for dots.
MENDED = {"asyncio", "concurrent.futures.thread", "random"}

seeded_by_guest = False


class Mender:
    """Mends a module once it has been imported."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in MENDED:
            return None
        spec: Any = next(filter(None, (f.find_spec(name, path) for f in sys.meta_path if f is not self)), None)
        if spec is None or not spec.origin.startswith("/lib/"):
            return spec
        execute = spec.loader.exec_module

        def exec_module(module: Any) -> None:
            from . import _mends

            execute(module)
            getattr(_mends, "mend_" + name.replace(".", "_"))(module)

        spec.loader.exec_module = exec_module
        return spec


def furnish() -> None:
    sys.meta_path.insert(0, Mender())
    vars(builtins).update(exit=sys.exit, quit=sys.exit)
    os.environ.update(HOME="/tmp", USER="guest", TMPDIR="/tmp")


def enter(folders: list[str]) -> None:
    """Put the guest's folders ahead of the library, as Python does a script's, and its packages after."""
    present = [folder for folder in folders if os.path.isdir(folder)]
    sys.path[:0] = [folder for folder in present if folder != "/site"]
    if "/site" in present:
        sys.path.insert(len(present), "/site")
    os.chdir("/app" if "/app" in present else "/tmp")


def restart(nanoseconds: int, seed: int) -> None:
    """Set the clock and all that is random. A guest that seeded `random` as it was imported keeps its own stream."""
    _orrery.set_clock(nanoseconds)
    _orrery.seed(seed)
    if "random" in sys.modules and not seeded_by_guest:
        sys.modules["random"]._inst.seed(seed)
