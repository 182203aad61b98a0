import numpy as np
import pytest

from wavecast import Observations, sample_speeds

LAW = {"lengths": (0.35, 0.35), "smoothness": 2.0, "speed_range": (2400, 4000)}


@pytest.fixture(scope="session")
def law():
    return LAW


@pytest.fixture(scope="session")
def small_survey():
    """A ring of sources and receivers, which sees the whole of a smooth speed."""
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    ring = [200, 160] + [180, 140] * np.column_stack([np.cos(angles), np.sin(angles)])
    return Observations.simulate(
        sample_speeds(1, shape=(17, 21), seed=3, **LAW)[0],
        spacing=20,
        frequencies=[12, 4],
        sources=ring[::4],
        receivers=ring[1::2],
        tolerance=1e-3,
    )
