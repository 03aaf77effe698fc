"""Listed tasks and conversations, through both clients."""

import asyncio
from pathlib import Path

import pytest

import scripted
from orrery_env import AsyncClient, Client, LocalServer, OrreryError, Reply, Say, Task
from support import SAY, Traces, calls


def test_tasks_are_listed_and_chosen(desk_client: Client, client: Client, solutions: Traces) -> None:
    [bundle] = desk_client.bundles()
    tasks, held_out = desk_client.tasks(), desk_client.tasks(bundle.id, split="test")
    assert bundle.listed and [task.id for task in tasks] == list(solutions)
    assert held_out[0] == Task("cancel-1", "test") and (len(tasks), len(held_out)) == (50, 10)
    assert desk_client.start(task="late-1").task == "late-1"
    assert desk_client.start(seed=53).task == tasks[3].id
    assert desk_client.start(seed=13, split="test").task == held_out[3].id
    assert (client.tasks(), client.start().task, client.bundles()[0].listed) == ([], None, False)
    with pytest.raises(OrreryError, match="no task"):
        desk_client.start(task="absent")
    with pytest.raises(OrreryError, match=r"no split 'dev'.*'test', 'train'"):
        desk_client.tasks(split="dev")


def test_a_name_may_need_quoting(desk: Path, tmp_path: Path) -> None:
    (tmp_path / "my desks").mkdir()
    (tmp_path / "my desks/50% off?#.orrery").write_bytes(desk.read_bytes())
    with Client(tmp_path) as client:
        assert len(client.tasks("my desks/50% off?#")) == 50


def test_a_conversation_matches_the_command_line(desk_client: Client, solutions: Traces) -> None:
    trace = solutions["cancel-1"]
    episode = desk_client.start(task="cancel-1")
    replies = [episode.say(a["message"]) if tool == SAY else episode.call(tool, a) for tool, a in calls(trace)]
    assert "ada.okafor1@example.com" in replies[0].text == replies[0].user and replies[1].user is None
    outcome = episode.outcome()
    assert (outcome.reward, outcome.digest, outcome.parts) == (1, trace["digest"], {"database": 1, "told": 1})
    assert {"op": "replace", "path": "/orders/O000003/status", "value": "cancelled"} in (outcome.changes or ())


def test_the_caller_may_play_the_user(desk_client: Client) -> None:
    episode, other = desk_client.start(), desk_client.start()
    assert (episode.say("Hello \ud800", user="Who?").user, episode.done) == ("Who?", False)
    assert episode.say("Us.", user="Bye.", done=True).done and episode.outcome().end == "finished"
    replies = desk_client.batch([(other, Say("Hello")), (other, Say("Well?", user="Bye.", done=True))])
    assert [(r.user[:5], r.done) for r in replies if isinstance(r, Reply) and r.user] == [
        ("Hello", False),
        ("Bye.", True),
    ]
    assert [step["user"]["by"] for step in other.trace()["steps"]] == ["script", "caller"]


def test_the_async_client_does_the_same(desk_server: LocalServer, solutions: Traces) -> None:
    async def play(client: AsyncClient, task: Task) -> tuple[str | None, str]:
        async with await client.start(task=task.id, split="test") as episode:
            for tool, arguments in calls(solutions[task.id]):
                await (episode.say(arguments["message"]) if tool == SAY else episode.call(tool, arguments))
            return episode.task, (await episode.outcome()).digest

    async def main() -> list[tuple[str | None, str]]:
        async with AsyncClient(desk_server) as client:
            assert (await (await client.start()).say("Hello", user="Bye.", done=True)).done
            return await asyncio.gather(*(play(client, task) for task in await client.tasks(split="test")))

    played = asyncio.run(main())
    assert len(played) == 10 and all(digest == solutions[str(task)]["digest"] for task, digest in played)


def test_a_model_plays_the_user_and_its_outage_is_no_reward(briefed: Path) -> None:
    def user(request: scripted.Json) -> scripted.Json | None:
        brief, *_, last = (message["content"] for message in request["messages"])
        return {"content": f"{request['model']} {'caller 2' in brief} [END]"} if last == "hello" else None

    with (
        scripted.model(user) as url,
        LocalServer(briefed, user_model="actor", user_base_url=url) as server,
        Client(server) as client,
    ):
        reply = client.start(task="chat-2").say("hello")
        assert reply.user == "actor True" and reply.outcome and reply.outcome.reward == 1
        episode = client.start()
        for step in (lambda: episode.say("anyone?"), episode.outcome):
            with pytest.raises(OrreryError, match="no reward"):
                step()


def test_a_checkers_failure_is_named(briefed: Path) -> None:
    with Client(briefed) as client:
        episode = client.start()
        client.batch([(episode, Say("hello", user="")), (episode, Say("boom", user=""))])
        assert episode.outcome().reward == 0 and "checking failed" in str(episode.outcome().fault)
