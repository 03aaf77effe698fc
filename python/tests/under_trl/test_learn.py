"""`make learn`, too short to learn anything."""

import itertools
import json
from statistics import fmean

import pytest
from trl import GRPOTrainer

from orrery_env.recipes.learn import _arm
from orrery_env.recipes.learn.__main__ import _recipe_flags, main
from support import read_lines


@pytest.fixture(scope="module")
def learnt(tmp_path_factory):
    out = tmp_path_factory.mktemp("learn")
    main([f"--out={out}", "--seed=100", "--renderings=8", "--demonstrations=800", "--tasks=12", "--max_steps=2"])
    return out


def test_the_figures_are_those_of_the_servers_traces(learnt):
    results = json.loads((learnt / "results.json").read_text())
    found = {(row["split"], row["player"], row["against"]): row for row in results["comparisons"]}
    held_out = {row["seed"] for row in read_lines(learnt / "selection.jsonl") if "seed" in row}
    for arm in ("run", "control"):
        traces = read_lines(learnt / arm / "traces-0.jsonl")
        trained = [trace for trace in traces if trace["seed"] not in held_out]
        assert all(trace["name"].startswith("train/") for trace in trained)
        assert sum(trace["end"] == "finished" for trace in trained) > len(trained) / 2
        steps = itertools.batched(trained, len(trained) // 2)
        assert results["curves"][arm] == pytest.approx([fmean(t["reward"] for t in step) for step in steps])
        for split, folder in (("held-out", "train/"), ("reworded", "reworded/")):
            earned = [t["reward"] for t in traces if t["seed"] in held_out and t["name"].startswith(folder)]
            row = found[split, arm, "start"]
            assert (row["tasks"], row["reward"]) == (12, pytest.approx(fmean(earned[-12:])))
            if arm == "run":
                assert len(earned) == 24 and row["base"] == pytest.approx(fmean(earned[:12]))
    assert "<polyline" in (learnt / "reward.svg").read_text()


def test_the_controls_loss_gets_each_groups_rewards_in_another_order(learnt, tmp_path, monkeypatch):
    given, compute_loss = [], GRPOTrainer.compute_loss

    def watched(self, model, inputs, **options):
        if model.training:
            rows = (inputs[name].tolist() for name in ("prompt_ids", "completion_ids", "advantages"))
            given.extend(zip(*rows, strict=True))
        return compute_loss(self, model, inputs, **options)

    monkeypatch.setattr(GRPOTrainer, "compute_loss", watched)
    seen = {}
    for arm in ("run", "control"):
        flags = ["--max_steps=1", "--eval_bundles=0", f"--output_dir={tmp_path / arm}"]
        _arm.main(arm, *_recipe_flags(learnt, 100, None), *flags)
        seen[arm] = sorted((prompt, played, round(advantage, 4)) for prompt, played, advantage in given)
        given.clear()
    run, control = seen.values()
    assert [sample[:2] for sample in run] == [sample[:2] for sample in control] and run != control
    assert sorted(sample[::2] for sample in run) == sorted(sample[::2] for sample in control)
