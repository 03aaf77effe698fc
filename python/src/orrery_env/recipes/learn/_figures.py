"""The control's shuffle, and paired comparisons."""

import math
import random
from collections.abc import Mapping, Sequence
from statistics import NormalDist, fmean, stdev
from typing import NamedTuple

Rewards = Mapping[str, float | None]
"""By task. None is an episode that the host failed."""


def shuffled(rewards: Sequence[float | None], group: int, rng: random.Random) -> list[float | None]:
    """Deal each group's rewards out again at random. An episode with none keeps none."""
    if len(rewards) % group:
        raise ValueError(f"{len(rewards)} rewards are not whole groups of {group}")
    dealt = list(rewards)
    for start in range(0, len(rewards), group):
        paid = [i for i in range(start, start + group) if rewards[i] is not None]
        for to, source in zip(paid, rng.sample(paid, len(paid)), strict=True):
            dealt[to] = rewards[source]
    return dealt


class Comparison(NamedTuple):
    """Mean rewards over the tasks that both sides have one for, and the gain's 95% interval."""

    tasks: int
    base: float
    reward: float
    gain: float
    low: float
    high: float


def compare(base: Rewards, other: Rewards) -> Comparison:
    """Pair by task. The interval is the normal one, which needs some dozens of tasks."""
    pairs = [(a, b) for task, a in base.items() if a is not None and (b := other.get(task)) is not None]
    if len(pairs) < 2:
        raise ValueError(f"only {len(pairs)} of {len(base)} tasks have a reward on both sides")
    gains = [b - a for a, b in pairs]
    gain, margin = fmean(gains), NormalDist().inv_cdf(0.975) * stdev(gains) / math.sqrt(len(gains))
    before, after = map(fmean, zip(*pairs, strict=True))
    return Comparison(len(pairs), before, after, gain, gain - margin, gain + margin)


def mean(rewards: Sequence[float | None]) -> float | None:
    paid = [reward for reward in rewards if reward is not None]
    return fmean(paid) if paid else None
