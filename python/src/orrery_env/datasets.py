"""Loads exported rows as a `datasets.Dataset`, with every value as it was written."""

import json
import os
import warnings
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
from datasets import Dataset, DatasetInfo, Features, Json
from datasets.features.features import register_feature

__all__ = ["load"]


@dataclass
class ExactJson(Json):
    """`Json`, without the parser that reads 0.35 as 0.35000000000000003."""

    _type: str = field(default="ExactJson", init=False, repr=False)

    def encode_example(self, value: Any) -> str | None:
        return None if value is None else json.dumps(value, ensure_ascii=False)

    def decode_example(self, text: str | None, token_per_repo_id: object = None) -> Any:
        return None if text is None else json.loads(text)

    def cast_storage(self, storage: pa.Array) -> pa.Array:
        return storage.cast(self.pa_type)


with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "'register_feature' is experimental")
    register_feature(ExactJson, "ExactJson")


def _needs_json(value: object) -> bool:
    return isinstance(value, list | dict) or (isinstance(value, int) and value >= 1 << 63)


def load(path: str | os.PathLike[str]) -> Dataset:
    """Read a file of `orrery export` into memory. A key that a row lacks is None there.

    `datasets.load_dataset("json")` rounds and misreads the floats of a file whose objects differ in shape.
    """
    with open(path, "rb") as lines:
        rows = [json.loads(line) for line in lines if line.strip()]
    columns, features = {}, Features()
    for name in dict.fromkeys(name for row in rows for name in row):
        values = [row.get(name) for row in rows]
        if any(map(_needs_json, values)):
            features[name] = ExactJson()
            columns[name] = pa.array(map(features[name].encode_example, values), pa.json_())
        else:
            columns[name] = pa.array(values)
    table = pa.table(columns)
    return Dataset(table, DatasetInfo(features=Features(Features.from_arrow_schema(table.schema) | features)))
