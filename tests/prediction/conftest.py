import pytest

import wavecast


@pytest.fixture(scope="session")
def born():
    return wavecast.load("born", device="cpu")
