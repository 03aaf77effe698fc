"""Prints what one domain of tau2 consists of, or why it cannot be carried."""

import inspect
import os
import sys
from collections.abc import Callable
from typing import Any

import tau2_harness as harness
from survey_report import NotCarried, report

BASES = {"DB", "ENV_ASSERTION", "ACTION", "COMMUNICATE", "NL_ASSERTION"}
opened: list[str] = []


def note_file(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and isinstance(arguments[0], str | os.PathLike):
        opened.append(os.path.relpath(arguments[0]))


def reading(work: Callable[[], Any]) -> tuple[Any, set[str]]:
    """Returns what some work returns, and the files that it opened."""
    opened.clear()
    return work(), set(opened)


def list_tasks(module: Any) -> list[tuple[Any, str]]:
    """Returns each task with the smallest split that holds it, since "base" holds those of the others."""
    splits = module.get_tasks_split() or {} if hasattr(module, "get_tasks_split") else {}
    by_size = sorted(splits, key=lambda name: (name == "base", len(splits[name])))
    listed = module.get_tasks(None) if inspect.signature(module.get_tasks).parameters else module.get_tasks()
    return [(task, next((name for name in by_size if task.id in splits[name]), "")) for task in listed]


def why_left(task: Any) -> str | None:
    criteria, initial = task.evaluation_criteria, task.initial_state
    if initial and initial.message_history:
        return "start in the middle of a conversation"
    if criteria is None:
        return None
    basis = {kind.value for kind in criteria.reward_basis}
    if "NL_ASSERTION" in basis and criteria.nl_assertions:
        return "need a model to judge their reward"
    if basis - BASES:
        return f"have the unknown reward basis {min(basis - BASES)}"
    if any(action.requestor != "assistant" for action in criteria.actions or []):
        return "have the user call a tool"
    return None


def describe(task: Any, split: str) -> dict[str, Any]:
    criteria = task.evaluation_criteria or harness.tasks.EvaluationCriteria(reward_basis=[])
    phrases = criteria.communicate_info or []
    solution = [{"tool": action.name, "arguments": action.arguments} for action in criteria.actions or []]
    solution.append({"say": "; ".join(phrases) or "Is there anything else?", "user": "###STOP###"})
    # As text, since a merge patch would drop the nulls in it.
    initial = task.initial_state and task.initial_state.model_dump_json()
    return {
        "id": task.id,
        "split": split,
        **({"patch": {"initial": initial}} if initial else {}),
        "user": str(task.user_scenario),
        "solution": solution,
        "expect": {"criteria": criteria.model_dump(mode="json", exclude={"nl_assertions"}), "initial": initial},
    }


def hashes_as_usual(env: Any) -> bool:
    """Reports whether databases that orrery.same finds equal must have equal hashes."""
    if type(env).get_db_hash is not harness.Environment.get_db_hash:
        return False
    if type(env.tools).get_db_hash is not harness.toolkit.ToolKitBase.get_db_hash:
        return False
    modules = [module for name, module in sys.modules.items() if name.startswith("tau2.domains.")]
    classes = [value for module in modules for value in vars(module).values() if isinstance(value, type)]
    # A model keeps extra fields outside its __dict__.
    return all(getattr(c, "model_config", {}).get("extra") != "allow" for c in classes)


def survey(name: str) -> dict[str, Any]:
    module = harness.domain(name)
    env, needed = reading(module.get_environment)
    if env.user_tools is not None and env.user_tools.tools:
        raise NotCarried("its user has tools")
    if not hasattr(env.tools.db, "model_dump"):
        raise NotCarried("its tools have no database")
    if module.get_environment().tools.db is env.tools.db:
        raise NotCarried("its environments share one database, so a play could not be told from the solution")
    listed, answers = reading(lambda: list_tasks(module))
    tasks = []
    left: dict[str, list[str]] = {}
    for task, split in listed:
        if why := why_left(task):
            left.setdefault(why, []).append(task.id)
        else:
            tasks.append(describe(task, split))
    notes = [
        f"{len(ids)} of {len(listed)} tasks {why}, and are left out: {', '.join(ids)}" for why, ids in left.items()
    ]
    if not tasks:
        raise NotCarried("; ".join(notes) or "it has no tasks")
    judged = [t for t, _ in listed if not why_left(t) and t.evaluation_criteria and t.evaluation_criteria.nl_assertions]
    if judged:
        notes.append(
            f"a judge's criteria for {len(judged)} of the tasks, which upstream leaves out of their reward too"
        )
    shown = [tool.openai_schema["function"] for tool in env.get_tools()]
    if len(shown) != len(env.tools.tools):
        raise NotCarried("it has tools that the agent must discover")
    modules = [getattr(m, "__file__", None) for n, m in sys.modules.items() if n.startswith("tau2.")]
    return {
        "settings": {"domain": name, "tools": shown, "usual_hash": hashes_as_usual(env)},
        "tasks": tasks,
        "not_carried": notes,
        "needed": sorted(needed | {os.path.relpath(file) for file in modules if file}),
        "answers": sorted(answers - needed),
    }


if __name__ == "__main__":
    sys.addaudithook(note_file)
    report(survey)
