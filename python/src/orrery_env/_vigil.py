"""When a lone caller keeps its core while it waits."""

import time

_SECONDS = 500e-6
_LONGEST_REST = 255


class Vigil:
    """Waking from a sleep can take longer than a call, so a caller first looks for its answer again and again.

    That stops while it does not pay, as with a distant server, a slow tool, or no core to spare.
    """

    def __init__(self) -> None:
        self._rest = self._skips = 0

    def begin(self) -> float:
        """Return the `time.monotonic` until which to keep looking, or 0 to sleep at once."""
        if self._skips:
            self._skips -= 1
            return 0
        return time.monotonic() + _SECONDS

    def end(self, answered: bool) -> None:
        # One slow call among quick ones costs no rest.
        self._skips = 0 if answered else self._rest
        self._rest = 0 if answered else min(2 * self._rest + 1, _LONGEST_REST)
