"""Which task each prompt of a training run plays."""

import itertools
import math
import random
from collections.abc import Iterator, Sequence

from .._types import Bundle


def splits(bundles: Sequence[Bundle]) -> dict[str, list[Bundle]]:
    """Group a suite's bundles by their top folder. With no `train` folder, all are for training."""
    found: dict[str, list[Bundle]] = {}
    for bundle in bundles:
        if not bundle.family:
            raise ValueError(f"{bundle.name} is a plain tool bundle, which has no reward to train on")
        folder, _, rest = bundle.name.partition("/")
        found.setdefault(folder if rest else "other", []).append(bundle)
    return found if "train" in found else {"train": list(bundles)}


def schedule(bundles: Sequence[Bundle], steps: int, prompts: int, seed: int, grow: bool) -> list[tuple[Bundle, int]]:
    """Return (bundle, seed) for each prompt of each step. Every visit to a bundle draws a fresh task.

    With `grow`, the steps are shared evenly among each family's sizes, from the smallest up.
    """
    rng = random.Random(seed)
    stages = _stages(bundles) if grow else [list(bundles)]
    if len(stages) > steps:
        raise ValueError(f"{steps} steps are too few for {len(stages)} sizes")
    streams = [_epochs(stage, rng) for stage in stages]
    return [
        (bundle, rng.getrandbits(53))
        for step in range(steps)
        for bundle in itertools.islice(streams[step * len(stages) // steps], prompts)
    ]


def _epochs(bundles: list[Bundle], rng: random.Random) -> Iterator[Bundle]:
    while True:
        yield from rng.sample(bundles, len(bundles))


def _stages(bundles: Sequence[Bundle]) -> list[list[Bundle]]:
    sizes: dict[str, set[int]] = {}
    for bundle in bundles:
        sizes.setdefault(bundle.family, set()).add(_size(bundle))
    ladders = {family: sorted(found) for family, found in sizes.items()}
    count = max(map(len, ladders.values()))
    if count == 1:
        raise ValueError("growing needs training bundles of one family in several sizes; see `orrery generate --size`")
    return [
        [b for b in bundles if _size(b) == ladders[b.family][stage * len(ladders[b.family]) // count]]
        for stage in range(count)
    ]


def _size(bundle: Bundle) -> int:
    return math.prod(n + 1 for n in bundle.size.values())
