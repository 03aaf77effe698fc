"""One server as a client sees it: how to reach it, and how it has lately answered."""

import json
import os
import time
from typing import Any

import httpx

from ._addresses import public
from ._protocol import Request, T, failure
from ._server import LocalServer
from ._types import OrreryError

# httpx's pool slows with the square of its size, and a call takes the server microseconds.
CONNECTIONS = 16

# The failures that a restart may mend, and all those for which a request is sent again.
AWAY = ("unreachable", "closing")
PASSING = (*AWAY, "capacity")

_PATIENCE = 60.0
_SHORTEST_REST, _LONGEST_REST = 1.0, 16.0
# Silences further apart than this are separate outages. It is longer than any pause between tries.
_GAP = 12.0

Response = tuple[int, bytes]
"""A status and a body."""
Answer = Response | Exception

_decode = json.JSONDecoder().raw_decode


class Remote:
    """Threads share this with no lock: a lost update costs at most one try."""

    def __init__(
        self, source: str | LocalServer, token: str | None, timeout: httpx.Timeout, patience: float | None
    ) -> None:
        # A local server lasts as long as something refers to it.
        self._source = source
        if isinstance(source, LocalServer):
            address, token = source.url, source.token
        else:
            address, token = source, token or os.environ.get("ORRERY_TOKEN")
        self.url = public(address)
        self.options: dict[str, Any] = {
            "base_url": address,
            "headers": _headers(token),
            "timeout": timeout,
            "limits": httpx.Limits(max_connections=CONNECTIONS),
            # A proxy cannot reach our loopback.
            "trust_env": httpx.URL(address).host not in ("127.0.0.1", "::1", "localhost"),
        }
        self.trouble: str | None = None
        """The code for which new episodes pass it over."""
        self._patience = patience
        self._answered = False
        self._rest, self._rested_at = _SHORTEST_REST, 0.0
        # When the present outage was first and last seen.
        self._silence: tuple[float, float] | None = None

    @property
    def patience(self) -> float:
        """The seconds to wait for it. By default, none for a mistyped address or a server that cannot come back."""
        if self._patience is not None:
            return self._patience
        return _PATIENCE if self._answered and (isinstance(self._source, str) or self._source._journaled) else 0

    def silent_for(self) -> float:
        silence = self._silence
        return silence[1] - silence[0] if silence else 0

    def claim_check(self) -> bool:
        """Report whether it is time to ask again if it is ready. Others are then told that it is not."""
        if not self.trouble or time.monotonic() < self._rested_at:
            return False
        self._rest = min(2 * self._rest, _LONGEST_REST)
        self._rested_at = time.monotonic() + self._rest
        return True

    def recover(self) -> None:
        self.trouble, self._rest = None, _SHORTEST_REST

    def read(self, request: Request[T], answer: Answer, sent: float) -> T:
        """Return what a request gave, or raise its failure. `sent` is by `time.monotonic`."""
        try:
            result = self._parse(request, answer)
        except OrreryError as error:
            self._note(error.code, sent)
            raise
        self._silence, self._answered = None, True
        return result

    def _parse(self, request: Request[T], answer: Answer) -> T:
        if isinstance(answer, Exception):
            raise OrreryError("unreachable", f"no answer from {self.url}: {answer!r}") from answer
        status, body = answer
        try:
            data = _decode(body.decode())[0]
            if 200 <= status < 300:
                return request.read(data)
            raise failure(data)
        except (ValueError, KeyError, TypeError) as error:
            code = "unreachable" if status in (502, 503, 504) else "protocol"
            said = f"status {status}, {body.decode(errors='replace')[:200]!r}"
            raise OrreryError(code, f"{self.url} did not answer as Orrery does: {said}") from error

    def _note(self, code: str, sent: float) -> None:
        now, silence = time.monotonic(), self._silence
        if code == "unreachable":
            self._silence = (silence[0] if silence and sent - silence[1] < _GAP else now, now)
        else:
            self._silence, self._answered = None, True
        if code in PASSING:
            self.trouble, self._rested_at = code, now + self._rest


def _headers(token: str | None) -> dict[str, str]:
    headers = {"Content-Type": "application/json"}
    if token := (token or "").strip():
        # httpx would quote the token in its error.
        if not (token.isascii() and token.isprintable()):
            raise ValueError("the token must be one line of ASCII")
        headers["Authorization"] = f"Bearer {token}"
    return headers
