import pytest

from orrery_env import Bundle
from orrery_env.recipes._schedule import schedule, splits


def bundle(name, family="knapsack", **size):
    return Bundle(name, name, family, size=size)


def test_each_epoch_plays_every_bundle_on_a_fresh_task():
    bundles = [bundle(str(n)) for n in range(6)]
    tasks = schedule(bundles, steps=3, prompts=4, seed=1, grow=False)
    assert sorted(b.name for b, _ in tasks[:6]) == sorted(b.name for b, _ in tasks[6:]) == list("012345")
    assert len({seed for _, seed in tasks}) == 12
    assert tasks == schedule(bundles, 3, 4, 1, False) != schedule(bundles, 3, 4, 2, False)


def test_growing_climbs_each_familys_own_sizes():
    bundles = [bundle("large", items=11), bundle("small", items=6), bundle("only", "routing", stops=8)]
    names = [b.name for b, _ in schedule(bundles, steps=4, prompts=2, seed=0, grow=True)]
    assert (set(names[:4]), set(names[4:])) == ({"small", "only"}, {"large", "only"})
    with pytest.raises(ValueError, match="several sizes"):
        schedule(bundles[1:], 4, 2, 0, True)


def test_only_the_train_folder_is_trained_on():
    found = splits([bundle(name) for name in ("train/a", "train/big/b", "unseen/c", "training")])
    assert {k: len(v) for k, v in found.items()} == {"train": 2, "unseen": 1, "other": 1}
    assert list(splits([bundle("a"), bundle("x/b")])) == ["train"]
