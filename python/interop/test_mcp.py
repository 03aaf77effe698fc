import asyncio

import httpx
import pytest
from mcp import Client, StdioServerParameters, stdio_client

# "auto" asks for the sessionless protocol first, and "legacy" goes straight to the handshake.
modes = pytest.mark.parametrize("mode", ["auto", "legacy"])


def play(server, mode, solution, reads_task=True):
    """Returns the outcome, which only the last result holds."""

    async def session():
        async with Client(server, mode=mode) as client:
            task = await client.get_prompt("task")
            assert client.instructions == task.messages[0].content.text != ""
            names = {tool.name for tool in (await client.list_tools()).tools}
            assert names >= {tool for tool, _ in solution.calls}
            assert ("orrery_read_task" in names) == reads_task
            if reads_task:
                assert (await client.call_tool("orrery_read_task")).content[0].text == client.instructions
            return [await client.call_tool(tool, arguments) for tool, arguments in solution.calls]

    *early, last = asyncio.run(session())
    assert not any(result.is_error or "orrery/outcome" in (result.meta or {}) for result in early)
    return last.meta["orrery/outcome"]


@modes
def test_http(url, solution, recorded, mode):
    assert play(f"{url}/envs/{solution.name}/mcp?seed={solution.seed}", mode, solution)["reward"] == 1
    assert recorded() == [(1, solution.digest)]


@modes
def test_http_on_a_trainers_episode(url, solution, mode):
    episode = httpx.post(f"{url}/v1/episodes", json={"bundle": solution.name, "seed": solution.seed}).json()["episode"]
    outcome = play(f"{url}/mcp?episode={episode}", mode, solution, reads_task=False)
    assert outcome["reward"] == 1
    assert httpx.post(f"{url}/v1/episodes/{episode}/outcome").json() == outcome


@modes
def test_stdio(orrery, solution, traces, recorded, mode):
    arguments = ["mcp", str(solution.path), "--seed", str(solution.seed), "--traces", str(traces)]
    assert play(stdio_client(StdioServerParameters(command=orrery, args=arguments)), mode, solution)["reward"] == 1
    assert recorded() == [(1, solution.digest)]
