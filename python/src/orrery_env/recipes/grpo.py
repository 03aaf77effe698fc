"""GRPO on a suite, with the settings of VHD-Play as defaults.

    accelerate launch -m orrery_env.recipes.grpo --suite suite --model_name_or_path MODEL --output_dir run

Every option of TRL's GRPOConfig and ModelConfig is taken too.
"""

import json
import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

from accelerate.utils import gather_object
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer, ModelConfig, TrlParser, get_peft_config

from .. import Bundle, Client, LocalServer
from ..trl import environment_factory, reward, row
from ._schedule import schedule, splits


@dataclass
class Config(GRPOConfig):
    suite: str = field(default="", metadata={"help": "A folder of bundles, or the URL of a server."})
    view: Literal["hidden", "informed", "written"] = "hidden"
    reward: Literal["clipped", "score"] = field(
        default="clipped", metadata={"help": "`score` is unclipped, and so still ranks a weak model's attempts."}
    )
    prompts: int = field(default=64, metadata={"help": "Tasks in each step. This sets the gradient accumulation."})
    grow: bool = field(default=False, metadata={"help": "Go through each family's sizes from the smallest up."})
    eval_bundles: int | None = field(default=None, metadata={"help": "The most bundles to play of each other split."})

    # The paper's settings.
    num_generations: int = 16
    max_steps: int = 34
    learning_rate: float = 2e-6
    scale_rewards: str = "none"
    beta: float = 0.0
    max_tool_calling_iterations: int = 1000

    # Ours. A completion holds every turn and result, and the completions table has each sample's trace.
    max_completion_length: int = 32768
    per_device_train_batch_size: int = 1
    lr_scheduler_type: str = "constant"
    num_generations_eval: int = 1
    shuffle_dataset: bool = False
    logging_steps: float = 1
    log_completions: bool = True
    num_completions_to_print: int = 0

    def __post_init__(self) -> None:
        if not self.suite:
            raise ValueError("give --suite")
        if self.reward != "clipped" and "://" in self.suite:
            raise ValueError("a server chooses its own reward: give --reward to `orrery serve`")
        samples = self.prompts * self.num_generations
        at_once = self.per_device_train_batch_size * int(os.environ.get("WORLD_SIZE", 1))
        if self.max_steps < 1 or samples < 1 or samples % at_once:
            raise ValueError(f"give at least one step, whose {samples} samples divide into batches of {at_once}")
        self.gradient_accumulation_steps = samples // at_once
        super().__post_init__()


class Run:
    """A trainer, with its tasks and its evaluation."""

    def __init__(self, client: Client, config: Config, model: Any, **trainer_options: Any) -> None:
        found = splits(client.bundles(tools=False))
        tasks = schedule(found.pop("train"), config.max_steps, config.prompts, config.seed, config.grow)
        self.splits = {
            name: _spread(bundles, config.eval_bundles) for name, bundles in found.items() if config.eval_bundles != 0
        }
        played = [bundle for bundle, _ in tasks] + [b for bundles in self.splits.values() for b in bundles]
        self._rewards: list[tuple[str, float | None]] = []
        self.trainer = GRPOTrainer(
            model,
            args=config,
            train_dataset=Dataset.from_list([row(bundle, seed) for bundle, seed in tasks]),
            environment_factory=environment_factory(client, view=config.view, only=(b.id for b in played)),
            reward_funcs=self.orrery,
            **trainer_options,
        )

    def orrery(self, **batch: Any) -> list[float | None]:
        """The reward function, which TRL logs under this name."""
        rewards = reward(**batch)
        self._rewards += zip(batch["environment"], rewards, strict=True)
        return rewards

    def evaluate(self) -> dict[str, Any]:
        """Play the pinned tasks of each split but `train`, and return the mean rewards."""
        # TRL names a completions table by its step, so this one would replace the last step's.
        logging, self.trainer.log_completions = self.trainer.log_completions, False
        try:
            return {name: self._evaluate(name, bundles) for name, bundles in self.splits.items()}
        finally:
            self.trainer.log_completions = logging

    def _evaluate(self, name: str, bundles: Sequence[Bundle]) -> dict[str, Any]:
        self._rewards.clear()
        self.trainer.evaluate(Dataset.from_list([row(b) for b in bundles]), metric_key_prefix=f"eval_{name}")
        # By bundle first, since several processes pad their last batch with repeats.
        by_bundle: dict[str, list[float]] = {}
        for bundle_id, earned in gather_object(self._rewards):
            if earned is not None:
                by_bundle.setdefault(bundle_id, []).append(earned)
        means = [(b.family, fmean(by_bundle[b.id])) for b in bundles if b.id in by_bundle]
        return {
            "bundles": len(means),
            "masked": len(bundles) - len(means),
            "reward": fmean(mean for _, mean in means) if means else None,
            "families": {family: fmean(m for f, m in means if f == family) for family in sorted(dict(means))},
        }


def _spread(bundles: list[Bundle], most: int | None) -> list[Bundle]:
    """Take bundles from each family in turn."""
    seen: dict[str, int] = {}
    turns = {}
    for bundle in bundles:
        turns[bundle.name] = seen[bundle.family] = seen.get(bundle.family, 0) + 1
    return sorted(bundles, key=lambda b: turns[b.name])[:most]


def main(argv: Sequence[str] | None = None) -> None:
    config, model = TrlParser((Config, ModelConfig)).parse_args_and_config(argv)
    if not model.model_name_or_path:
        raise SystemExit("give --model_name_or_path")
    config.model_init_kwargs = {
        "revision": model.model_revision,
        "attn_implementation": model.attn_implementation,
        "dtype": model.dtype,
        **(config.model_init_kwargs or {}),
    }
    out = Path(config.output_dir)
    out.mkdir(parents=True, exist_ok=True)
    traces = out / f"traces-{config.process_index}.jsonl"
    with ExitStack() as stack:
        source: str | LocalServer = config.suite
        if "://" not in config.suite:
            source = stack.enter_context(LocalServer(config.suite, traces=traces, reward=config.reward))
        run = Run(
            stack.enter_context(Client(source)), config, model.model_name_or_path, peft_config=get_peft_config(model)
        )
        run.trainer.train(resume_from_checkpoint=config.resume_from_checkpoint)
        run.trainer.save_model()
        results = json.dumps(run.evaluate(), indent=2)
    if run.trainer.is_world_process_zero():
        (out / "evaluation.json").write_text(results + "\n")
        print(results)


if __name__ == "__main__":
    main()
