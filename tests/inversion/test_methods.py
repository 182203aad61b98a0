"""Both methods against the closed-form posterior of a linear forward map."""

import numpy as np
import pytest
import torch

from wavecast.inversion.estimate import History
from wavecast.inversion.kalman import kalman
from wavecast.inversion.lbfgs import lbfgs
from wavecast.inversion.misfit import Misfit
from wavecast.inversion.observations import noise_deviation
from wavecast.inversion.prior import Prior


class Unbent(Prior):
    def speeds(self, fields):
        return fields


@pytest.fixture(scope="module")
def linear():
    """Two misfits, each of three noisy complex values that mix a pair of nodes."""
    law = {"lengths": (0.3, 0.3), "smoothness": 2, "speed_range": (1500, 5000)}
    prior, rng = Unbent(np.full((8, 8), 3000.0), **law), np.random.default_rng(0)
    misfits, rows, values = [], [], []
    for frequency, nodes in enumerate(rng.permutation(32)[:12].reshape(2, 3, 2), 1):
        matrix = np.eye(64)[nodes[:, 0]] + 1j * np.eye(64)[nodes[:, 1]]
        observed = rng.normal(size=(3, 2)) @ [1, 1j]

        def predict(speeds, matrix=torch.from_numpy(matrix)):  # noqa: B008
            return speeds.flatten(1).cdouble() @ matrix.T

        misfits.append(Misfit(frequency, torch.from_numpy(observed), predict, 0.4))
        deviation = noise_deviation(observed, 0.4)
        rows += [matrix.real / deviation, matrix.imag / deviation]
        values += [observed.real / deviation, observed.imag / deviation]
    root = prior.field(torch.eye(prior.size)).flatten(1).double().numpy()
    covariance, reading = root.T @ root, np.vstack(rows)
    gain = covariance @ reading.T @ np.linalg.inv(reading @ covariance @ reading.T + np.eye(12))
    spread = np.sqrt(np.diag(covariance - gain @ reading @ covariance))
    return misfits, prior, gain @ np.concatenate(values), spread


def test_lbfgs_finds_the_posterior_mean_and_its_members_the_spread(linear):
    misfits, prior, mean, spread = linear
    job = misfits, prior, History(None), np.random.default_rng(1)
    found, scatter = lbfgs(*job, iterations=60, members=80, workers=1)
    np.testing.assert_allclose(found.flatten(), mean, atol=5e-3)
    # A deviation from 79 draws is good to 8%.
    np.testing.assert_allclose(scatter.flatten(), spread, rtol=0.3)
    assert np.mean(scatter.flatten().numpy() / spread) == pytest.approx(1, abs=0.07)


def test_a_large_kalman_ensemble_has_the_posteriors_mean_and_spread(linear):
    misfits, prior, mean, spread = linear
    history = History(None)
    job = misfits, prior, history, np.random.default_rng(1)
    found, scatter = kalman(*job, iterations=50, members=600)
    # Sampling errors in the gain leave a tenth or two of the posterior's deviation.
    assert np.linalg.norm(found.flatten().numpy() - mean) < 0.2 * np.linalg.norm(spread)
    np.testing.assert_allclose(scatter.flatten(), spread, rtol=0.15)
    assert len(history.steps) < 20  # each likelihood reached its full power


def test_threads_change_no_member(linear):
    results = [
        lbfgs(
            *linear[:2], History(None), np.random.default_rng(1), iterations=5, members=3, workers=n
        )
        for n in (1, 2)
    ]
    torch.testing.assert_close(*results)
