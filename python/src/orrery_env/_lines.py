"""The protocol of /v1/stream with no I/O in it: one connection that carries many requests at once, a line for each."""

import base64
import select
import ssl
import time
import urllib.request

import httpx

from ._remote import Remote, Response

PROTOCOL = "orrery-lines"
# A longer request goes by HTTP. The server takes a line of 32 KiB, with its tag.
LONGEST = 32_000
# How much to read at once.
CHUNK = 1 << 16
# Lines go out once this many have gathered, so that the server works while other callers write theirs.
GATHERED = 32

_LONGEST_HEAD = 1 << 16
_ASK_AGAIN_SECONDS = 10.0


class Route:
    """How to open a stream to one server, as its httpx client would connect, and whether that is worth trying."""

    def __init__(self, server: Remote, http: httpx.Client | httpx.AsyncClient) -> None:
        self._http, url, trusting = http, http.base_url, server.options["trust_env"]
        self.address = url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)
        self.timeout = http.timeout
        self.tls: ssl.SSLContext | None = None
        if url.scheme == "https":
            self.tls = httpx.create_ssl_context(trust_env=trusting)
        # A stream waits with poll, which Windows lacks.
        self._resumes = float("inf") if (trusting and _is_proxied(url)) or not hasattr(select, "poll") else 0.0

    def is_open(self) -> bool:
        return time.monotonic() >= self._resumes

    def refused(self) -> None:
        """Keep to HTTP for a while. An older server may be upgraded, and a proxy's error may pass."""
        self._resumes = time.monotonic() + _ASK_AGAIN_SECONDS

    def greeting(self) -> bytes:
        request = self._http.build_request("GET", "/v1/stream", headers={"Connection": "Upgrade", "Upgrade": PROTOCOL})
        if (url := request.url).userinfo:
            secret = base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
            request.headers["Authorization"] = f"Basic {secret}"
        headers = b"".join(b"%b: %b\r\n" % header for header in request.headers.raw)
        return b"GET %b HTTP/1.1\r\n%b\r\n" % (url.raw_path, headers)

    def accepts(self, head: bytes) -> bool:
        """Read the answer to the greeting."""
        status, *lines = head.split(b"\r\n")
        headers = [(name, value.strip()) for name, _, value in (line.partition(b":") for line in lines)]
        answer = httpx.Response(101, headers=headers, request=self._http.build_request("GET", "/v1/stream"))
        # A load balancer may keep a client with its server by a cookie.
        self._http.cookies.extract_cookies(answer)
        return status.split()[1:2] == [b"101"] and answer.headers.get("Upgrade", "").lower() == PROTOCOL


def _is_proxied(url: httpx.URL) -> bool:
    proxies = urllib.request.getproxies()
    return bool(proxies.get(url.scheme) or proxies.get("all")) and not urllib.request.proxy_bypass(url.netloc.decode())


class Reader:
    """Makes replies of what a connection delivers. It raises ValueError at anything else."""

    def __init__(self, route: Route) -> None:
        self._route = route
        self._begun = bytearray()
        self.accepted = False
        self.answered = False

    def greeted(self, data: bytes) -> bool:
        """Take part of the answer to the greeting, and report whether requests may now be sent."""
        self._begun += data
        head, whole, rest = bytes(self._begun).partition(b"\r\n\r\n")
        if not whole and len(head) < _LONGEST_HEAD:
            return False
        if not whole or rest or not self._route.accepts(head):
            raise ValueError("the upgrade was refused")
        self._begun.clear()
        self.accepted = True
        return True

    def replies(self, data: bytes) -> list[tuple[int, Response]]:
        lines = data.split(b"\n")
        rest = lines.pop()
        if lines and self._begun:
            lines[0] = bytes(self._begun) + lines[0]
            self._begun.clear()
        self._begun += rest
        replies = []
        for line in lines:
            tag, status, body = line.split(b" ", 2)
            replies.append((int(tag), (int(status), body)))
            self.answered = True
        return replies

    def ended(self) -> None:
        """Note that the other side closed or broke the connection. A proxy may agree to a stream, and carry nothing."""
        if not self.answered:
            self._route.refused()
