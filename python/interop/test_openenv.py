import asyncio
import json
import subprocess

import httpx
import jsonschema
import pytest
from openenv import GenericEnvClient
from openenv.core import CallToolAction, ListToolsAction, MCPToolClient


def test_the_generic_client_is_paid_once(url, solution, recorded):
    schemas = httpx.get(f"{url}/schema").json()
    with GenericEnvClient(base_url=url).sync() as env:
        first = env.reset(bundle=solution.name, seed=solution.seed, episode_id="ours")
        steps = [env.step({"type": "call_tool", "tool_name": t, "arguments": a}) for t, a in solution.calls]
        steps.append(env.step({"type": "call_tool", "tool_name": "late", "arguments": {}}))
        state = env.state()

    assert list(first.observation) == ["instruction"]
    assert [s.reward for s in steps] == [0] * (len(steps) - 2) + [1, 0]
    assert [s.done for s in steps] == [False] * (len(steps) - 2) + [True, True]
    assert steps[-2].metadata["trace"] == first.metadata["trace"]
    assert (state["episode_id"], state["step_count"]) == ("ours", len(steps))
    assert recorded() == [(1, solution.digest)]
    for result in [first, *steps]:
        jsonschema.validate(result.observation, schemas["observation"])
    jsonschema.validate(state, schemas["state"])


def test_the_mcp_client_reaches_one_episode_by_both_channels(url, solution, recorded):
    async def play():
        async with MCPToolClient(base_url=f"{url}/envs/{solution.name}") as env:
            names = {tool.name for tool in await env.list_tools()}
            assert names >= {tool for tool, _ in solution.calls}
            first = await env.reset(seed=solution.seed)
            assert first.observation.instruction
            for i, (tool, arguments) in enumerate(solution.calls):
                if (len(solution.calls) - i) % 2:
                    await env.call_tool(tool, **arguments)
                else:
                    step = await env.step(CallToolAction(tool_name=tool, arguments=arguments))
                    assert step.observation.error is None
            # A refusal is a result, and does not raise.
            assert await env.call_tool("late") == "Error: the episode is over"
            return await env.step(ListToolsAction())

    last = asyncio.run(play())
    assert (last.reward, last.done) == (1, True)
    assert recorded() == [(1, solution.digest)]


def test_a_failure_raises_and_gives_no_reward(url):
    with GenericEnvClient(base_url=url).sync() as env, pytest.raises(RuntimeError, match="no bundle"):
        env.reset(bundle="absent")


@pytest.mark.parametrize("prefix", ["", "/envs/{name}"])
def test_openenv_validate(url, solution, prefix):
    command = ["openenv", "validate", "--json", "--url", url + prefix.format(name=solution.name)]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=120).stdout)
    assert report["passed"]
    assert report["summary"]["failed_criteria"] == []
