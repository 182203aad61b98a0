"""Adjoint gradients against finite differences, and against the first Born approximation."""

import gc

import numpy as np
import pytest
import torch
from torch.utils.checkpoint import checkpoint

from wavecast import sample_speeds, solve
from wavecast.solvers import autograd

SHAPE, JOB = (13, 17), {"spacing": (25, 20), "frequency": 9}
SPEEDS = sample_speeds(2, shape=SHAPE, lengths=(0.4, 0.4), smoothness=2, speed_range=(1800, 3000))
LINE = [(x, 30) for x in range(0, 401, 20)]
SURVEYS = {
    "one source on a node, read at the nodes": {"sources": [(200, 20)]},
    "a corner and a side": {"sources": [(0, 240), (400, 100)], "receivers": LINE + LINE[:2]},
    "a line of sources": {"sources": [(x, 10) for x in range(0, 401, 50)], "receivers": LINE},
    "two groups of buried sources": {
        "sources": [(x, 235) for x in np.linspace(0, 400, 66)],
        "receivers": [*LINE, (100, 0), (400, 235)],
    },
}


def linear_loss(speed, **job):
    pressure = solve(speed, **JOB, **job)
    weights = torch.randn(pressure.shape, dtype=torch.cdouble, generator=torch.manual_seed(0))
    return (weights * pressure).real.sum()


def gradient(speed, loss=linear_loss, **job):
    speed = torch.tensor(speed, requires_grad=True)
    return torch.autograd.grad(loss(speed, **job), speed)[0]


def assert_matches_differences(within, **job):
    speed, found = torch.tensor(SPEEDS[0]).double(), gradient(SPEEDS[0].astype(float), **job)
    noise = torch.tensor(np.random.default_rng(1).normal(size=SHAPE))
    sides = torch.ones(SHAPE, dtype=torch.double)
    sides[:-1, 1:-1] = 0
    for direction in (found, torch.ones_like(noise), noise, sides * noise):
        step = 0.1 * direction / direction.norm()
        change = (linear_loss(speed + step, **job) - linear_loss(speed - step, **job)) / 2
        assert abs((found * step).sum() - change) < within * 0.1 * found.norm()


@pytest.mark.parametrize("survey", SURVEYS)
def test_gradients_match_finite_differences(survey):
    assert_matches_differences(3e-4, **SURVEYS[survey], tolerance=1e-5)


@pytest.mark.parametrize("survey", list(SURVEYS)[1:3])
@pytest.mark.parametrize(
    "mesh", [{"method": "hdg", "mesh_size": 25}, {"method": "fd", "mesh_size": 4}]
)
def test_so_do_those_of_the_other_methods(survey, mesh):
    assert_matches_differences(3e-3, **SURVEYS[survey], **mesh)


@pytest.mark.parametrize("survey", SURVEYS)
def test_the_default_tolerance_in_single_precision_is_close(survey):
    exact = gradient(SPEEDS[0], **SURVEYS[survey], tolerance=1e-5)
    assert (gradient(SPEEDS[0], **SURVEYS[survey]) - exact).norm() < 0.02 * exact.norm()


def test_a_far_node_scatters_as_the_product_of_two_green_functions():
    speed, source, receiver = np.full((61, 61), 2500.0), (50, 40), (260, 90)
    job = {"spacing": 5, "frequency": 9, "tolerance": 1e-5}
    tensor = torch.tensor(speed, requires_grad=True)
    solve(tensor, sources=[source], receivers=[receiver], **job).imag.sum().backward()
    green = solve(speed, sources=[source, receiver], **job)[:, 40, 30]
    slope_of_k_squared = -2 * (2 * np.pi * 9) ** 2 / 2500**3
    # A node's hat function has the area of a cell, over which the product bends by under 1%.
    assert tensor.grad[40, 30] == pytest.approx(25 * slope_of_k_squared * green.prod().imag, 0.01)


@pytest.mark.parametrize("survey", list(SURVEYS)[1:3])
def test_tensors_give_the_values_of_arrays_and_each_medium_its_own_gradient(survey):
    job = SURVEYS[survey] | {"threads": 2}
    batch = torch.tensor(SPEEDS, requires_grad=True)
    pressure = solve(batch, **JOB, **job)
    np.testing.assert_array_equal(pressure.detach(), solve(SPEEDS, **JOB, **job))
    solve(SPEEDS[::-1], **JOB, **job)  # must not overwrite the kept factors
    pressure.abs().square().sum().backward()
    for speed, found in zip(SPEEDS, batch.grad, strict=True):
        alone = gradient(speed, lambda c: solve(c, **JOB, **job).abs().square().sum())
        assert torch.equal(found, alone)


@pytest.mark.parametrize("scale", [0, 1e-60, 1e60])
def test_the_scale_of_a_loss_does_not_matter(scale):
    speed, job = SPEEDS[0].astype(float), SURVEYS["a line of sources"]
    scaled = gradient(speed, lambda c: scale * linear_loss(c, **job))
    expected = scale * gradient(speed, **job)
    assert (scaled - expected).abs().max() <= 1e-4 * expected.abs().max()


def test_factors_are_freed_by_backward_though_the_loss_is_kept():
    speed = torch.tensor(SPEEDS[0], requires_grad=True)
    gc.collect()
    before = len(autograd._SWEEPS)
    loss = linear_loss(speed, sources=[(200, 20)])
    loss.backward(retain_graph=True)
    assert len(autograd._SWEEPS) == before + 1
    once = speed.grad.clone()
    loss.backward()
    assert len(autograd._SWEEPS) == before
    assert torch.equal(speed.grad, 2 * once)


def test_checkpointing_gives_the_same_gradient():
    job = {"sources": [(200, 20)]}
    again = gradient(SPEEDS[0], lambda c: checkpoint(linear_loss, c, use_reentrant=False, **job))
    assert torch.equal(again, gradient(SPEEDS[0], **job))


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.int32, torch.float32])
def test_a_tensor_without_a_gradient_gives_a_plain_tensor(dtype):
    pressure = solve(torch.full(SHAPE, 2048, dtype=dtype), **JOB, sources=[(200, 20)])
    assert not pressure.requires_grad
    np.testing.assert_array_equal(pressure, solve(np.full(SHAPE, 2048), **JOB, sources=[(200, 20)]))


def test_gradients_in_positions_are_refused():
    sources = torch.tensor([[200.0, 20.0]], requires_grad=True)
    with pytest.raises(ValueError, match="sources wants a gradient"):
        solve(torch.tensor(SPEEDS[0]), **JOB, sources=sources)
