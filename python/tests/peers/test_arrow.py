"""pyarrow reads every export, and its rows play."""

from pathlib import Path

import pyarrow as pa
import pyarrow.json
import pyarrow.parquet
import pytest

from orrery_env import Client
from support import Traces, calls, orrery


def test_verl_rows_play_to_reward_one(client, envs, oracle, tmp_path):
    orrery("export", envs, "--format", "verl", "--tasks", 1, "--out", tmp_path / "rows.parquet")
    table = pyarrow.parquet.read_table(tmp_path / "rows.parquet")
    assert table.column_names == ["data_source", "agent_name", "prompt", "ability", "reward_model", "extra_info"]
    assert pa.types.is_list(table.schema.field("prompt").type)
    for index, (row, trace) in enumerate(zip(table.to_pylist(), oracle, strict=True)):
        task = row["extra_info"]
        episode = client.start(task["bundle"], seed=task["seed"], view=task["view"])
        assert (task["index"], row["prompt"]) == (index, [{"role": "user", "content": episode.instruction}])
        client.batch([(episode, *call) for call in calls(trace)])
        assert episode.outcome().reward == 1


def test_a_pinned_task_has_no_seed(envs, tmp_path):
    orrery("export", envs, "--format", "verl", "--out", tmp_path / "rows.parquet")
    assert [e["seed"] for e in pyarrow.parquet.read_table(tmp_path / "rows.parquet")["extra_info"].to_pylist()] == [
        None
    ] * 2


@pytest.mark.parametrize(
    "kind, column", [("trl", "prompt"), ("nemo-gym", "responses_create_params"), ("chat", "messages")]
)
def test_json_rows_are_tables(envs, oracle, tmp_path, kind, column):
    orrery("export", envs, "--format", kind, "--tasks", 1, "--out", tmp_path / "rows.jsonl")
    table = pyarrow.json.read_json(tmp_path / "rows.jsonl")
    assert table["seed"].to_pylist() == [trace["seed"] for trace in oracle]
    assert all(table[column].to_pylist())


def test_advantages_agree_with_arrows_own_means(envs, tmp_path):
    orrery("rollout", envs, "--policy", "random", "--tasks", 10, "--repeat", 8, "--out", tmp_path / "traces")
    orrery("export", tmp_path / "traces", "--format", "advantages", "--out", tmp_path / "rows.jsonl")
    # A trace's results have any shape, so a table takes the columns that it names.
    schema = pa.schema([("group", pa.string()), ("reward", pa.float64()), ("advantage", pa.float64())])
    options = pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
    table = pyarrow.json.read_json(tmp_path / "rows.jsonl", parse_options=options)
    rows = table.join(table.group_by("group").aggregate([("reward", "mean")]), "group").to_pylist()
    assert len(rows) == 160 and any(row["advantage"] for row in rows)
    assert [row["advantage"] for row in rows] == pytest.approx([row["reward"] - row["reward_mean"] for row in rows])


def test_verl_rows_name_their_listed_tasks(desk: Path, desk_client: Client, solutions: Traces, tmp_path: Path) -> None:
    orrery("export", desk, "--format", "verl", "--split", "test", "--out", tmp_path / "rows.parquet")
    rows = pyarrow.parquet.read_table(tmp_path / "rows.parquet").to_pylist()
    assert [row["extra_info"]["task"] for row in rows] == [task.id for task in desk_client.tasks(split="test")]
    for row in rows:
        episode = desk_client.start(row["extra_info"]["bundle"], task=row["extra_info"]["task"])
        assert (row["data_source"], row["prompt"][0]["content"]) == ("orrery/desk", episode.instruction)
        desk_client.batch([(episode, *call) for call in calls(solutions[row["extra_info"]["task"]])])
        assert episode.outcome().reward == 1
