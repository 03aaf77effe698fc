"""Warm up a tiny model, train it by GRPO beside a control, and compare both with where they began.

    python -m orrery_env.recipes.learn --seed 1 --out runs/learn-1

Other options go to the GRPO recipe, in both arms.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ... import Client
from . import _tasks as tasks
from ._figures import Rewards, compare, mean
from ._plot import plot

# The recipe's settings. Both arms get the same.
_SHARED = {"reward": "shaped", "save_strategy": "no", "report_to": "none", "disable_tqdm": True}
_TINY = {
    "max_steps": 150,
    "prompts": 8,
    "num_generations": 4,
    "per_device_train_batch_size": 32,
    "per_device_eval_batch_size": 64,
    "learning_rate": 2e-4,
    "lr_scheduler_type": "linear",
    "warmup_steps": 10,
    "max_completion_length": 160,
    "max_tool_calling_iterations": tasks.LOTS,
    "generation_kwargs": '{"max_new_tokens": 8}',
    # A stray token has a far larger gradient than a decision. Sampling them wore away the model's calls.
    "min_p": 0.05,
    "use_cpu": True,
    "bf16": False,
    "gradient_checkpointing": False,
    "log_completions": False,
    "logging_steps": 10,
}
_PRETRAINED = {
    "max_steps": 60,
    "prompts": 8,
    "num_generations": 8,
    "per_device_train_batch_size": 4,
    "per_device_eval_batch_size": 16,
    "max_completion_length": 2048,
    "max_tool_calling_iterations": 12,
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m orrery_env.recipes.learn",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--out", type=Path, required=True, help="a new folder")
    parser.add_argument("--seed", type=int, default=1, help="draws the bundles, the tasks, the weights and the samples")
    parser.add_argument("--model", help="a pretrained model to train on a GPU, with no warm-up")
    parser.add_argument("--renderings", type=int, default=48, help="bundles, of which a quarter are held out")
    parser.add_argument("--demonstrations", type=int, default=3600, help="plays of `random` to warm up on")
    parser.add_argument("--tasks", type=int, default=256, help="held-out tasks")
    return parser


@contextmanager
def _running(module: str, arguments: Sequence[object], log: Path, threads: int | None) -> Iterator[None]:
    """Run a module beside the block, and wait for it at the end. If the block fails, it is stopped."""
    command = [sys.executable, "-u", "-m", f"{__package__}.{module}", *map(str, arguments)]
    limits = {"OMP_NUM_THREADS": str(threads), "TOKENIZERS_PARALLELISM": "false"} if threads else {}
    with log.open("w") as out, subprocess.Popen(command, stdout=out, stderr=out, env=os.environ | limits) as process:
        try:
            yield
            process.wait()
        finally:
            process.terminate()
    if process.returncode:
        raise SystemExit("\n".join([*log.read_text(errors="replace").splitlines()[-20:], f"that ends {log}"]))


def _best_fixed_rule(suite: Path, held_out: Sequence[tasks.Task]) -> tuple[str, Rewards]:
    # A rule earns the same in any rendering.
    played = [task for task in held_out if task.split == tasks.SPLITS[0]]
    with Client(suite) as client:
        rules = tasks.fixed_rules(client, played)
    best = max(rules, key=lambda rule: mean(rules[rule]) or 0)
    return best, {str(task.seed): reward for task, reward in zip(played, rules[best], strict=True)}


def _recipe_flags(out: Path, seed: int, model: str | None) -> list[str]:
    given = {"suite": out / "suite", "selection": out / "selection.jsonl", "seed": seed}
    settings = {**_SHARED, **(_PRETRAINED if model else _TINY), **given, "model_name_or_path": model or out / "warm"}
    return [f"--{name}={value}" for name, value in settings.items()]


def _train(out: Path, flags: Sequence[str], side_by_side: bool) -> None:
    with ExitStack() as stack:
        for arm in ("run", "control"):
            argv = [arm, *flags, f"--output_dir={out / arm}"]
            stack.enter_context(_running("_arm", argv, out / f"{arm}.log", 1 if side_by_side else None))
            if not side_by_side:
                stack.close()


def _report(out: Path, seed: int, rule: str, fixed: Rewards) -> str:
    run, control = (json.loads((out / arm / "rewards.json").read_text()) for arm in ("run", "control"))
    lines = ["| Tasks | Player | Against | Pairs | Its reward | Theirs | Gain | 95% interval |", "|---" * 8 + "|"]
    rows = []
    for split in tasks.SPLITS:
        players = {"run": run["after"][split], "control": control["after"][split]}
        players |= {"start": run["before"][split], "fixed rule": fixed}
        for player, base in (("run", "start"), ("control", "start"), ("run", "control"), ("run", "fixed rule")):
            c = compare(players[base], players[player])
            rows.append({"split": split, "player": player, "against": base, **c._asdict()})
            figures = f"{c.tasks} | {c.reward:.3f} | {c.base:.3f} | {c.gain:+.3f} | {c.low:+.3f} to {c.high:+.3f}"
            lines.append(f"| {split} | {player} | {base} | {figures} |")
    curves = {"run": run["curve"], "control": control["curve"]}
    results = {"seed": seed, "fixed_rule": rule, "comparisons": rows, "curves": curves}
    (out / "results.json").write_text(json.dumps(results, indent=2) + "\n")
    title = f"Mean reward of the training episodes, seed {seed}"
    (out / "reward.svg").write_text(plot(title, curves, mean(list(fixed.values())) or 0))
    return "\n".join([*lines, "", f"The best fixed rule is: {rule}. The plot is {out / 'reward.svg'}."])


def main(argv: Sequence[str] | None = None) -> None:
    parser = _parser()
    options, flags = parser.parse_known_args(argv)
    out, suite, began = options.out, options.out / "suite", time.monotonic()
    for name, least in {"seed": 0, "renderings": 4, "demonstrations": 1, "tasks": 2}.items():
        if getattr(options, name) < least:
            parser.error(f"--{name} must be at least {least}")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        parser.error(f"{out} is in use; remove it, or give another --out")

    def say(stage: str) -> None:
        print(f"[{time.monotonic() - began:4.0f} s] {stage}", flush=True)

    say("making the bundles")
    tasks.make_suite(suite, options.seed, options.renderings)
    held_out = tasks.hold_out(suite, options.seed, options.tasks, out / "selection.jsonl")
    with ExitStack() as stack:
        if not options.model:
            say(f"warming up on random play; see {out / 'warm.log'}")
            rows = out / "demonstrations.jsonl"
            tasks.demonstrate(suite, options.seed, options.demonstrations, rows)
            stack.enter_context(_running("_warm_up", [rows, out / "warm", options.seed], out / "warm.log", 1))
        rule, fixed = _best_fixed_rule(suite, held_out)
    say(f"training; see {out / 'run.log'} and {out / 'control.log'}")
    _train(out, [*_recipe_flags(out, options.seed, options.model), *flags], side_by_side=not options.model)
    say("done")
    print(_report(out, options.seed, rule, fixed))


if __name__ == "__main__":
    main()
