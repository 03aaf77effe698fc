"""Exported rows keep their values in a dataset."""

import json

import pytest

from orrery_env.datasets import load
from support import orrery, read_lines

FLOATS = [0.35, 1 / 3, 1e-12, 0.1 + 0.2, 1e300, 123456.789]


def test_chat_rows_keep_their_floats(envs, tmp_path):
    orrery("export", envs, "--format", "chat", "--out", tmp_path / "rows.jsonl")
    rows = read_lines(tmp_path / "rows.jsonl")
    rows[0]["messages"][1]["tool_calls"][0]["function"]["arguments"] |= {"floats": FLOATS, "whole": [2, 2.0, 10**30]}
    rows[1]["tools"][0]["function"]["parameters"]["maximum"] = 0.35
    rows[0]["reward"], rows[1]["reward"] = 1 / 3, 0.35
    (tmp_path / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    dataset = load(tmp_path / "rows.jsonl")
    texts = [json.dumps(row) for row in rows]
    assert [json.dumps(row) for row in dataset] == texts
    assert [json.dumps(row) for row in dataset.select([1, 0]).flatten_indices()] == texts[::-1]
    mapped = dataset.map(lambda row: {"text": json.dumps(dict(row))}, remove_columns=dataset.column_names)
    assert list(mapped["text"]) == texts


@pytest.mark.parametrize("kind", ["trl", "nemo-gym", "chat", "advantages", "world"])
def test_each_format_loads_as_written(envs, tmp_path, kind):
    source = envs
    if kind in ("advantages", "world"):
        source = tmp_path / "traces"
        orrery("rollout", envs, "--policy", "random", "--tasks", 3, "--repeat", 4, "--out", source)
    orrery("export", source, "--format", kind, "--out", tmp_path / "rows.jsonl")
    dataset = load(tmp_path / "rows.jsonl")
    assert list(dataset) == [dict.fromkeys(dataset.column_names) | row for row in read_lines(tmp_path / "rows.jsonl")]
