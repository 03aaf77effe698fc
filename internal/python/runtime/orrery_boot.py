"""Where a language pack enters the runtime: `dispatch` for a request of the guest ABI, and `main` for a script."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def __getattr__(name: str) -> "Any":
    # A script has no use for all that serving imports.
    if name != "dispatch":
        raise AttributeError(name)
    from orrery._serve import dispatch

    return dispatch


def main() -> int:
    from orrery import _world

    with open("/command") as file:
        date, *sys.argv = file.read().split("\0")
    _world.furnish()
    _world.enter(["/app", "/site"])
    _world.restart(int(date) * 1000, 0)
    module = sys.modules["__main__"]
    module.__file__ = path = sys.argv[0]
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    try:
        with open(path, "rb") as source:
            code = compile(source.read(), path, "exec", dont_inherit=True)
        exec(code, vars(module))
    except SystemExit as leaving:
        if leaving.code is None or isinstance(leaving.code, int):
            return leaving.code or 0
        print(leaving.code, file=sys.stderr)
        return 1
    except BaseException as error:
        error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error, error.__traceback__)
        return 1
    return 0
