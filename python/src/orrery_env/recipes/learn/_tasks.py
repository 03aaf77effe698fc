"""The experiment's bundles, its weak demonstrations, and the rules that read nothing."""

import itertools
import json
import random
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ... import Client, Outcome
from ..._program import program

FAMILY = Path(__file__).with_name("lots.family")
STYLE = "commit=direct,keys=ids,lists=long,units=bare,format=table,refusals=terse,totals=none"
LOTS = 4
SPLITS = ("held-out", "reworded")


class Task(NamedTuple):
    bundle: str
    """Its name in the suite."""
    seed: int
    split: str


def _orrery(*arguments: object) -> None:
    subprocess.run([program(), *map(str, arguments)], check=True)


def make_suite(suite: Path, seed: int, renderings: int) -> None:
    """Render the family many times, each from its own passage, and move a quarter from `train` to `reworded`."""
    flags = ("--family", FAMILY, "--size", f"lots={LOTS}", "--style", STYLE, "--count", renderings, "--seed", seed)
    _orrery("generate", "--out", suite / "train", *flags)
    (suite / "reworded").mkdir()
    for bundle in sorted((suite / "train").glob("*.orrery"))[3::4]:
        bundle.rename(suite / "reworded" / bundle.name)


def _names(suite: Path, folder: str) -> list[str]:
    return sorted(f"{folder}/{bundle.stem}" for bundle in (suite / folder).glob("*.orrery"))


def hold_out(suite: Path, seed: int, count: int, selection: Path) -> list[Task]:
    """Draw tasks, and write the selection that plays each in a training rendering and in a reworded one."""
    rng = random.Random(f"held out {seed}")
    seeds = [rng.getrandbits(53) for _ in range(count)]
    tasks = [
        Task(bundle, drawn, split)
        for split, folder in zip(SPLITS, ("train", "reworded"), strict=True)
        for bundle, drawn in zip(itertools.cycle(_names(suite, folder)), seeds)
    ]
    rows = [{"bundle": name, "fresh": True} for name in _names(suite, "train")] + [task._asdict() for task in tasks]
    selection.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return tasks


def demonstrate(suite: Path, seed: int, count: int, rows: Path) -> None:
    """Write about `count` plays of `random` as conversations, whatever they earned."""
    train, traces = suite / "train", rows.with_suffix(".traces.jsonl")
    each = max(count // len(_names(suite, "train")), 1)
    _orrery("rollout", train, "--policy", "random", "--tasks", each, "--seed", seed, "--out", traces)
    _orrery("export", traces, "--bundles", train, "--format", "chat", "--out", rows)


def clipped(outcome: Outcome | None) -> float | None:
    """Return the default reward, whichever the server paid."""
    return None if outcome is None or outcome.score is None else min(max(outcome.score, 0.0), 1.0)


def fixed_rules(client: Client, tasks: Sequence[Task]) -> dict[str, list[float | None]]:
    """Play every sequence of buying and skipping. Whatever reads nothing is a mixture of these."""
    rules = itertools.product(("buy", "skip"), repeat=LOTS)
    return {", ".join(rule): [_play(client, task, rule) for task in tasks] for rule in rules}


def _play(client: Client, task: Task, calls: Iterable[str]) -> float | None:
    with client.start(task.bundle, seed=task.seed) as episode:
        client.batch([(episode, tool, {}) for tool in calls])
        return clipped(episode.outcome())
