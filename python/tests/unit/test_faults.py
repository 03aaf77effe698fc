"""No fault of the host is swallowed, or turned into a reward."""

import asyncio
import os
import signal
from pathlib import Path
from typing import Any

import pytest

from orrery_env import AsyncClient, Client, Env, LocalServer, OrreryError
from orrery_env.trl import environment_factory, reward
from support import point, read_lines


def test_an_unreadable_bundle_spoils_no_other(damaged: Path, caplog: pytest.LogCaptureFixture) -> None:
    async def listing(server: LocalServer) -> list[str | None]:
        async with AsyncClient(server) as client:
            return [bundle.failure and bundle.failure.code for bundle in await client.bundles(tools=False)]

    with LocalServer(damaged) as server, Client(server) as client:
        broken, sound = client.bundles()
        assert broken.failure and "broken.orrery" in broken.failure.message and sound.tools and not sound.failure
        assert asyncio.run(listing(server)) == ["bad_bundle", None]
        assert list(environment_factory(client)) == [sound.id] and "the bundle broken cannot be read" in caplog.text
        with pytest.raises(OrreryError, match="bad_bundle"):
            environment_factory(client, only=[sound.id, broken.id])
    (damaged / "desk.orrery").write_bytes(b"PK")
    with Client(damaged) as client, pytest.raises(OrreryError, match="bad_bundle"):
        environment_factory(client)


def test_a_cut_off_episode_truncates_and_is_masked(desk: Path, caplog: pytest.LogCaptureFixture) -> None:
    # With room for one episode, a start waits until the last has expired.
    with Client(LocalServer(desk, flags=["--idle=1s", "--max-episodes=1"]), retries=9) as client:
        [factory] = environment_factory(client).values()
        stepped, trained = Env(client), factory()
        stepped.reset()
        trained.reset()
        client.start()
        _, paid, terminated, truncated, info = stepped.step({"say": "Hello"})
        assert (paid, terminated, truncated) == (None, False, True)
        assert (info["outcome"].end, info["outcome"].cause, info["outcome"].score) == ("cut_off", "expired", None)
        metrics: dict[str, float] = {}
        assert reward([trained], log_metric=metrics.__setitem__) == [None]
        assert metrics == {"orrery/masked": 1} and "cut it off (expired)" in caplog.text


@pytest.mark.usefixtures("either_way")
def test_an_outage_is_not_recorded_as_quitting(envs: Path, lossy: Any, tmp_path: Path) -> None:
    with LocalServer(envs, traces=tmp_path / "traces") as server:
        point(lossy, server).loses = lambda path: path.endswith("/call")
        client = Client(lossy.url, token=lossy.token, retries=0)
        with client, client.start() as episode, pytest.raises(OrreryError):
            episode.call("any")
    assert [(trace["end"], trace["reward"]) for trace in read_lines(tmp_path / "traces")] == [("cut_off", None)]


def test_a_reply_after_a_failed_call_has_no_outcome(briefed: Path) -> None:
    with Client(briefed) as client:
        episode = client.start()
        with pytest.raises(OrreryError, match="user model"):
            episode.say("hello")
        last = episode.say("Bye.", user="Bye.", done=True)
        assert last.done and last.outcome is None


def test_a_lost_state_is_raised_or_logged(forgetful: Path, caplog: pytest.LogCaptureFixture) -> None:
    with Client(forgetful) as client:
        with client.start() as asked, client.start() as dropped:
            client.batch([(asked, "note", {}), (dropped, "note", {})])
            with pytest.raises(OrreryError, match="no final state"):
                asked.outcome()
        [warning] = [message for message in caplog.messages if message.startswith("closing")]
        assert dropped.trace_id in warning and "no final state" in warning


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="it needs a disk that is full")
def test_closing_a_server_that_lost_traces_raises(envs: Path) -> None:
    server = LocalServer(envs, traces="/dev/full")
    with Client(server) as client:
        client.start()
    with pytest.raises(OrreryError, match="not every episode was recorded"):
        server.close()
    server.close()


def test_a_dead_server_is_raised_or_logged(envs: Path, caplog: pytest.LogCaptureFixture) -> None:
    closed, dropped = LocalServer(envs), LocalServer(envs)
    os.kill(closed.pid, signal.SIGKILL)
    os.kill(dropped.pid, signal.SIGKILL)
    del dropped
    assert "died of signal 9" in caplog.text
    with pytest.raises(OrreryError, match="killed"):
        closed.close()
