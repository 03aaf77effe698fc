"""Plays BFCL's multi-turn sets under its own harness in native Python, and prints each play as a line of JSON.

The plays are every solution, and then as many seeded wrong plays as the argument says. A scripted model stands in
for a real one; the turns, the tools offered, the results and the verdict are all the harness's.
"""

import ast
import contextlib
import copy
import decimal
import functools
import importlib
import inspect
import io
import json
import random
import sys
from unittest.mock import MagicMock

import mpmath

# What only the clients of real models and the tables of scores need.
for module in (
    *("dotenv", "filelock", "numpy", "pandas", "tenacity", "tqdm", "bfcl_eval.constants.model_config"),
    *("tree_sitter", "tree_sitter_java", "tree_sitter_javascript"),
):
    sys.modules[module] = MagicMock()
sys.modules["overrides"] = MagicMock(final=lambda method: method)
sys.modules["filelock"].FileLock = contextlib.nullcontext

from bfcl_eval import utils  # noqa: E402
from bfcl_eval.constants.category_mapping import MULTI_TURN_CATEGORY  # noqa: E402
from bfcl_eval.constants.executable_backend_config import BACKEND_PATH_PREFIX, CLASS_FILE_PATH_MAPPING  # noqa: E402
from bfcl_eval.eval_checker.eval_runner import _evaluate_single_multi_turn_entry  # noqa: E402
from bfcl_eval.eval_checker.multi_turn_eval import multi_turn_utils  # noqa: E402
from bfcl_eval.model_handler.base_handler import BaseHandler  # noqa: E402
from bfcl_eval.model_handler.utils import convert_to_function_call  # noqa: E402


class Scripted(BaseHandler):
    """Makes all of a turn's calls in one reply, and then speaks."""

    def __init__(self, name, turns):
        super().__init__(name, 0, name, True)
        self.turns, self.heard, self.offered, self.results = turns, [], [], []

    def _pre_query_processing_FC(self, data, entry):
        return data

    def _pre_query_processing_prompting(self, entry):
        return {"tools": []}

    def _compile_tools(self, data, entry):
        return {"tools": [document["name"] for document in entry["function"]]}

    def add_first_turn_message_FC(self, data, messages):
        (message,) = messages
        turn = len(self.heard)
        self.calls = self.turns[turn] if turn < len(self.turns) else []
        self.heard.append(message["content"])
        self.offered.append(data["tools"])
        return data

    def _query_FC(self, data):
        calls, self.calls = self.calls, []
        return [{call["tool"]: json.dumps(call["arguments"])} for call in calls], 0

    def _parse_query_response_FC(self, reply):
        return {"model_responses": reply, "input_token": 0, "output_token": 0}

    def _add_assistant_message_FC(self, data, reply):
        return data

    def _add_execution_results_FC(self, data, results, reply):
        self.results += results
        return data

    def decode_execute(self, reply, has_tool_call_tag):
        return convert_to_function_call(reply)

    _add_next_turn_user_message_FC = add_first_turn_message_FC
    add_first_turn_message_prompting = _add_next_turn_user_message_prompting = add_first_turn_message_FC
    _query_prompting = _query_FC
    _parse_query_response_prompting = _parse_query_response_FC
    _add_assistant_message_prompting = _add_assistant_message_FC


@functools.cache
def code(module):
    return importlib.import_module(module).__loader__.get_code(module)


def apart(function, entry, *arguments):
    """Calls a function as if in a new process, since BFCL's tools leave changes in their modules."""
    for module in (BACKEND_PATH_PREFIX + ".long_context", *map(CLASS_FILE_PATH_MAPPING.get, entry["involved_classes"])):
        exec(code(module), vars(sys.modules[module]))
    for name in [name for name in vars(multi_turn_utils) if name.endswith("_instance")]:
        delattr(multi_turn_utils, name)
    with contextlib.redirect_stdout(io.StringIO()), decimal.localcontext(), mpmath.workprec(mpmath.mp.prec):
        return function(entry, *arguments)


def category(entry):
    return entry["id"].rsplit("_", 1)[0]


def infer(entry, turns):
    model = listener = Scripted("model", turns)
    replies, _ = model.inference_multi_turn_FC(entry | {"function": list(entry["function"])}, False, True)
    if "missed_function" in entry:  # Orrery announces it as BFCL does to a prompted model
        listener = Scripted("prompted", [])
        listener.inference_multi_turn_prompting(entry, False, True)
    return {"heard": listener.heard, "offered": model.offered, "results": model.results}, replies[: len(turns)]


def evaluate(entry, truth, replies):
    model, entry = Scripted("model", []), dict(entry)
    verdict = _evaluate_single_multi_turn_entry(model, entry["id"], replies, truth, entry, "model", category(entry))
    return "" if verdict["valid"] else verdict["error"]["error_type"]


