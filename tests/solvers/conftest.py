import numpy as np
import pytest


@pytest.fixture(scope="session")
def relative_error():
    return lambda ours, true: np.linalg.norm(ours - true) / np.linalg.norm(true)


@pytest.fixture(scope="session")
def exact():
    """G in a uniform rectangle, as a sum over its depth modes. Slow to converge at x = source x."""

    def green(k, extent, source, receivers, modes=4000):
        (width, depth), (x, z) = extent, np.transpose(receivers)[..., None]
        # sin(μ z) meets the absorbing bottom where exp(2iμ depth) = (k + μ) / (k - μ).
        n = np.arange(1, modes + 1)
        mu = (n * np.pi - 0.5j) / depth
        for _ in range(300):
            mu = (mu + (n * np.pi - 0.5j * np.log((k + mu) / (k - mu))) / depth) / 2
        assert np.allclose(mu * np.cos(mu * depth), 1j * k * np.sin(mu * depth))
        norm = depth / 2 - np.sin(2 * mu * depth) / (4 * mu)
        # Along x each mode is a 1-D wave, reflected to and fro between the sides.
        beta = 1j * np.sqrt(mu**2 - k**2)
        r, gap, total = (beta - k) / (beta + k), abs(x - source[0]), x + source[0]

        def wave(distance):
            return np.exp(1j * beta * distance)

        echoes = r * (wave(total) + wave(2 * width - total)) + r**2 * wave(2 * width - gap)
        along = 0.5j / beta * (wave(gap) + echoes) / (1 - r**2 * wave(2 * width))
        return (np.sin(mu * z) * np.sin(mu * source[1]) / norm * along).sum(axis=-1)

    return green
