"""Prints what one domain of tau-bench consists of, or why it cannot be carried."""

import importlib
import sys
from pathlib import Path
from typing import Any

from survey_report import NotCarried, report
from taubench_harness import base, find

STOP = "###STOP###"


def address(thing: Any) -> str:
    name = getattr(thing, "__name__", "")
    if getattr(sys.modules.get(thing.__module__), name, None) is not thing:
        raise NotCarried(f"{name or type(thing).__name__} must be a function or class at the top of a module")
    return f"{thing.__module__}:{name}"


def environment_class(domain: str) -> Any:
    module = importlib.import_module(f"tau_bench.envs.{domain}.env")
    own = [c for c in vars(module).values() if isinstance(c, type) and c.__module__ == module.__name__]
    classes = [c for c in own if issubclass(c, base.Env)]
    if len(classes) != 1:
        raise NotCarried(f"its env.py defines {len(classes)} subclasses of Env, and not one")
    for method in ("reset", "step", "get_data_hash", "calculate_reward"):
        if getattr(classes[0], method) is not getattr(base.Env, method):
            raise NotCarried(f"it has its own {method}, so tau-bench's rules would not be its rules")
    return classes[0]


def splits(domain: str) -> dict[str, Any]:
    """Returns an environment for each split. A domain has no list of them, but refuses a name that it lacks."""
    make = environment_class(domain)
    files = sorted(Path("tau_bench/envs", domain).glob("tasks_*"))
    found: dict[str, Any] = {}
    for name in dict.fromkeys(["test", "train", "dev", *(f.stem.removeprefix("tasks_") for f in files)]):
        try:
            env = make(user_strategy="human", task_split=name, task_index=0)
        except ValueError as error:
            if "split" not in str(error).lower():
                raise
            continue
        if all(briefs(env) != briefs(other) for other in found.values()):
            found[name] = env
    if not found:
        raise NotCarried("it has no split named test, train or dev, nor one for a file tasks_NAME.py")
    return found


def briefs(env: Any) -> list[str]:
    return [task.instruction for task in env.tasks]


def settings(env: Any) -> dict[str, Any]:
    tools = [{"address": address(tool), **tool.get_info()["function"]} for tool in env.tools_map.values()]
    return {"load": address(env.data_load_func), "policy": env.wiki, "tools": tools, "ending": env.terminate_tools}


def actions(task: Any) -> list[tuple[str, dict[str, Any]]]:
    fields = [action if isinstance(action, dict) else vars(action) for action in task.actions]
    return [(f["name"], f["kwargs"]) for f in fields]


def ending_changes_data(env: Any) -> bool:
    """Upstream leaves a tool that ends the episode out of the goal, so a solution may call only a harmless one."""
    for task in env.tasks:
        for name, arguments in actions(task):
            if name in env.terminate_tools:
                try:
                    env.tools_map[name].invoke(data=env.data, **arguments)
                except Exception:
                    continue
    return bool(env.data != find(address(env.data_load_func))())


def describe(task: Any, ending: list[str], may_end: bool) -> dict[str, Any]:
    steps: list[dict[str, Any]] = [
        {"say": arguments["content"]} if name == "respond" else {"tool": name, "arguments": arguments}
        for name, arguments in actions(task)
    ]
    # Upstream replays the task's own words before it looks for phrases, and so finds any that they hold.
    given = [step["say"].lower().replace(",", "") for step in steps if "say" in step]
    phrases = [p for p in task.outputs if not any(p.lower() in words for words in given)]
    last = [step for step in steps if step.get("tool") in ending and may_end][:1]
    solution = [step for step in steps if step.get("tool") not in ending]
    if not last:
        solution.append({"say": "; ".join(phrases) or "Is there anything else?", "user": STOP})
    elif phrases:
        solution.append({"say": "; ".join(phrases)})
    return {"user": task.instruction, "solution": solution + last, "expect": {"phrases": phrases}}


def survey(domain: str) -> dict[str, Any]:
    envs = splits(domain)
    shared = settings(next(iter(envs.values())))
    tasks = []
    for split, env in envs.items():
        if settings(env) != shared:
            raise NotCarried(f"its split {split} has tools, data or a policy of its own")
        may_end = not ending_changes_data(env)
        for i, task in enumerate(env.tasks):
            tasks.append({"id": f"{split}-{i}", "split": split, **describe(task, env.terminate_tools, may_end)})
    return {"settings": shared, "tasks": tasks}


if __name__ == "__main__":
    report(survey)
