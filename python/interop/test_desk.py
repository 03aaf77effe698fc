"""Each client earns reward 1 on a listed task of the support desk, by talking to its scripted user."""

import asyncio
from collections.abc import Callable
from typing import Any

from mcp import Client, StdioServerParameters, stdio_client
from openenv import GenericEnvClient
from openenv.core import ListToolsAction, MCPToolClient

from conftest import Solution

Recorded = Callable[[], list[tuple[float, str]]]

# What the task's user says first.
COMPLAINT = "came days after you promised it"


def test_openenvs_generic_client(desk_url: str, support: Solution, recorded: Recorded) -> None:
    with GenericEnvClient(base_url=desk_url).sync() as env:
        assert env.reset(task=support.task).metadata["task"] == support.task
        steps = [env.step({"type": "call_tool", "tool_name": t, "arguments": a}) for t, a in support.calls]
    assert COMPLAINT in str(steps[0].observation)
    assert [(s.reward, s.done) for s in steps] == [(0, False)] * (len(steps) - 1) + [(1, True)]
    assert recorded() == [(1, support.digest)]


def test_openenvs_mcp_client(desk_url: str, support: Solution, recorded: Recorded) -> None:
    async def play() -> Any:
        async with MCPToolClient(base_url=f"{desk_url}/envs/desk") as env:
            assert "message_user" in {tool.name for tool in await env.list_tools()}
            await env.reset(task=support.task, split="train")
            results = [await env.call_tool(tool, **arguments) for tool, arguments in support.calls]
            assert COMPLAINT in results[0]
            return await env.step(ListToolsAction())

    last = asyncio.run(play())
    assert (last.reward, last.done) == (1, True)
    assert recorded() == [(1, support.digest)]


def earn(server: Any, support: Solution) -> float:
    async def session() -> list[Any]:
        async with Client(server) as client:
            assert "message_user" in {tool.name for tool in (await client.list_tools()).tools}
            return [await client.call_tool(tool, arguments) for tool, arguments in support.calls]

    first, *_, last = asyncio.run(session())
    assert COMPLAINT in first.content[0].text
    assert "reason" not in last.meta["orrery/outcome"]
    return last.meta["orrery/outcome"]["reward"]


def test_mcp_over_http(desk_url: str, support: Solution, recorded: Recorded) -> None:
    assert earn(f"{desk_url}/envs/desk/mcp?task={support.task}", support) == 1
    assert recorded() == [(1, support.digest)]


def test_mcp_over_stdio(orrery: str, support: Solution, traces: Any, recorded: Recorded) -> None:
    arguments = ["mcp", str(support.path), "--task", support.task, "--traces", str(traces)]
    assert earn(stdio_client(StdioServerParameters(command=orrery, args=arguments)), support) == 1
    assert recorded() == [(1, support.digest)]
