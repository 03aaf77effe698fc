"""A Chat Completions server on loopback, whose replies come from a function."""

import contextlib
import http.server
import json
import threading
from collections.abc import Callable, Iterator
from typing import Any

Json = dict[str, Any]


@contextlib.contextmanager
def model(reply: Callable[[Json], Json | None]) -> Iterator[str]:
    """Give its base URL. `reply` gets the request with its "authorization", and gives a message, or None to refuse."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            message = reply({**request, "authorization": self.headers["Authorization"]})
            choice = {"index": 0, "message": {"role": "assistant", **(message or {})}, "finish_reason": "stop"}
            self.send_response(200 if message else 401)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [choice]} if message else {}).encode())

        def log_message(self, *_: object) -> None:
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


def calling(tool: str, arguments: Json) -> Json:
    function = {"name": tool, "arguments": json.dumps(arguments)}
    return {"content": None, "tool_calls": [{"id": "call", "type": "function", "function": function}]}
