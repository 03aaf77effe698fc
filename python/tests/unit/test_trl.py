"""The adapter alone. tests/under_trl runs it under TRL."""

import inspect
from pathlib import Path

import pytest

from orrery_env import Client
from orrery_env.trl import environment_factory, outcome, reward, row
from support import Traces, calls, orrery, read_lines


def test_each_bundle_offers_exactly_its_tools(client):
    factories = environment_factory(client)
    for bundle in client.bundles():
        env = factories[bundle.id]()
        public = {name for name, _ in inspect.getmembers(type(env), inspect.isfunction) if name[0] != "_"}
        assert public == {"reset"} | {tool.name for tool in bundle.tools}
        assert [getattr(env, tool.name) for tool in bundle.tools] == [tool.as_function() for tool in bundle.tools]


def test_exported_rows_play_on_reused_instances(client, envs, oracle, tmp_path):
    orrery("export", envs, "--format", "trl", "--tasks", 1, "--out", tmp_path / "rows")
    factories = environment_factory(client)
    for exported, trace in zip(read_lines(tmp_path / "rows"), oracle, strict=True):
        whole, cut_short = group = [factories[exported["environment"]]() for _ in range(2)]
        for _ in range(2):
            assert [env.reset(**exported) for env in group] == [None, None]
            for tool, arguments in calls(trace):
                getattr(whole, tool)(**arguments)
            logged = {}
            assert reward([*group, object()], log_extra=logged.__setitem__) == [1, 0, None]
            assert (outcome(whole).digest, outcome(cut_short).end) == (trace["digest"], "quit")
            assert logged == {"trace": [outcome(whole).trace, outcome(cut_short).trace, None]}


def test_reset_supplies_a_missing_prompt_and_checks_the_view(client):
    bundle = client.bundles()[0]
    env = environment_factory(client, view="written")[bundle.id]()
    assert env.reset(**row(bundle, 4)) == client.start(bundle.id, seed=4, view="written").instruction
    with pytest.raises(ValueError, match="hidden"):
        env.reset(view="hidden")


@pytest.mark.usefixtures("either_way")
def test_an_outage_that_trl_swallows_is_masked(lossy, oracle):
    trace = oracle[0]
    with Client(lossy.url, token=lossy.token, retries=0) as client:
        env = environment_factory(client)[trace["bundle"]]()
        env.reset()
        lossy.loses = lambda path: path.endswith("/call")
        with pytest.raises(Exception, match="no answer"):
            getattr(env, calls(trace)[0][0])()
        metrics = {}
        assert reward([env], log_metric=metrics.__setitem__) == [None]
        assert metrics == {"orrery/masked": 1}
        env.reset()
        assert reward([env]) == [0]


def test_a_row_plays_its_listed_task_and_the_last_words_are_heard(
    desk: Path, desk_client: Client, solutions: Traces, tmp_path: Path
) -> None:
    orrery("export", desk, "--format", "trl", "--task", "late-1", "--out", tmp_path / "rows")
    [exported], [bundle] = read_lines(tmp_path / "rows"), desk_client.bundles()
    *work, (_, last) = calls(solutions["late-1"])
    group = [environment_factory(desk_client)[bundle.id]() for _ in range(3)]
    for env, given in zip(group, [exported, row(bundle, 7, task="late-1"), exported], strict=True):
        env.reset(**given)
        for tool, arguments in work:
            getattr(env, tool)(**arguments)
    # The checker wants the amount said. What a tool returned was not.
    completions = [[{"role": role, "content": last["message"]}] for role in ("assistant", "assistant", "tool")]
    logged: list[tuple[str, float]] = []
    assert reward(group, completions=completions, log_metric=lambda *pair: logged.append(pair)) == [1, 1, 0]
    assert [value for name, value in logged if name == "orrery/parts/told"] == [1, 1, 0]
    assert ("orrery/reward/desk", 1) in logged


def test_a_foreign_task_column_is_ignored(client: Client) -> None:
    bundle = client.bundles()[0]
    assert environment_factory(client)[bundle.id]().reset(task="maths", split="train")


def test_a_checkers_fault_scores_zero_loudly(briefed: Path, caplog: pytest.LogCaptureFixture) -> None:
    with Client(briefed) as client:
        [env] = [factory() for factory in environment_factory(client).values()]
        env.reset()
        metrics: dict[str, float] = {}
        completions = [[{"role": "assistant", "content": "boom"}]]
        assert reward([env], completions=completions, log_metric=metrics.__setitem__) == [0]
    assert metrics["orrery/checker_faults"] == 1 and "checking failed" in caplog.text
