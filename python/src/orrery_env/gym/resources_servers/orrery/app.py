"""The resources server that NeMo Gym starts. It relays to `orrery serve`, with the token that Gym cannot send."""

import sys
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from typing import Literal
from urllib.parse import quote
from uuid import uuid4

import aiohttp
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from nemo_gym.base_resources_server import BaseResourcesServerConfig
from nemo_gym.server_utils import SimpleServer
from nemo_gym.server_utils import request as send
from pydantic import Field, SecretStr, field_validator
from yarl import URL

# Gym runs this file in a virtual environment of its own, which lacks the package around it.
sys.path.append(str(Path(__file__).parents[4]))
from orrery_env import LocalServer

COOKIE = "orrery_session"
# The cookie of a session in which a call did not reach the server.
LOST = "lost"
# Gym's client waits half a second between tries.
TRIES = 20


class Config(BaseResourcesServerConfig):
    server: str
    token: SecretStr | None = None
    flags: list[str] = Field(default_factory=list)
    # Each worker would start a server of its own.
    num_workers: Literal[1] | None = None

    @field_validator("server")
    @classmethod
    def findable(cls, server: str) -> str:
        if not is_url(server) and not Path(server).expanduser().is_absolute():
            raise ValueError("give a URL or an absolute path, since Gym starts each server in its own folder")
        return server


def is_url(server: str) -> bool:
    return server.startswith(("http://", "https://"))


def unreachable(message: str) -> Response:
    return JSONResponse({"failure": {"code": "unreachable", "message": message}}, 502)


class Relay:
    def __init__(self, url: str, token: str | None) -> None:
        self.url = str(URL(url)).rstrip("/")
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    async def ask(self, method: str, route: str, cookie: str | None = None, body: bytes = b"") -> Response:
        # Under this prefix the server has only Gym's routes, so the token opens no other.
        address = URL(f"{self.url}/ng-rollout/relay/{quote(route, safe='')}", encoded=True)
        headers = dict(self.headers)
        # The server knows a retry by its cookie, but only from a session's second call on.
        if not cookie or cookie.endswith(".0"):
            headers["Idempotency-Key"] = uuid4().hex
        answer = await send(
            method,
            address,
            data=body,
            headers=headers,
            cookies={COOKIE: cookie} if cookie else {},
            allow_redirects=False,
            _internal=True,
            _max_connection_retries=TRIES,
        )
        response = Response(await answer.read(), answer.status, media_type=answer.content_type)
        if COOKIE in answer.cookies:
            response.set_cookie(COOKIE, answer.cookies[COOKIE].value)
        return response

    async def check(self) -> None:
        """Fail at the start, and not in each rollout, if the address or the token is wrong."""
        answer = await self.ask("GET", "reverify_mode")
        if answer.status_code != 200:
            raise RuntimeError(f"{self.url} answered {answer.status_code}: {bytes(answer.body[:500])!r}")

    async def relay(self, request: Request, path: str) -> Response:
        route, cookie = path.rpartition("/")[2], request.cookies.get(COOKIE)
        if cookie == LOST and route != "close_session":
            return unreachable("an earlier call of this session did not reach the Orrery server")
        try:
            response = await self.ask("POST", route, None if cookie == LOST else cookie, await request.body())
        except (aiohttp.ClientError, TimeoutError) as error:
            response = unreachable(f"the Orrery server did not answer: {type(error).__name__}")
        # The server renews the cookie in every answer, so this is not one. Gym's agent shows it to the
        # model and plays on, and the episode must then not reach a reward.
        if cookie and "set-cookie" not in response.headers:
            response.set_cookie(COOKIE, LOST)
        return response


class Launcher(SimpleServer):
    ray_enabled = False
    config: Config

    def setup_webserver(self) -> FastAPI:
        config, stack = self.config, ExitStack()
        if is_url(config.server):
            relay = Relay(config.server, config.token and config.token.get_secret_value())
        else:
            local = stack.enter_context(LocalServer(config.server, flags=config.flags))
            relay = Relay(local.url, local.token)

        @asynccontextmanager
        async def lifespan(_: FastAPI) -> AsyncIterator[None]:
            with stack:
                await relay.check()
                yield

        app = FastAPI(lifespan=lifespan)
        app.post("/{path:path}")(relay.relay)

        @app.get("/reverify_mode")
        async def reverify_mode() -> Response:
            return await relay.ask("GET", "reverify_mode")

        return app


if __name__ == "__main__":
    Launcher.run_webserver()
