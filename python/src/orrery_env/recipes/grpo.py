"""GRPO on a suite, with the settings of VHD-Play as defaults.

    accelerate launch -m orrery_env.recipes.grpo --suite suite --model_name_or_path MODEL --output_dir run

Every option of TRL's GRPOConfig and ModelConfig is taken too.
"""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from accelerate.utils import gather_object
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer, ModelConfig, TrlParser, get_peft_config

from .. import Client, LocalServer
from .._addresses import names_servers
from ..mixes import trl_rows
from ..trl import _factories, _picked, _readable, reward, row, with_curriculum
from ._checkpoints import KeepCurriculum
from ._evaluation import Play, spread, summarise
from ._schedule import Pick, schedule, selected, splits, training_mix


@dataclass
class Config(GRPOConfig):
    suite: str = field(default="", metadata={"help": "A folder of bundles, or servers' URLs joined by commas."})
    selection: str | None = field(default=None, metadata={"help": "A file of `orrery select`: the tasks and splits."})
    view: Literal["hidden", "informed", "written"] = "hidden"
    reward: Literal["clipped", "score", "shaped"] = field(
        default="clipped", metadata={"help": "`shaped` and `score` still rank a weak model's attempts."}
    )
    prompts: int = field(default=64, metadata={"help": "Tasks in each step. This sets the gradient accumulation."})
    grow: bool = field(default=False, metadata={"help": "Go through each family's sizes from the smallest up."})
    mix: str | None = field(
        default=None, metadata={"help": "The server picks tasks from these, as in routing=2,knapsack. `.` is all."}
    )
    curriculum: str | None = field(default=None, metadata={"help": "Names the run's curriculum on a shared server."})
    eval_bundles: int | None = field(default=None, metadata={"help": "The most tasks to play of each other split."})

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

    user_model: str | None = field(default=None, metadata={"help": "Plays the user, in tasks that have a brief."})
    user_base_url: str | None = field(default=None, metadata={"help": "The user model's server."})

    def __post_init__(self) -> None:
        if not self.suite:
            raise ValueError("give --suite")
        if self.reward != "clipped" and names_servers(self.suite):
            raise ValueError("a server chooses its own reward: give --reward to `orrery serve`")
        if (self.user_model or self.user_base_url) and names_servers(self.suite):
            raise ValueError("a server has its own user: give --user-model to `orrery serve`")
        if self.mix and self.grow:
            raise ValueError("--mix chooses sizes itself, so it takes no --grow")
        if self.mix and self.selection and names_servers(self.suite):
            raise ValueError("a mix keeps to --selection only on the recipe's own servers, so give a folder as --suite")
        if self.mix and not names_servers(self.suite) and self.prompts % int(os.environ.get("WORLD_SIZE", 1)):
            raise ValueError("a group must stay on one server: give --prompts that the processes divide, or a URL")
        samples = self.prompts * self.num_generations
        at_once = self.per_device_train_batch_size * int(os.environ.get("WORLD_SIZE", 1))
        if self.max_steps < 1 or samples < 1 or samples % at_once:
            raise ValueError(f"give at least one step, whose {samples} samples divide into batches of {at_once}")
        self.gradient_accumulation_steps = samples // at_once
        super().__post_init__()


class Run:
    """A trainer, with its tasks and its evaluation."""

    def __init__(self, client: Client, config: Config, model: Any, **trainer_options: Any) -> None:
        bundles = client.bundles(config.view)
        factories = _factories(client, _readable(bundles), config.view)
        found = selected(bundles, config.selection) if config.selection else splits(bundles, client.tasks)
        train = [pick for pick in found.pop("train") if not pick.bundle.failure]
        if config.mix:
            mix = config.mix if config.selection else training_mix(config.mix, bundles)
            rows = trl_rows(mix, config.max_steps * config.prompts, seed=config.seed, curriculum=config.curriculum)
            _picked(client.pick, rows[:1], 0)  # a bad mix fails before the model is loaded
        else:
            tasks = schedule(train, config.max_steps, config.prompts, config.seed, config.grow)
            train, rows = [pick for pick, _ in tasks], [row(pick.bundle, seed, task=pick.task) for pick, seed in tasks]
        self.splits = {
            name: spread(picks, config.eval_bundles) for name, picks in found.items() if config.eval_bundles != 0
        }
        played = train + [pick for picks in self.splits.values() for pick in picks]
        self._plays: list[Play] = []
        self.trainer = (with_curriculum(GRPOTrainer, client) if config.mix else GRPOTrainer)(
            model,
            args=config,
            train_dataset=Dataset.from_list(rows),
            environment_factory={bundle.id: factories[bundle.id] for bundle, *_ in played if not bundle.failure},
            reward_funcs=self.orrery,
            **trainer_options,
        )
        if config.mix:
            self.trainer.add_callback(KeepCurriculum(client, config))

    def orrery(self, **batch: Any) -> list[float | None]:
        """The reward function, which TRL logs under this name."""
        rewards = reward(**batch)
        if self.trainer.model.training:
            return rewards
        for env, bundle, task, seed, earned in zip(
            batch["environments"], batch["environment"], batch["task"], batch["seed"], rewards, strict=True
        ):
            self._plays.append(Play(bundle, task, earned, bool(env._outcome and env._outcome.fault), seed))
        return rewards

    def evaluate(self) -> dict[str, Any]:
        """Play the pinned and listed tasks of each split but `train`, and return the mean rewards."""
        # TRL names a completions table by its step, so this one would replace the last step's.
        logging, self.trainer.log_completions = self.trainer.log_completions, False
        try:
            return {name: self._evaluate(name, picks) for name, picks in self.splits.items()}
        finally:
            self.trainer.log_completions = logging

    def _evaluate(self, name: str, picks: Sequence[Pick]) -> dict[str, Any]:
        self._plays.clear()
        if rows := [row(bundle, seed, task=task) for bundle, task, seed, _ in picks if not bundle.failure]:
            self.trainer.evaluate(Dataset.from_list(rows), metric_key_prefix=f"eval_{name}")
        return summarise(picks, gather_object(self._plays))


_Kind = TypeVar("_Kind", bound=Run)


@contextmanager
def _started(kind: type[_Kind], argv: Sequence[str] | None) -> Iterator[_Kind]:
    """Make the run that a command line asks for, with its server."""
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
        if not names_servers(config.suite):
            names = ("reward", "selection", "user_model", "user_base_url")
            options = {name: getattr(config, name) for name in names}
            source = stack.enter_context(LocalServer(config.suite, traces=traces, **options))
        client = stack.enter_context(Client(source))
        yield kind(client, config, model.model_name_or_path, peft_config=get_peft_config(model))


def main(argv: Sequence[str] | None = None) -> None:
    with _started(Run, argv) as run:
        config = run.trainer.args
        run.trainer.train(resume_from_checkpoint=config.resume_from_checkpoint)
        run.trainer.save_model()
        results = json.dumps(run.evaluate(), indent=2)
        # Closing the server raises if it lost a trace, which must not lose these too.
        if run.trainer.is_world_process_zero():
            Path(config.output_dir, "evaluation.json").write_text(results + "\n")
            print(results)


if __name__ == "__main__":
    main()
