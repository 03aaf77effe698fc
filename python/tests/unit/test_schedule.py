import pytest

from orrery_env import Bundle, OrreryError, Task
from orrery_env.recipes._evaluation import Play, spread, summarise
from orrery_env.recipes._schedule import Pick, schedule, splits


def bundle(name, family="knapsack", **size):
    return Bundle(name, name, family, size=size)


def listed(name: str) -> Bundle:
    return Bundle(name, name, "", listed=True)


def tasks(_: str) -> list[Task]:
    return [Task("a", "train"), Task("b", "test"), Task("c")]


def test_each_epoch_plays_every_bundle_on_a_fresh_task():
    picks = [Pick(bundle(str(n))) for n in range(6)]
    played = schedule(picks, steps=3, prompts=4, seed=1, grow=False)
    names = [pick.bundle.name for pick, _ in played]
    assert sorted(names[:6]) == sorted(names[6:]) == list("012345")
    assert len({seed for _, seed in played}) == 12
    assert played == schedule(picks, 3, 4, 1, False) != schedule(picks, 3, 4, 2, False)


def test_growing_climbs_each_familys_own_sizes():
    bundles = [bundle("large", items=11), bundle("small", items=6), bundle("only", "routing", stops=8)]
    picks = [Pick(b) for b in bundles]
    names = [pick.bundle.name for pick, _ in schedule(picks, steps=4, prompts=2, seed=0, grow=True)]
    assert (set(names[:4]), set(names[4:])) == ({"small", "only"}, {"large", "only"})
    with pytest.raises(ValueError, match="several sizes"):
        schedule(picks[1:], 4, 2, 0, True)


def test_only_the_train_folder_is_trained_on():
    found = splits([bundle(name) for name in ("train/a", "train/big/b", "unseen/c", "training")], tasks)
    assert {k: len(v) for k, v in found.items()} == {"train": 2, "unseen": 1, "other": 1}
    assert list(splits([bundle("a"), bundle("x/b")], tasks)) == ["train"]


def test_a_listed_task_is_held_out_by_its_split_or_its_folder() -> None:
    def names(*bundles: Bundle) -> dict[str, list[str | None]]:
        return {name: [pick.task for pick in picks] for name, picks in splits(bundles, tasks).items()}

    assert names(listed("desk"), bundle("routing")) == {"train": ["a", "c", None], "test": ["b"]}
    held_out = {"unseen/train": ["a"], "unseen/test": ["b"], "unseen": ["c"]}
    assert names(bundle("train/routing"), listed("unseen/desk")) == {"train": [None], **held_out}
    with pytest.raises(ValueError, match=r"nothing readable.*\['test'\]"):
        splits([listed("desk")], lambda _: [Task("b", "test")])
    with pytest.raises(ValueError, match="plain tool bundle"):
        splits([bundle("notes", "")], tasks)


def test_a_mean_is_over_the_tasks_that_have_a_reward() -> None:
    broken = Bundle("broken", "broken", "", failure=OrreryError("bad_bundle", "torn"))
    picks = splits([listed("desk"), bundle("sack"), broken], lambda _: [Task(name) for name in "abc"])["train"]
    assert [pick.bundle.name for pick in spread(picks, 3)] == ["desk", "sack", "broken"]
    plays = [Play("desk", "a", 1), Play("desk", "a", 1), Play("desk", "b", 0, True), Play("desk", "c", None)]
    assert summarise(picks, [*plays, Play("sack", None, 0.2)]) == {
        "bundles": 2,
        "tasks": 3,
        "masked": 2,
        "checker_faults": 1,
        "reward": pytest.approx(0.4),
        "families": {"desk": 0.5, "knapsack": 0.2},
    }
