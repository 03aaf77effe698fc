"""Serves the port with OpenEnv at its best: asynchronous steps, uvloop, no compression and no log.

It prints its loopback URL, and exits when its input closes.
"""

import json
import socket
import sys
import threading
from pathlib import Path
from typing import Any

import uvicorn
from openenv.core.env_server import Environment, Observation, State, create_fastapi_app
from openenv.core.env_server.mcp_types import CallToolAction
from shipments import Episode

TASKS = [play["trace"]["task"] for play in json.loads(Path(sys.argv[1]).read_bytes())]


class Reply(Observation):
    result: Any


class Shipments(Environment):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def reset(self, seed: int = 0) -> Reply:
        self.episode = Episode(TASKS[seed])
        return Reply(result=self.episode.instruction())

    def step(self, action: CallToolAction) -> Reply:
        ep = self.episode
        result = ep.call(action.tool_name, action.arguments)
        done = ep.now == ep.weeks
        return Reply(result=result, done=done, reward=ep.referee.earned if done else 0)

    # Without these, each step would cross to a thread and back.
    async def reset_async(self, seed: int = 0) -> Reply:
        return self.reset(seed)

    async def step_async(self, action: CallToolAction) -> Reply:
        return self.step(action)

    @property
    def state(self) -> State:
        return State()


def main() -> None:
    app = create_fastapi_app(Shipments, CallToolAction, Reply, max_concurrent_envs=2000)
    config = uvicorn.Config(app, loop="uvloop", log_level="critical", ws_per_message_deflate=False)
    server = uvicorn.Server(config)

    def watch() -> None:
        sys.stdin.read()
        server.should_exit = True

    threading.Thread(target=watch, daemon=True).start()
    listener = socket.create_server(("127.0.0.1", 0))
    print(json.dumps({"url": f"http://127.0.0.1:{listener.getsockname()[1]}"}), flush=True)
    server.run([listener])


if __name__ == "__main__":
    main()
