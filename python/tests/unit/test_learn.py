"""The parts of `make learn` that need no PyTorch."""

import collections
import json
import random
from xml.etree import ElementTree

import pytest

from orrery_env import Client, LocalServer
from orrery_env.recipes._schedule import selected
from orrery_env.recipes.learn import _tasks as tasks
from orrery_env.recipes.learn.__main__ import main
from orrery_env.recipes.learn._figures import compare, shuffled
from orrery_env.recipes.learn._plot import plot
from support import read_lines


def test_the_control_deals_rewards_evenly_within_each_group():
    rewards, rng = [0, 1, 2, 10, None, 12], random.Random(0)
    deals = [shuffled(rewards, 3, rng) for _ in range(600)]
    assert all(sorted(d[:3]) == [0, 1, 2] and d[3:] in ([10, None, 12], [12, None, 10]) for d in deals)
    # A deal that never left a reward in place would teach the opposite.
    orders = collections.Counter(tuple(d[:3]) for d in deals)
    assert len(orders) == 6 and all(70 < n < 130 for n in orders.values())
    with pytest.raises(ValueError, match="whole groups"):
        shuffled(rewards, 4, rng)


def test_a_comparison_pairs_by_task_and_leaves_out_failures():
    base = {"a": 0.0, "b": 0.5, "c": 0.25, "failed": None, "fails": 1.0, "alone": 1.0}
    other = {"c": 0.75, "b": 0.75, "a": 0.75, "failed": 1.0, "fails": None}
    margin = 1.96 * 0.25 / 3**0.5
    assert compare(base, other) == pytest.approx((3, 0.25, 0.75, 0.5, 0.5 - margin, 0.5 + margin), abs=1e-4)
    with pytest.raises(ValueError, match="only 1 of 6"):
        compare(base, {"a": 1.0})


def test_the_interval_covers_the_true_gain_95_times_in_100():
    rng, covered = random.Random(0), 0
    for _ in range(600):
        hardness = {str(task): rng.random() for task in range(100)}
        base, other = ({t: h + gain + rng.gauss(0, 0.1) for t, h in hardness.items()} for gain in (0, 0.2))
        found = compare(base, other)
        covered += found.low < 0.2 < found.high
    assert 0.92 < covered / 600 < 0.975


def test_the_plot_has_both_curves_and_skips_a_failed_step():
    svg = ElementTree.fromstring(plot("a < b", {"run": [0, None, 1], "control": [0.5, 0.5, 0.5]}, 0.25))
    lines = [[point.split(",") for point in line.get("points").split()] for line in svg.findall("{*}polyline")]
    [(_, first), (_, last)] = lines[0]
    assert float(first) > float(last)
    assert [float(y) for _, y in lines[2]] == [(float(first) + float(last)) / 2] * 3
    assert {"a < b", "run", "control"} <= {text.text for text in svg.findall("{*}text")}


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    out = tmp_path_factory.mktemp("learn") / "suite"
    tasks.make_suite(out, 100, 4)
    return out


def test_nothing_held_out_is_demonstrated_or_trained_on(suite, tmp_path):
    held_out = tasks.hold_out(suite, 100, 3, tmp_path / "selection.jsonl")
    tasks.demonstrate(suite, 100, 12, tmp_path / "rows.jsonl")
    rows = read_lines(tmp_path / "rows.jsonl")
    assert len(rows) == 12 and min(row["reward"] for row in rows) == 0
    assert {trace["policy"] for trace in read_lines(tmp_path / "rows.traces.jsonl")} == {"random"}
    assert not {row["seed"] for row in rows} & {task.seed for task in held_out}
    with LocalServer(suite, reward="shaped") as server, Client(server) as client:
        splits = selected(client.bundles(), tmp_path / "selection.jsonl")
        trained = {pick.bundle.id for pick in splits["train"]}
        assert {row["bundle"] for row in rows} == trained == {pick.bundle.id for pick in splits["held-out"]}
        assert not trained & {pick.bundle.id for pick in splits["reworded"]}

        # The two splits are the same tasks in other words, so a fixed rule earns the same in both.
        first, other = (client.start(task.bundle, seed=task.seed) for task in held_out[::3])
        assert first.instruction != other.instruction
        first.outcome(), other.outcome()
        assert first.trace()["task"] == other.trace()["task"]
        rules = tasks.fixed_rules(client, held_out)
    assert len(rules) == 16 and all(earned[:3] == earned[3:] for earned in rules.values())
    assert [(min(task), max(task)) for task in zip(*rules.values(), strict=True)] == [(0, 1)] * 6


@pytest.mark.parametrize(("flags", "words"), [([], "is in use"), (["--tasks=1"], "--tasks must be at least 2")])
def test_bad_options_are_refused_before_any_work(tmp_path, capsys, flags, words):
    (tmp_path / "results.json").write_text(json.dumps("mine"))
    with pytest.raises(SystemExit):
        main(["--out", str(tmp_path), *flags])
    assert words in capsys.readouterr().err and len(list(tmp_path.iterdir())) == 1
