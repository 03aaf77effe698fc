"""tau-bench's reward: the database is the solution's, and each phrase was said."""

from typing import Any


def check(task: dict[str, Any], steps: list[dict[str, Any]], matches: bool, end: str) -> dict[str, Any]:
    said = [step["say"].lower().replace(",", "") for step in steps if "say" in step]
    unsaid = [p for p in task["expect"]["phrases"] if not any(p.lower() in words for words in said)]
    stopped = bool(steps) and "###STOP###" in steps[-1].get("user", "")
    faults = []
    if end != "finished" and not stopped:
        faults.append("neither the user nor a tool ended the episode")
    if not matches:
        faults.append("the database is not the solution's")
    if unsaid:
        faults.append(f"never said: {'; '.join(unsaid)}")
    parts = {"database": float(matches), "phrases": float(not unsaid)}
    return {"reward": float(not faults), "parts": parts, "reason": "; ".join(faults)}
