import numpy as np
import pytest
import torch
from scipy.interpolate import RegularGridInterpolator

import wavecast

X = np.linspace(20, 260, 13)
SMALL = {
    "width": 6,
    "modes": 3,
    "depth": 1,
    "padding": 2,
    "extent": (300, 200),
    "sources": [(x, 10) for x in X[::2]],
    "receivers": [(x, 30) for x in X],
}


@pytest.fixture
def model():
    return wavecast.build_model("hyperneural", **SMALL)


@pytest.fixture
def speed():
    return 1.5 + 3 * torch.rand(3, 1, 8, 10, generator=torch.manual_seed(1))


def test_by_default_it_answers_the_papers_survey_through_two_square_matrices(speed):
    model = wavecast.build_model("hyperneural", width=4, modes=2, depth=1)
    assert model(speed).shape == (3, 2 * 64, 1, 128)
    assert model.first(speed).shape == model.second(speed).shape == (3, 2, 128, 128)


@torch.no_grad()
def test_an_entry_is_read_under_its_midpoint_as_deep_as_its_offset(model, speed):
    hyper = model.first
    torch.nn.init.normal_(hyper.mixing)
    fields, matrix = hyper.network(speed)[0].numpy(), hyper(speed)[0].numpy()
    axes = np.linspace(0, 1, 8), np.linspace(0, 1, 10)
    read = RegularGridInterpolator(axes, fields.transpose(1, 2, 0))
    for column, row in [(0, 12), (12, 0), (5, 5), (3, 8), (9, 2)]:
        values = read((abs(X[row] - X[column]) / 300, (X[row] + X[column]) / 600))
        expected = hyper.mixing[:, 12 + row - column].numpy() @ values
        np.testing.assert_allclose(matrix[:, column, row], expected, atol=1e-5)


@torch.no_grad()
def test_the_metanetwork_is_two_residual_layers(model, speed):
    first, second = (torch.complex(*net(speed)[0]).numpy() for net in (model.first, model.second))
    hidden = first[::2]  # A source at a receiver's place picks that column.
    sigma = sum(unit * np.maximum(v, v / 100) for unit, v in ((1, hidden.real), (1j, hidden.imag)))
    expected = hidden + sigma @ second / 5  # Unprepared, the spread is 1 at each of 25 offsets.
    output = model(speed)[0, :, 0].numpy()
    np.testing.assert_allclose(output[0::2] + 1j * output[1::2], expected, atol=1e-5)


def test_the_encoding_interpolates_smooth_columns(model):
    x = np.array([27.0, 133.3, 260.0])
    np.testing.assert_allclose(model.encoded(x).numpy() @ np.sin(X / 60), np.sin(x / 60), atol=1e-4)


def test_it_starts_from_the_mean_and_spread_at_each_offset(model):
    offsets = torch.tensor(X - X[::2, None]).float()
    mean = torch.stack([offsets, 7 + 0 * offsets], dim=1).flatten(0, 1)[:, None]
    model.prepare([({}, mean[None] + 3), ({}, mean[None] - 3)])
    np.testing.assert_allclose(model.centre, [np.arange(-240, 241, 20), [7] * 25], atol=1e-4)
    np.testing.assert_allclose(model.spread, 3 * 2**0.5, rtol=1e-3)


def test_every_weight_learns_and_no_sample_sees_another(model, speed):
    output = model(speed)
    output.square().sum().backward()
    assert [name for name, weight in model.named_parameters() if not weight.grad.any()] == []
    torch.testing.assert_close(model(speed[1:2]), output[1:2])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"receivers": None}, "needs receivers"),
        ({"receivers": [(0, 30), (10, 30), (300, 30)]}, "even steps"),
        ({"receivers": [(0, 30), (400, 30)]}, "outside the domain"),
        ({"sources": [(0, 10)]}, "within its receivers' span of x, 20 to 260 m"),
    ],
)
def test_lines_that_its_matrices_cannot_stand_for_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        wavecast.build_model("hyperneural", **SMALL | settings)
