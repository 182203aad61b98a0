import numpy as np
import pytest
from scipy import stats

from wavecast.fields.speeds import embedding_for
from wavecast.fields.synthesis import complex_normals


def test_implied_covariance_is_that_of_the_transform_between_all_pairs_of_nodes():
    embedding = embedding_for((5, 9), (0.5, 0.9), 1.5, "published")
    assert len({block.shape[1] for block in embedding.blocks}) > 1

    # The field is linear in the normals: build its matrix one real or imaginary part at a time.
    responses = []
    for which, block in enumerate(embedding.blocks):
        for index in np.ndindex(block.shape):
            for part in (1, 1j):
                modes = [np.zeros(each.shape, np.complex64) for each in embedding.blocks]
                modes[which][index] = part * block[index] / np.sqrt(2)
                responses.append(embedding.transform(modes).ravel())
    responses = np.array(responses, float)

    z, x = np.indices(embedding.shape).reshape(2, -1)
    expected = embedding.implied_covariance()[abs(z - z[:, None]), abs(x - x[:, None])]
    np.testing.assert_allclose(responses.T @ responses, expected, atol=1e-6)


def test_normals_are_gaussian_and_uncorrelated():
    amplitudes = np.full((400, 1000), np.sqrt(2), np.float32)
    normals = complex_normals(np.random.PCG64DXSM(0), amplitudes).ravel().astype(complex)
    for part in (normals.real, normals.imag):
        assert stats.kstest(part, "norm").pvalue > 1e-3
        assert stats.kurtosis(part) == pytest.approx(0, abs=0.03)  # 4 standard errors
    parts = np.array([normals.real, normals.imag])
    neighbours = np.vstack([parts, np.roll(parts, 1, axis=1)])
    np.testing.assert_allclose(np.cov(neighbours), np.eye(4), atol=0.01)


@pytest.mark.parametrize("word", [0, 2**31, 2**31 - 1, 2**32 - 1])
def test_extreme_random_bits_give_finite_normals(word):
    class Constant:
        def random_raw(self, size):
            return np.full(size, word * (2**32 + 1), np.uint64)

    assert np.isfinite(complex_normals(Constant(), np.ones((2, 2), np.float32))).all()
