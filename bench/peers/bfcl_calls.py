"""Makes BFCL's calls in native Python. Each line of input names a measure, and is answered with its figure."""

import copy
import json
import sys
import tracemalloc
from collections.abc import Callable
from itertools import zip_longest
from pathlib import Path
from time import process_time
from typing import Any

from bfcl_eval.eval_checker.multi_turn_eval import multi_turn_utils
from bfcl_eval.eval_checker.multi_turn_eval.multi_turn_utils import execute_multi_turn_func_call

Play = dict[str, Any]
# A call is how to make it, its tool, its arguments as JSON, and Orrery's result.
Call = tuple[Callable[[str, str], str], str, str, str]


class Episode:
    def __init__(self, task: dict[str, Any]) -> None:
        entry = task["expect"]["entry"]
        long_context = "long_context" in entry["id"]
        self.setting = (entry["initial_config"], entry["involved_classes"], "native", entry["id"], long_context)
        _, instances = execute_multi_turn_func_call([], *self.setting)
        for instance in instances.values():  # some begin by sharing their module's data
            vars(instance).update(copy.deepcopy(vars(instance)))
        self.owners = {name: instance for instance in instances.values() for name in vars(type(instance))}

    def direct(self, tool: str, arguments: str) -> str:
        try:
            result = getattr(self.owners[tool], tool)(**json.loads(arguments))
            if type(result) is dict:
                try:
                    return json.dumps(result)
                except TypeError:
                    pass
            return str(result)
        except Exception as error:
            return f"Error during execution: {error}"

    def executor(self, tool: str, arguments: str) -> str:
        source = ",".join(f"{name}={value!r}" for name, value in json.loads(arguments).items())
        return str(execute_multi_turn_func_call([f"{tool}({source})"], *self.setting)[0][0])


def begin(plays: list[Play], way: str, mixed: bool) -> list[Call]:
    """Start every task, and list the calls: episode by episode, or if mixed a call of each in turn."""
    for name in [name for name in vars(multi_turn_utils) if name.endswith("_instance")]:
        delattr(multi_turn_utils, name)
    rows = []
    for play in plays:
        make = getattr(Episode(play["task"]), way)
        rows.append([(make, c["tool"], json.dumps(c["arguments"]), c["result"]) for c in play["calls"]])
    return [call for row in (zip_longest(*rows) if mixed else rows) for call in row if call]


def make_all(calls: list[Call]) -> None:
    for make, tool, arguments, result in calls:
        if make(tool, arguments) != result:
            sys.exit(f"{tool}({arguments}) does not give Orrery's result")


def call_seconds(sets: list[list[Play]], way: str, mixed: bool) -> float:
    spent, made = 0.0, 0
    for plays in sets:
        calls = begin(plays, way, mixed)
        began = process_time()
        make_all(calls)
        spent, made = spent + process_time() - began, made + len(calls)
    return spent / made


def live_bytes(sets: list[list[Play]]) -> float:
    """Count only BFCL's instances, which its executor keeps."""
    plays = [play for plays in sets for play in plays]
    tracemalloc.start()
    make_all(begin(plays, "direct", False))
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return held / len(plays)


if __name__ == "__main__":
    sets = json.loads(Path(sys.argv[1]).read_bytes())
    for measure, *mixed in map(str.split, sys.stdin):
        print(live_bytes(sets) if measure == "bytes" else call_seconds(sets, measure, bool(mixed)), flush=True)