def execute(entry, truth):
    """Returns the results of the ground truth as BFCL wrote it."""
    calls, long = [call for turn in truth for call in turn], "long_context" in category(entry)
    config, classes = entry["initial_config"], entry["involved_classes"]
    return multi_turn_utils.execute_multi_turn_func_call(calls, config, classes, "truth", "0", long)[0]


def play(entry, truth, kind, turns):
    record, replies = apart(infer, entry, turns)
    record |= {"set": category(entry), "id": entry["id"], "kind": kind, "turns": turns}
    return record | {"failure": apart(evaluate, entry, truth, replies)}


def methods(class_names):
    classes = [getattr(importlib.import_module(CLASS_FILE_PATH_MAPPING[name]), name) for name in class_names]
    return {name: method for c in classes for name, method in vars(c).items() if not name.startswith("_")}


def solution(truth, known):
    def read(source):
        name = ast.parse(source, mode="eval").body.func.id
        given, named = eval(source, {name: lambda *given, **named: (given, named)})
        _, *arguments = inspect.signature(known[name]).bind_partial(None, *given).arguments.items()
        return {"tool": name, "arguments": dict(arguments) | named}

    return [[read(source) for source in turn] for turn in truth]


def changed(rng, value):
    match value:
        case bool():
            return not value
        case int() | float():
            return value + rng.choice([1, -1, 0.5, 100])
        case str():
            return rng.choice([value + "x", value.upper(), value[:-1], value + " é'\"\\\n", ""])
        case [first, *rest]:
            return rng.choice([rest, [*rest, first], [changed(rng, first), *rest]])
        case dict() if value:
            key = rng.choice(list(value))
            return value | {key: changed(rng, value[key])}
    return "something"


def mistyped(rng, value):
    if type(value) is int and rng.random() < 0.4:
        return float(value)
    return rng.choice([v for v in (str(value), [value], {"value": value}, None, 7, True) if type(v) is not type(value)])


KINDS = (
    *("dropped", "extra", "foreign", "reordered", "repeated", "moved", "unknown tool", "stopped", "silent"),
    *("changed", "mistyped", "missing", "unknown argument"),
)


def spoil(rng, kind, turns, own_calls, all_calls):
    """Makes one mistake in a play, or reports that it has no room for one of this kind."""
    places = [(t, i) for t, calls in enumerate(turns) for i in range(len(calls))]
    t, i = rng.choice(places)
    calls, arguments = turns[t], turns[t][i]["arguments"]
    name = rng.choice(list(arguments)) if arguments else None
    match kind:
        case "dropped":
            del calls[i]
        case "extra" | "foreign":
            somewhere = rng.choice(turns)
            somewhere.insert(rng.randint(0, len(somewhere)), rng.choice(own_calls if kind == "extra" else all_calls))
        case "reordered" if len(calls) > 1:
            calls.insert(rng.choice([j for j in range(len(calls)) if j != i]), calls.pop(i))
        case "repeated":
            calls.insert(i, calls[i])
        case "moved" if t > 0 and rng.random() < 0.6:
            turns[t - 1].append(calls.pop(0))
        case "moved" if t + 1 < len(turns):
            turns[t + 1].insert(0, calls.pop())
        case "unknown tool":
            calls[i : i + rng.randint(0, 1)] = [{"tool": calls[i]["tool"] + "_now", "arguments": arguments}]
        case "stopped" if len(turns) > 1:
            del turns[rng.randrange(1, len(turns)) :]
        case "silent":
            calls.clear()
        case "changed" if name:
            arguments[name] = changed(rng, arguments[name])
        case "mistyped" if name:
            arguments[name] = mistyped(rng, arguments[name])
        case "missing" if name:
            del arguments[name]
        case "unknown argument":
            arguments[rng.choice(["verbose", "self", f"{name}2"])] = 1
        case _:
            return False
    return True


def main(wrong_plays):
    tasks = []
    for name in MULTI_TURN_CATEGORY:
        for entry, answer in zip(utils.load_dataset_entry(name), utils.load_ground_truth_entry(name), strict=True):
            truth = answer["ground_truth"]
            tasks.append((entry, truth, solution(truth, methods(entry["involved_classes"]))))
    for entry, truth, turns in tasks:
        record = play(entry, truth, "solution", turns)
        assert record["results"] == apart(execute, entry, truth), entry["id"]
        print(json.dumps(record))

    rng = random.Random(0)
    all_calls = [call for _, _, turns in tasks for calls in turns for call in calls]
    for number in range(wrong_plays):
        kind = KINDS[number % len(KINDS)]
        while True:
            entry, truth, right = rng.choice(tasks)
            own, turns = methods(entry["involved_classes"]), copy.deepcopy(right)
            if spoil(rng, kind, turns, [call for call in all_calls if call["tool"] in own], all_calls) and (
                json.dumps(turns) != json.dumps(right)
            ):
                break
        print(json.dumps(play(entry, truth, kind, turns)))


if __name__ == "__main__":
    main(int(sys.argv[1]))
