"""The manual's pages, and stand-ins for the files that their examples name."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np
import pandas as pd
import pytest
import segyio

import wavecast
from wavecast.planning.checks import checked_config
from wavecast.planning.plan import Plan, for_shard
from wavecast.report.errors import mean_errors
from wavecast.stages import assemble, solve, speeds
from wavecast.stages.train import train_as_set
from wavecast.training.field_task import FieldTask
from wavecast.training.recipe import Recipe
from wavecast.training.trainer import train
from wavecast.workspace import initialise

ROOT = Path(__file__).parents[2]
FENCE = re.compile(r"^ *(```+|~~~+)(.*)\n((?:.*\n)*?) *\1$", re.MULTILINE)


class Block(NamedTuple):
    language: str
    text: str
    line: int


@dataclass(frozen=True)
class Page:
    path: Path

    @property
    def text(self):
        return self.path.read_text()

    @property
    def prose(self):
        return FENCE.sub("", self.text)

    @property
    def blocks(self):
        text = self.text
        return [
            Block(found[2], found[3], text.count("\n", 0, found.start(3)) + 1)
            for found in FENCE.finditer(text)
        ]


PAGES = [Page(path) for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))]


@pytest.fixture
def pages():
    return {page.path: page for page in PAGES}


@pytest.fixture(params=PAGES, ids=lambda page: page.path.name)
def page(request):
    return request.param


@pytest.fixture
def folder(page, tmp_path, monkeypatch, raw_config):
    """A fresh working directory, with what the page's examples expect to find."""
    monkeypatch.chdir(tmp_path)
    list(initialise(tmp_path))
    Path("data").mkdir()

    def small(preset):
        return Plan(checked_config(raw_config(Path(preset).read_text(), FEW_SAMPLES)))

    stand_ins = {
        "model.segy": _segy,
        "data/vel_z6.25m_x12.5m_exact.segy": _segy,
        "data/model.npy": partial(_velocity, seed=0),
        "data/other.npy": partial(_velocity, seed=1),
        "data/1D_Burgers_Sols_Nu0.001.hdf5": partial(_fields, "tensor", (10_000, 201, 1024)),
        "data/waves.h5": partial(_fields, "run/height", (11, 1000, 32, 32)),
        "data/quick/15hz/test.zarr": lambda path: _data_set(small("config/quick.yaml"), path),
        "results/quick/runs/15hz/fno/seed_1": lambda path: _run(small("config/quick.yaml"), path),
        "results/survey/runs/survey/hyperneural/seed_1": lambda path: _run(
            small("config/survey.yaml"), path
        ),
        "results/mine/runs/burgers_1d_nu1e-3/bfno/depth_4/rate_0.001/seed_1": _trial,
        "results/quick/tables/errors.csv": _errors,
    }
    examples = "".join(block.text for block in page.blocks)
    for name, make in stand_ins.items():
        if name in examples:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            make(Path(name))
    return tmp_path


FEW_SAMPLES = """
datasets: {15hz: &few {samples: {train: 2, validation: 2, test: 2}}, survey: *few}
models: {fno: &untrained {training: {epochs: 0}}, hyperneural: *untrained}
"""


def _segy(path):
    speed = wavecast.sample_geology(1, "layers", shape=(241, 401), extent=(5000, 1500))[0]
    segyio.tools.from_array2D(str(path), speed.T.copy())


def _velocity(path, seed):
    np.save(path, np.random.default_rng(seed).uniform(1500, 4000, (351, 1701)))


def _fields(name, shape, path):
    """Planning reads only the header, so the values take no room."""
    with h5py.File(path, "w") as file:
        file.create_dataset(name, shape, "f4", chunks=True, fillvalue=1)


def _data_set(plan, path):
    dataset, part = path.parent.name, path.stem
    settings, (shard,) = plan.solve(dataset, part), plan.shards(dataset, part)
    speed, wavefield = (Path("shards", kind, part, f"{shard}.zarr") for kind in ("c", "p"))
    speeds.run(for_shard(settings["speeds"], shard), shard=speed)
    solve.run(for_shard(settings, shard), speeds=speed, shard=wavefield)
    settings = plan.assemble(dataset, part)
    assemble.run(settings, speeds=[speed], wavefields=[wavefield], dataset=path)
    return path


def _run(plan, path):
    dataset, model = path.parts[-3:-1]
    stores = [_data_set(plan, Path(dataset, f"{part}.zarr")) for part in ("train", "validation")]
    train_as_set(path, plan.train(dataset, model, 1), *stores, start=())


def _trial(path):
    data = {"field": np.ones((1, 64)), "target": np.ones((1, 64))}
    job = {"task": FieldTask(shape=(64,)), "training": data, "validation": data}
    train(path, model="bfno", **job, recipe=Recipe(epochs=0), fingerprint="")


def _errors(path):
    run = {"dataset": "15hz", "variant": "", "depth": 4, "learning_rate": 1e-3, "seed": 1}
    run |= {"model": ["fno", "sfno", "sfno_eps_v2"], "status": "ok", "test_set": "test"}
    errors = mean_errors(pd.DataFrame(run | {"sample": 0, "rel_l2": 0.5}))
    errors.assign(note="Reduced run").to_csv(path, index=False)
