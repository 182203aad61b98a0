"""What a config's guests and starts rerun, and when they are refused."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from wavecast.config import ConfigError
from wavecast.planning.plan import Run
from wavecast.planning.reports import Report
from wavecast.planning.sweeps import SweepPlan
from wavecast.stages.train import _current_start
from wavecast.training.storage import save_tensors

STUDY = """
run: [helmholtz_15hz, helmholtz_12hz]
models:
  mine: {model: "own_net:Net", modes: [3, 4], width: wide, nested: {rate: 1e-3}}
  tuned: {model: fno, start_from: {entry: fno, dataset: 15hz}}
experiments:
  helmholtz_15hz: {models: [fno, mine], seeds: [1, 2], families: []}
  helmholtz_12hz: {models: [tuned, fno], seeds: [2]}
"""
SWEEP = """
run_sweeps: [own]
sweeps: {own: {datasets: [ns_1d], models: [mine], depths: [3]}}
"""
STORED = "models: {tuned: {start_from: earlier}}"
TASK = {"kind": "wavefield", "sources": [[610, 10]]}
OWN_FILE = """
training_families: {own: {file: a.npy, spacing: 100}}
datasets: {15hz: {family: own, samples: {train: 2, validation: 2, test: 2}}}
"""


@pytest.fixture
def plan_of(plan_of, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own_net.py").write_text("import own_part\nraise SystemExit('imported')")
    Path("own_part.py").write_text("")
    store()
    return lambda *changes: plan_of(STUDY, *changes)


def store(**changes):
    record = {"model": "fno", "settings": {}, "task": TASK} | changes
    save_tensors(Path("earlier/model.safetensors"), {}, record)


def changed(before, plan):
    return {run[:2] for run in plan.runs if plan.train(*run) != before[run]}


def jobs(plan):
    return {run: plan.train(*run) for run in plan.runs}


def test_an_edit_to_a_guest_or_its_imports_retrains_it_alone(plan_of):
    before = jobs(plan_of())
    assert before["15hz", "mine", 1]["settings"]["keywords"]["nested"] == {"rate": 0.001}
    Path("unrelated.py").write_text("a = 1")
    assert not changed(before, plan_of())
    Path("own_part.py").write_text("a = 1")
    plan = plan_of()
    assert changed(before, plan) == {("15hz", "mine")}
    assert plan.train("15hz", "mine", 1)["data"] == before["15hz", "mine", 1]["data"]


def test_a_sweep_gives_a_guest_its_depth_and_follows_its_edits(plan_of):
    def trial():
        config = plan_of(SWEEP, "models: {mine: {depth_keyword: layers}}").config
        return SweepPlan(config).trial("ns_1d", "mine", 3, "0.001", 42)

    before = trial()
    assert before["settings"]["keywords"].keys() == {"modes", "width", "nested", "layers"}
    assert before["settings"]["keywords"]["layers"] == 3
    Path("own_part.py").write_text("a = 1")
    assert trial()["model_code"] != before["model_code"]


def test_planning_imports_neither_torch_nor_the_guest(plan_of, raw_config):
    code = (
        "import json, sys; from wavecast.planning.checks import checked_config;"
        "from wavecast.planning.plan import Plan;"
        "plan = Plan(checked_config(json.load(sys.stdin)));"
        "plan.digests(plan.runs); sys.exit('torch' in sys.modules)"
    )
    config = json.dumps(raw_config(STUDY, STORED))
    assert subprocess.run([sys.executable, "-c", code], input=config, text=True).returncode == 0


def test_a_run_follows_its_start_of_the_same_seed(plan_of):
    plan = plan_of()
    assert plan.parents("12hz", "tuned", "2") == [Run("15hz", "fno", 2)]
    longer = plan_of("datasets: {15hz: {samples: {train: 26000}}}")
    assert changed(jobs(plan), longer) == {("15hz", "fno"), ("15hz", "mine"), ("12hz", "tuned")}
    report = Report(plan, "helmholtz_12hz")
    assert "tuned starts from fno, trained on 15hz" in report.note
    assert list(report.activations) == ["fno"]  # which alone stands beside the paper's


def test_a_run_follows_the_contents_of_a_stored_start(plan_of):
    before = jobs(plan_of(STORED))
    store()
    assert not changed(before, plan_of(STORED))
    store(fingerprint="another")
    assert changed(before, plan_of(STORED)) == {("12hz", "tuned")}
    with pytest.raises(ValueError, match="has changed since this run began"):
        _current_start(before["12hz", "tuned", 2]["start"], [])


def test_what_a_start_has_seen_cannot_be_a_test_set(plan_of):
    np.save("a.npy", np.random.default_rng(0).uniform(2000, 3000, (15, 60)))
    family = "families: {mine: {file: a.npy, spacing: 100}}"
    scored = "experiments: {helmholtz_12hz: {families: [mine]}}"
    leak = "families.mine reaches .* but the start of models.tuned trains on x = 0 to"
    with pytest.raises(ConfigError, match=leak):
        plan_of(OWN_FILE, family, scored)
    plan_of(family, scored, STORED)
    store(provenance=plan_of(OWN_FILE).train("12hz", "tuned", 2))  # It passes on its own start's.
    with pytest.raises(ConfigError, match=leak):
        plan_of(family, scored, STORED)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (["models: {mine: {model: 'absent:Net'}}"], "mine.model: There is no module absent."),
        (["models: {mine: {model: own_net.Net}}"], "Name a network of your own like my_net:Net"),
        (["models: {mine: {made: 2024-01-01}}"], "made of own_net:Net is datetime.date"),
        (["models: {tuned: {width: 8}}"], "width is 36 there and 8 here"),
        (["models: {tuned: {width: 8}}", STORED], "width is 36 there and 8 here"),
        (["models: {tuned: {model: mean_field}}"], "no weights to fine-tune"),
        (["models: {tuned: {model: sfno}}"], "the weights of fno, not of sfno"),
        (["datasets: {12hz: {sources: [[1, 9], [5, 9]]}}"], "sources is 1 there and 2 here"),
        (["datasets: {12hz: {real_part: true, amplitude: [1, 0]}}", STORED], "real_part is False"),
        (["experiments: {helmholtz_12hz: {seeds: [3]}}"], "trains fno on 15hz from seed 3"),
        (["models: {tuned: {start_from: {entry: fnoo}}}"], "Did you mean fno?"),
        (["models: {tuned: {start_from: {model: fno}}}"], "must be a run's path, or {entry:"),
        (["models: {fno: {start_from: {entry: tuned, dataset: 12hz}}}"], "go in a circle"),
        (["models: {tuned: {start_from: fno}}"], "For that entry, write {entry: fno}"),
        (["models: {tuned: {start_from: elsewhere}}"], "no model.safetensors in elsewhere"),
        (["models: {tuned: {start_from: own_net.py}}"], "was not written by wavecast"),
        (["models: {tuned: {start_from: results/paper/runs}}"], "is a result of this study"),
        ([SWEEP, "models: {mine: {start_from: earlier}}"], "A sweep starts afresh"),
    ],
)
def test_a_fault_is_refused_before_any_job(plan_of, changes, message):
    with pytest.raises(ConfigError) as caught:
        plan_of(*changes)
    assert message in str(caught.value)
