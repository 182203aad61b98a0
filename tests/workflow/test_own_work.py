"""The example of users' own networks, at a tiny size: on a user's file, and fine-tuned."""

import re
import shutil
import sys

import numpy as np
import pandas as pd
import yaml

SMALLER = """
study: own_network
training_families: {own: {file: model.npy, spacing: 100}}
datasets: {15hz: {family: own, samples: {train: 4, validation: 2, test: 2}}}
models:
  their_fno: {n_modes: [4, 4], hidden_channels: 4, n_layers: 1}
  my_net: {width: 4, depth: 2}
  tuned:
    model: "examples.my_net:Net"
    width: 4
    depth: 2
    start_from: {entry: my_net}
experiments: {helmholtz_15hz: {models: [their_fno, my_net, tuned], families: []}}
"""
ERRORS = "results/own_network/tables/errors.csv"


def test_guests_train_on_a_file_and_an_edit_reruns_only_what_follows(
    tmp_path, new_workflow, repository, merged, monkeypatch
):
    shutil.copytree(repository / "examples", tmp_path / "examples")
    np.save(tmp_path / "model.npy", np.random.default_rng(0).uniform(2000, 3000, (16, 50)))
    files = [repository / "examples/own_network.yaml", repository / "tests/workflow/tiny.yaml"]
    config = merged(*(yaml.safe_load(text) for text in (*(f.read_text() for f in files), SMALLER)))
    change = yaml.safe_dump(config)

    new_workflow.run(ERRORS, change=change)
    errors = pd.read_csv(tmp_path / ERRORS).set_index("variant")
    assert errors.loc["their_fno", ["model", "depth"]].tolist() == ["neuralop.models:FNO", 1]
    assert len(errors) == 3 and np.isfinite(errors["rel_l2"]).all()
    runs = tmp_path / "results/own_network/runs/15hz"
    first, tuned = (pd.read_csv(runs / f"{n}/seed_1/history.csv") for n in ("my_net", "tuned"))
    # From scratch, one seed would give both the same losses.
    assert tuned["train_loss"][0] < first["train_loss"].min()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    manual, names = (repository / "docs/own-network.md").read_text(), {}
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, names)
    assert names["model"].record["settings"]["keywords"] == {"width": 4, "depth": 2}

    with (tmp_path / "examples/my_net.py").open("a") as file:
        file.write("EDITED = True\n")
    pending = set().union(*new_workflow.pending(change, ERRORS).values())
    assert {file.split("/")[4] for file in pending if "/runs/" in file} == {"my_net", "tuned"}
    assert not [file for file in pending if file.startswith("data/")]
