"""Users' own networks, through `train` and `load`."""

import sys
from copy import deepcopy

import numpy as np
import pytest
import torch

import wavecast
from wavecast.evaluation import evaluate
from wavecast.models import build_model, model_depth, model_settings, sees_full_speed
from wavecast.stages.lipschitz import measure
from wavecast.training import loop
from wavecast.training.field_task import FieldTask
from wavecast.training.optimiser import AdamW, clip_entries
from wavecast.training.recipe import Recipe
from wavecast.training.runs import load_run
from wavecast.training.storage import load_tensors, save_tensors
from wavecast.training.tasks import SurveyTask, WavefieldTask
from wavecast.training.trainer import train

SOURCE = """
import pathlib, torch
from torch import nn

pathlib.Path("imported").touch()

class Awkward(nn.Module):
    def __init__(self, out_channels, width=4):
        super().__init__()
        self.lift, self.norm = nn.LazyConv2d(width, 1), nn.BatchNorm2d(width)
        self.first = nn.Conv2d(width, width, 3, padding=1).to(memory_format=torch.channels_last)
        self.second, self.drop = self.first, nn.Dropout(0.1)
        self.gain = nn.Parameter(torch.randn(width, 1, 1, dtype=torch.cfloat))
        self.project, self.steps = nn.Conv2d(width, out_channels, 1), 0
        self.register_buffer("shift", torch.rand(()))

    def forward(self, x):
        self.steps += self.training
        x -= 3 + self.shift
        v = self.second(self.drop(self.first(self.norm(self.lift(x))).tanh()))
        v = torch.fft.ifft2(self.gain.conj() * torch.fft.fft2(v * (1 + 1j))).real
        return self.project(v) * (1 + 0.01 * self.steps)

    def get_extra_state(self):
        return {"steps": self.steps}

    def set_extra_state(self, state):
        self.steps = state["steps"]

    def state_dict(self, **options):
        return super().state_dict(**options) | {"_metadata": {"activation": torch.tanh}}

class Answering(nn.Conv2d):
    def __init__(self, answer):
        super().__init__(1, 2, 1)
        self.answer = answer

    def forward(self, x):
        return eval(self.answer, {"y": super().forward(x), "x": x, "torch": torch})

class Pickled(Answering):
    def get_extra_state(self):
        return {"function": print}

def pointwise(in_channels, out_channels, dimensions, layers=1):
    convolution = (nn.Conv1d, nn.Conv2d)[dimensions - 1]
    more = [convolution(out_channels, out_channels, 1) for _ in range(layers - 1)]
    return nn.Sequential(convolution(in_channels, out_channels, 1), *more)

NUMBER = 3
"""
SURVEY = {"extent": (70, 70), "frequency": 15, "amplitude": 1, "speed_shape": (8, 8)}
TASK = WavefieldTask(**SURVEY, sources=[(30, 10)], receiver_shape=(8, 8))
SPEED = np.random.default_rng(0).uniform(1500, 5000, (12, 8, 8)).astype(np.float32)
DATA = {"speed": SPEED, "pressure": np.exp(5e-4j * SPEED[:, None])}


@pytest.fixture(autouse=True)
def own_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.delenv("WAVECAST_ALLOW", raising=False)
    (tmp_path / "own_net.py").write_text(SOURCE)
    yield tmp_path / "own_net.py"
    sys.modules.pop("own_net", None)


def run(folder, model="Awkward", task=TASK, data=DATA, recipe=(), **settings):
    recipe = Recipe(**{"epochs": 6, "batch_size": 4, "learning_rate": 0.03, **dict(recipe)})
    given = {"task": task, "training": data, "validation": data, "recipe": recipe, "device": "cpu"}
    return train(folder, model=f"own_net:{model}", settings=settings, fingerprint="", **given)


def test_an_awkward_network_learns_and_loads_as_it_was_trained(capsys):
    history = run("run", recipe={"clip": 1.0, "precision": "bfloat16"})
    assert history.validation_loss.iloc[-1] < 0.7 * history.validation_loss.iloc[0]
    assert "products in float32" in capsys.readouterr().err
    model = wavecast.load("run", allow="own_net:Awkward")
    assert model.model.network.first.weight is model.model.network.second.weight
    assert not model.model.capturable
    missed = model.predict(SPEED, spacing=10) - DATA["pressure"]
    errors = np.linalg.norm(missed.reshape(12, -1), axis=1) / 8
    assert errors.mean() == pytest.approx(history.validation_loss.iloc[-1], rel=1e-4)


def test_a_resumed_run_is_the_unbroken_one_unless_the_code_has_changed(own_file, capsys, tmp_path):
    run("unbroken")
    run("resumed", recipe={"epochs": 2})
    run("resumed")
    assert "resuming after step 6" in capsys.readouterr().err
    stored = [(tmp_path / n / "model.safetensors").read_bytes() for n in ("unbroken", "resumed")]
    assert stored[0] == stored[1]
    own_file.write_text(SOURCE + "EDITED = True")
    with pytest.warns(UserWarning, match="own_net:Awkward has changed"):
        wavecast.load("resumed", allow="own_net:Awkward")
    run("resumed")
    assert "starting afresh" in capsys.readouterr().err


