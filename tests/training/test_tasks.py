import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from wavecast.training import examples
from wavecast.training.tasks import SurveyTask, WavefieldTask, task_from

TASK = WavefieldTask(
    extent=(110, 70),
    frequency=15,
    sources=np.array([[30, 10], [60, 10]]),
    amplitude=0.1 - 1.27j,
    speed_shape=(8, 12),
    receiver_shape=(4, 6),
)
SURVEY = SurveyTask(
    **vars(TASK) | {"receiver_shape": (1, 3)},
    receivers=[(30, 20), (60, 20), (110, 20)],
    network_shape=(4, 6),
)
CPU = torch.device("cpu")


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    pressure = rng.normal(size=(7, 2, 4, 6)) + 1j * rng.normal(size=(7, 2, 4, 6))
    return {"speed": rng.uniform(1500, 5000, (7, 8, 12)), "pressure": pressure}


@pytest.mark.parametrize(
    "task", [replace(TASK, reduction="l2"), replace(TASK, amplitude=2, real_part=True), SURVEY]
)
def test_a_task_survives_json(task):
    assert task_from(json.loads(json.dumps(task.description()))) == task


def test_the_model_sees_block_means_in_km_per_s_and_real_then_imaginary_parts(data):
    inputs, targets = TASK.examples(data)
    means = data["speed"].reshape(7, 1, 4, 2, 6, 2).mean(axis=(3, 5))
    np.testing.assert_allclose(inputs["speed"], means / 1000, rtol=1e-6)
    np.testing.assert_allclose(targets[:, 2], data["pressure"][:, 1].real, rtol=1e-6)
    np.testing.assert_allclose(TASK.decode(targets), data["pressure"], rtol=1e-6)


def test_only_the_named_inputs_are_made(data):
    every, _ = TASK.examples(data)
    for name in every:
        torch.testing.assert_close(TASK.examples(data, [name])[0], {name: every[name]})


def test_a_real_part_task_is_blind_to_the_imaginary_part(data):
    task = replace(TASK, amplitude=2, real_part=True)
    _, targets = task.examples(data)
    np.testing.assert_allclose(task.decode(targets), data["pressure"].real, rtol=1e-6)
    assert task.model_settings("fno")["out_channels"] == 2
    with pytest.raises(ValueError, match="real_part needs a real one"):
        replace(TASK, real_part=True)


def test_a_surveys_far_error_counts_the_farther_pairs(data):
    inputs, targets = SURVEY.examples(data | {"pressure": np.ones((7, 2, 1, 3), complex)})
    assert inputs["speed"].shape == (7, 1, 4, 6)
    wrong = targets.clone()
    wrong[:3, 0, 0, 0] = 0  # the first source's nearest receiver
    wrong[3:, 0, 0, 2] = 0  # its farthest: one of the four pairs from the median up
    assert SURVEY.errors(wrong, targets)["rel_far"].tolist() == [0] * 3 + [0.5] * 4


def test_a_model_is_refused_a_task_that_it_cannot_learn():
    with pytest.raises(ValueError, match="fno cannot learn a survey. Choose from born"):
        SURVEY.model_settings("fno")
    with pytest.raises(ValueError, match="hyperneural cannot learn a wavefield"):
        TASK.model_settings("hyperneural")


def test_the_reduction_is_a_setting(data):
    inputs, _ = replace(TASK, reduction="point").examples(data)
    corners = data["speed"][:, ::7, ::11] / 1000
    np.testing.assert_allclose(inputs["speed"][:, 0, ::3, ::5], corners, rtol=1e-6)


def test_reading_in_blocks_changes_nothing(data, monkeypatch):
    monkeypatch.setattr(examples, "BLOCK_SAMPLES", 3)
    whole = examples.read_all(TASK, data, ("speed", "full_speed", "restored_speed"), CPU)
    torch.testing.assert_close((whole.inputs, whole.targets), TASK.examples(data))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda d: d.pop("pressure"), "lacks pressure"),
        (lambda d: d.update(speed=d["speed"][:6]), "same number of samples"),
        (lambda d: d.update({name: array[:0] for name, array in d.items()}), "above 0"),
        (lambda d: d.update(pressure=d["pressure"][:, :1]), r"pressure has shape \(1, 4, 6\)"),
        (lambda d: d["pressure"][5].fill(np.nan), "Sample 5 of pressure is not finite"),
    ],
)
def test_data_that_do_not_fit_are_refused(data, spoil, message, monkeypatch):
    monkeypatch.setattr(examples, "BLOCK_SAMPLES", 3)
    spoil(data)
    with pytest.raises(ValueError, match=message):
        examples.read_all(TASK, data, ("speed", "full_speed", "restored_speed"), CPU)
