"""A sharded run's files, without Ray. tests/peers runs them under it."""

import json
from pathlib import Path

import pytest

import scripted
from orrery_env import OrreryError
from orrery_env._shards import Job, Staging, Worker, join
from support import orrery, read_lines


def run(job: Job, staging: Staging) -> None:
    for index in staging.wanted():
        result = Worker(job).run(index, staging.count, {})
        assert result.error is None
        staging.keep(index, result)


def test_the_summary_is_one_processes_and_a_duplicate_is_refused(desk: Path, tmp_path: Path) -> None:
    flags = ["--policy=oracle", "--split=test", "--force"]
    expected = json.loads(orrery("rollout", desk, *flags, "--out", tmp_path / "one", "--json"))
    job = Job(["rollout", desk], flags)
    with Staging(job, tmp_path / "many", 2, 1) as staging:
        run(job, staging)
        whole, summary = join(staging, desk, flags)
        assert {**summary, "resumed": 0} == expected and whole.read_bytes() == (tmp_path / "one").read_bytes()
        first, second = staging.outputs()
        second.write_bytes(first.read_bytes())
        with pytest.raises(OrreryError, match=read_lines(first)[0]["id"]):
            join(staging, desk, flags)


def test_a_cut_off_episode_is_counted_and_in_no_mean(desk: Path, tmp_path: Path) -> None:
    flags = ["--policy=oracle", "--task=cancel-1,late-1"]
    job = Job(["rollout", desk], flags)
    with Staging(job, tmp_path / "many", 2, 1) as staging:
        run(job, staging)
        part = staging.outputs()[0]
        cut = read_lines(part)[0] | {"end": "cut_off", "cause": "interrupted", "reward": None, "score": None}
        part.write_text(json.dumps(cut) + "\n")
        _, summary = join(staging, desk, flags)
    assert [summary[key] for key in ("episodes", "cut_off", "rewarded", "mean_reward")] == [2, 1, 1, 1]


def test_a_shard_that_lost_states_is_whole(forgetful: Path, tmp_path: Path) -> None:
    def agent(request: scripted.Json) -> scripted.Json:
        return {"content": "Done."} if request["messages"][-1]["role"] == "tool" else scripted.calling("note", {})

    with scripted.model(agent) as url:
        flags = ["--policy=llm", "--model=script", f"--base-url={url}"]
        job = Job(["rollout", forgetful], flags)
        with Staging(job, tmp_path / "many", 2, 1) as staging:
            run(job, staging)
            assert join(staging, forgetful, flags)[1]["lost_states"] == 1


def test_a_second_driver_is_refused(desk: Path, tmp_path: Path) -> None:
    job = Job(["rollout", desk], ["--policy=idle"])
    second = Staging(job, tmp_path / "many", 2, 1)
    with Staging(job, tmp_path / "many", 2, 1), pytest.raises(OSError, match="another run"), second:
        pass
    assert not list(tmp_path.iterdir())
