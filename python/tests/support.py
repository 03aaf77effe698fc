import json
import subprocess
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from orrery_env import LocalServer, program

CHECKOUT = Path(__file__).parents[2]
SAY = "message_user"

# By task ID.
Traces = dict[str, dict[str, Any]]


def orrery(*arguments):
    return subprocess.run([program(), *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True).stdout


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def point(relay: Any, server: LocalServer) -> Any:
    """Put the `lossy` relay in front of a server."""
    relay.upstream, relay.token = urlsplit(server.url).netloc, server.token
    return relay


def calls(trace):
    return [(step["tool"], step["arguments"]) for step in trace["steps"]]