def test_complex_weights_take_torchs_own_steps():
    ours = torch.nn.Parameter(torch.randn(3, 5, dtype=torch.cfloat))
    theirs = deepcopy(ours)
    optimisers = AdamW([ours], 0.1), torch.optim.AdamW([theirs], weight_decay=0.1, foreach=False)
    for gradient in torch.randn(5, 3, 5, dtype=torch.cfloat):
        ours.grad = gradient.clone()
        clip_entries([ours], 0.5)
        theirs.grad = torch.complex(gradient.real.clip(-0.5, 0.5), gradient.imag.clip(-0.5, 0.5))
        for optimiser in optimisers:
            optimiser.step()
    torch.testing.assert_close(ours, theirs)


def test_a_file_alone_never_runs_code(tmp_path, monkeypatch):
    run("run", "pointwise")
    del sys.modules["own_net"]
    (tmp_path / "imported").unlink()
    for allow in ((), "own_net", "own_net:Awkward", "own_net:pointwise_too"):
        with pytest.raises(ValueError, match='allow="own_net:pointwise"'):
            wavecast.load("run", allow=allow)
    with pytest.raises(ValueError, match="WAVECAST_ALLOW=own_net:pointwise"):
        evaluate("run", DATA)
    tensors, record = load_tensors(tmp_path / "run/model.safetensors", "")
    other = record | {"model": "os:mkdir", "settings": {"path": "made"}}
    save_tensors(tmp_path / "other", tensors, other)
    with pytest.raises(ValueError, match="holds the weights of os:mkdir"):
        wavecast.load("other", allow="own_net:pointwise")
    assert not (tmp_path / "imported").exists() and not (tmp_path / "made").exists()
    monkeypatch.setenv("WAVECAST_ALLOW", "another:Net, own_net:pointwise")
    assert len(evaluate("run", DATA).errors) == 12


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        ("Answering", {"answer": "y[:, :1]"}, r"\(2, 1, 8, 8\), but must .* \(2, 2, 8, 8\)"),
        ("Answering", {"answer": "y[..., :1]"}, r"shape \(2, 2, 8, 1\), but must"),
        ("Answering", {"answer": "y, y"}, "with a tuple"),
        ("Answering", {"answer": "1j * y"}, "with torch.complex64"),
        ("Answering", {"answer": "y @ x[..., :3, :]"}, "fails on one float32 tensor of shape"),
        ("Pickled", {"answer": "y"}, "cannot be stored without pickle"),
        ("Absent", {}, "Cannot import own_net:Absent .* no attribute 'Absent'"),
        ("NUMBER", {}, "must be a class or a function"),
        ("Awkward", {"widht": 3}, "Cannot build own_net:Awkward .* 'widht'"),
        ("pointwise", {"depth": 3}, "name that argument in depth_keyword"),
        ("Awkward", {"width": print}, "width of own_net:Awkward .* name a function"),
    ],
)
def test_a_fault_is_named_before_any_step(monkeypatch, model, settings, message):
    monkeypatch.delattr(loop.Loop, "step")
    with pytest.raises(ValueError, match=message):
        run("run", model, **settings)


def test_an_import_that_fails_is_named(own_file):
    own_file.write_text("import a_package_that_is_absent")
    with pytest.raises(ValueError, match="Cannot import own_net:Net .*a_package_that_is_absent"):
        build_model("own_net:Net")
    with pytest.raises(ValueError, match="gives a PurePosixPath, not a torch.nn.Module"):
        build_model("pathlib:PurePosixPath")


def test_settings_are_the_guests_own_and_mean_nothing_to_wavecast():
    given = {"modes": (3, 4), "full_speed": True, "depth": 3, "keywords": {"training": 1}}
    settings = model_settings("a.b:C", **given, depth_keyword="layers")
    assert settings["keywords"] == {"modes": [3, 4], "full_speed": True, "layers": 3, "training": 1}
    assert model_settings("a.b:C", **settings) == settings
    assert (model_depth("a.b:C", **settings), model_depth("a.b:C")) == (3, 0)
    assert not sees_full_speed("a.b:C", **settings)


def test_the_task_sizes_a_guest_for_fields_and_for_surveys():
    field = SPEED[:, 0] / 3000
    run("field", "pointwise", FieldTask(shape=(8,)), {"field": field, "target": -field}, layers=2)
    assert wavecast.load("field", allow="own_net:pointwise").predict(field).shape == (12, 8)
    line = {"receivers": [(10 * i, 30) for i in range(8)], "network_shape": (8, 8)}
    task = SurveyTask(**SURVEY, sources=[(30, 10)], receiver_shape=(1, 8), **line)
    data = DATA | {"pressure": DATA["pressure"][:, :, 3:4]}
    with pytest.raises(ValueError, match=r"one real tensor of shape \(2, 2, 1, 8\)"):
        run("survey", "pointwise", task, data)
    history = run("survey", "Answering", task, data, answer="y[:, :, 3:4]")
    assert history.validation_loss.iloc[-1] < history.validation_loss.iloc[0]


def test_a_lipschitz_constant_is_measured_if_the_guest_has_a_gradient(capsys):
    def measured(answer):
        run(folder := f"run{len(answer)}", "Answering", recipe={"epochs": 1}, answer=answer)
        trained = load_run(folder, "cpu", allow="own_net:Answering")
        found = measure(trained, DATA, 12, {"points": 1, "steps": 3})["measured"]
        return found, trained.model.network.weight.norm().item()

    found, exact = measured("y")
    assert found == pytest.approx(exact, rel=1e-2)
    assert np.isnan(measured("y * torch.from_numpy(x.numpy())")[0])
    assert "has no gradient in the speed" in capsys.readouterr().out
