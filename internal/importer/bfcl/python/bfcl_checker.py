"""The checker: BFCL's own, given an episode's calls turn by turn."""

from typing import Any

from bfcl_eval.eval_checker.multi_turn_eval import multi_turn_utils
from bfcl_eval.eval_checker.multi_turn_eval.multi_turn_checker import multi_turn_checker
from bfcl_guest import DOCUMENTS

# BFCL evaluates each call as Python source. That source is made of these texts and a number, so nothing that an
# agent wrote is in it: the arguments wait in a list.
CALLS = {d["name"]: d["name"] + "(**agent_arguments[%d])" for documents in DOCUMENTS.values() for d in documents}
FAILED_CALL = "no_such_tool()"


def check(task: dict[str, Any], steps: list[dict[str, Any]]) -> dict[str, Any]:
    entry, truth = task["expect"]["entry"], task["expect"]["ground_truth"]
    vars(multi_turn_utils)["agent_arguments"] = [step.get("arguments") for step in steps]
    turns: list[list[str]] = [[]]
    for number, step in enumerate(steps):
        if "say" in step:
            turns.append([])
        elif isinstance(step.get("arguments"), dict):  # BFCL passes over what it cannot decode
            # A step with an error changed nothing: the host refused it, or it met a limit.
            turns[-1].append(FAILED_CALL if "error" in step else CALLS[step["tool"]] % number)
    if len(turns) > len(truth) and not turns[-1]:
        turns.pop()
    if len(turns) != len(truth):
        return {"reward": 0, "reason": f"multi_turn:force_terminated: it played {len(turns)} of {len(truth)} turns"}

    replies = [[calls] if calls else [] for calls in turns]
    verdict = multi_turn_checker(replies, truth, entry, entry["id"].rsplit("_", 1)[0], "agent")
    if verdict["valid"]:
        return {"reward": 1}
    return {"reward": 0, "reason": f"{verdict['error_type']}: {verdict['error_message']}"}
