"""One arm of the experiment: the GRPO recipe, which here also keeps each episode's reward.

The first argument is `run` or `control`, and the rest are the recipe's.
"""

import collections
import json
import random
import sys
from pathlib import Path
from typing import Any

from ...trl import outcome
from ..grpo import Run, _started
from ._figures import mean, shuffled
from ._tasks import clipped


class Arm(Run):
    def __init__(self, *given: Any, **named: Any) -> None:
        super().__init__(*given, **named)
        self.steps: dict[int, list[float | None]] = collections.defaultdict(list)
        self._evaluated: dict[str, dict[str, float | None]] = {}
        self._split_of = {(p.bundle.id, p.seed): split for split, picks in self.splits.items() for p in picks}

    def orrery(self, **batch: Any) -> list[float | None]:
        rewards = super().orrery(**batch)
        # A failed episode is not asked again.
        ended = zip(batch["environments"], rewards, strict=True)
        earned = [None if paid is None else clipped(outcome(environment)) for environment, paid in ended]
        if self.trainer.model.training:
            self.steps[self.trainer.state.global_step] += earned
            return self.taught(rewards)
        for bundle, seed, reward in zip(batch["environment"], batch["seed"], earned, strict=True):
            self._evaluated[self._split_of[bundle, seed]][str(seed)] = reward
        return rewards

    def taught(self, rewards: list[float | None]) -> list[float | None]:
        """Return the rewards that the loss is given."""
        return rewards

    def held_out(self) -> dict[str, dict[str, float | None]]:
        """Evaluate, and return each split's rewards by their tasks' seeds."""
        self._evaluated = {split: {} for split in self.splits}
        self.evaluate()
        return self._evaluated


class Control(Arm):
    def taught(self, rewards: list[float | None]) -> list[float | None]:
        config = self.trainer.args
        rng = random.Random(f"control {config.seed} {self.trainer.state.global_step}")
        return shuffled(rewards, config.num_generations, rng)


def main(name: str, *argv: str) -> None:
    with _started({"run": Arm, "control": Control}[name], argv) as arm:
        # Both start from one model, so one of them evaluates it.
        before = arm.held_out() if name == "run" else None
        arm.trainer.train()
        arm.trainer.save_model()
        found = {"before": before, "curve": [mean(step) for step in arm.steps.values()], "after": arm.held_out()}
        Path(arm.trainer.args.output_dir, "rewards.json").write_text(json.dumps(found) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
