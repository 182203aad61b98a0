"""The plane against NumPy's SVD, and the landscape against losses known in closed form."""

import tracemalloc

import numpy as np
import pytest
import torch
from torch import nn

from wavecast.analysis import landscape_plane
from wavecast.analysis.landscape_file import read_landscape, write_landscape
from wavecast.analysis.landscape_plane import NoPlane, principal_plane
from wavecast.analysis.landscapes import loss_landscape
from wavecast.training.snapshots import Snapshots, trace


def walk(epochs, size, seed=0, start=0.0):
    steps = np.random.default_rng(seed).normal(size=(epochs + 1, size))
    return (start + steps.cumsum(0)).astype(np.float32)


def stored(folder, rows):
    """A model, and its snapshots. Each row's last four numbers are two complex weights' parts."""
    model = nn.ParameterList([torch.zeros(rows.shape[1] - 4), torch.zeros(2, dtype=torch.cfloat)])
    for epoch, row in enumerate(rows):
        model[0].data = torch.tensor(row[:-4])
        model[1].data = torch.tensor(row[-4::2] + 1j * row[-3::2])
        if epoch == 0:
            snapshots = Snapshots(folder, {}, model)
        else:
            snapshots.keep(epoch)
    return model, trace(model, len(rows) - 1, [folder])


def numbers(model):
    real, z = (weight.detach().numpy() for weight in model)
    return np.concatenate([real, [z[0].real, z[0].imag, z[1].real, z[1].imag]]).astype(float)


@pytest.mark.parametrize(
    ("epochs", "size", "start"), [(2, 9, 0), (12, 501, 0), (30, 7, 0), (12, 501, 1e5)]
)
def test_the_plane_is_that_of_numpys_svd(tmp_path, monkeypatch, epochs, size, start):
    """Weights that start far from 0 move by a 100,000th of their size."""
    monkeypatch.setattr(landscape_plane, "BLOCK_BYTES", 8 * 13 * 37)
    rows = walk(epochs, size, seed=epochs, start=start)
    plane = principal_plane(stored(tmp_path, rows)[1])
    rows = rows.astype(float)
    _, singular, components = np.linalg.svd(rows - rows.mean(0), full_matrices=False)
    offsets = rows - rows[-1]
    expected = components[:2] * -np.sign(components[:2] @ offsets[0])[:, None]
    np.testing.assert_allclose(plane.directions, expected, atol=1e-7)  # float32
    np.testing.assert_allclose(plane.explained, singular[:2] ** 2 / (singular**2).sum())
    np.testing.assert_allclose(plane.path, offsets @ expected.T, atol=1e-9)
    distances = np.linalg.norm(offsets - plane.path @ expected, axis=1)
    np.testing.assert_allclose(plane.off_plane, distances, atol=1e-6)  # the root of a rounding


@pytest.mark.parametrize("distances", [[0], [0, 1], [0, 0, 0, 0], [0, 1, 4, 3]])
def test_a_point_or_a_line_spans_no_plane(tmp_path, distances):
    rows = np.outer(distances, np.arange(8)).astype(np.float32)
    with pytest.raises(NoPlane, match="one line"):
        principal_plane(stored(tmp_path, rows)[1])


def test_memory_does_not_grow_with_the_epochs(tmp_path, monkeypatch):
    monkeypatch.setattr(landscape_plane, "BLOCK_BYTES", 2**19)
    size = 50_000
    for epochs in (6, 60):
        files = stored(tmp_path / str(epochs), walk(epochs, size))[1]
        tracemalloc.start()
        principal_plane(files)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        # A block, and the two directions twice over. The 61 snapshots are 12 MB.
        assert 2**19 < peak < 2 * 2**19 + 4 * 4 * size


@pytest.mark.parametrize(("seed", "points"), [(0, 5), (1, 6), (2, 9)])
def test_a_bowl_gives_its_closed_form(tmp_path, seed, points):
    """With the loss 1 + |w - last|², the plane has 1 + x² + y², and the path lies above it."""
    rows = walk(8, 20, seed)
    model, files = stored(tmp_path, rows)
    found = loss_landscape(
        model,
        lambda: 1 + np.sum((numbers(model) - rows[-1]) ** 2),
        files,
        points=points,
        close_up=0.1,
    )
    for (x, y), losses in zip(found.axes, found.losses, strict=True):
        np.testing.assert_allclose(losses, 1 + x**2 + y[:, None] ** 2, rtol=1e-5)
        assert losses[y == 0, x == 0] == 1
    whole, close = found.axes
    assert ((whole[:, 0] < found.path) & (found.path < whole[:, -1])).all()
    np.testing.assert_allclose(np.ptp(close, axis=1), 0.1 * np.ptp(whole, axis=1))
    true = 1 + ((rows - rows[-1]) ** 2).sum(1)
    np.testing.assert_allclose(found.true_losses, true, rtol=1e-5)
    np.testing.assert_allclose(found.projected_losses, true - found.off_plane**2, rtol=1e-5)
    assert (found.projected_losses < found.true_losses)[:-1].all()
    np.testing.assert_array_equal(numbers(model), rows[-1])


def test_a_slope_shows_which_way_the_axes_point(tmp_path):
    rows = walk(5, 12)
    model, files = stored(tmp_path, rows)
    gradient = np.array([2, -3]) @ principal_plane(files).directions
    found = loss_landscape(
        model, lambda: gradient @ (numbers(model) - rows[-1]), files, points=5, close_up=0.5
    )
    for (x, y), losses in zip(found.axes, found.losses, strict=True):
        np.testing.assert_allclose(losses, 2 * x - 3 * y[:, None], atol=1e-5)
    np.testing.assert_allclose(found.true_losses, found.path @ [2, -3], atol=1e-5)


def test_the_file_keeps_every_value_and_refuses_a_newer_format(tmp_path, monkeypatch):
    model, files = stored(tmp_path, walk(4, 12))
    values = iter(np.resize([1.5, np.nan, np.inf], 60))
    found = loss_landscape(model, lambda: next(values), files, points=5, close_up=0.5)
    write_landscape(path := tmp_path / "landscape.npz", found, {"exact": True})
    read, record = read_landscape(path)
    np.testing.assert_equal(vars(read), vars(found))
    assert record == {"exact": True} and np.isinf(read.losses).any()
    write_landscape(path, None, {"reason": "untrained"})
    assert read_landscape(path) == (None, {"reason": "untrained"})
    monkeypatch.setattr("wavecast.arrays.FORMAT_VERSION", 0)
    with pytest.raises(ValueError, match="a newer wavecast"):
        read_landscape(path)
