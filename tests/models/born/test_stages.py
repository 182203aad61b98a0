import numpy as np
import pytest
import torch

import wavecast
from wavecast.models.born import kernel, stages
from wavecast.models.born.basis import basis_for
from wavecast.models.born.medium import medium_on
from wavecast.models.born.schedule import WEIGHTS_PER_STAGE, plain_table, stage_table

EXTENT = (500.0, 380.0)


def problem(nodes, count=3):
    basis = basis_for(EXTENT, nodes, torch.device("cpu"))
    speed = torch.tensor(wavecast.sample_speeds(count, shape=(20, 30), seed=1)).float()
    random = torch.Generator().manual_seed(0)
    loads = torch.randn(count, *nodes[::-1], dtype=torch.cfloat, generator=random)
    return basis, medium_on(basis, speed, 12.0), loads, random


def distance(actual, expected):
    return float((actual - expected).norm() / expected.norm())


# These take every width of the kernel's tiles.
@pytest.mark.parametrize(("nodes", "threads"), [((16, 8), 1), ((48, 24), 2), ((80, 16), 1)])
def test_the_kernel_computes_what_torch_does(nodes, threads, monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: threads)
    basis, medium, loads, random = problem(nodes)
    table = stage_table(0.1 * torch.randn(6, WEIGHTS_PER_STAGE, generator=random), medium)
    expected = stages.run_stages(basis, medium, table, loads)
    assert distance(kernel.run_stages(basis, medium, table, loads), expected) < 1e-4


@pytest.mark.parametrize("size", [0, 0.05])
def test_whatever_the_weights_the_stages_approach_the_dense_solution(size):
    basis, medium, loads, random = problem((16, 24), count=1)
    weights = size * torch.randn(300, WEIGHTS_PER_STAGE, generator=random)
    weights[:, 10:12] = 0  # The shares stay 1.
    field = kernel.run_stages(basis, medium, stage_table(weights, medium), loads)

    x, z = (axis.stiffness / axis.weights[:, None] for axis in (basis.x, basis.z))
    potential = (medium.potential + 1j * medium.absorption).numpy().ravel()
    matrix = np.kron(x, np.eye(16)) + np.kron(np.eye(24), z) - np.diag(potential)
    expected = torch.tensor(np.linalg.solve(matrix, loads.numpy().ravel()))
    assert distance(field.ravel(), expected) < 1e-3
    assert stages.residual_of(basis, medium, loads, field).norm() < 1e-3 * loads.norm()


def test_the_stages_are_linear_in_the_source():
    basis, medium, loads, _ = problem((16, 24))
    medium = medium.take(torch.zeros(3, dtype=torch.long))
    loads[2] = (2 - 1j) * loads[0] + 3 * loads[1]
    fields = kernel.run_stages(basis, medium, plain_table(5, medium), loads)
    assert distance(fields[2], (2 - 1j) * fields[0] + 3 * fields[1]) < 1e-5


def test_the_medium_holds_the_mean_of_k_squared_under_a_bilinear_speed():
    basis = basis_for(EXTENT, (16, 24), torch.device("cpu"))
    medium = medium_on(basis, torch.tensor([[[1500.0, 4500], [1500, 4500]]]), 10.0)
    # The mean of 1 / c² over a ramp from a to b is 1 / (a b).
    assert medium.mean.item() == pytest.approx((20 * np.pi) ** 2 / (1500 * 4500), rel=1e-5)
    assert medium.unresolved.item() < 1e-3 * medium.spread.item() ** 2
