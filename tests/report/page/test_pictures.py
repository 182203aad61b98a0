import numpy as np

from wavecast.report.page.pictures import MOST_NODES, packed


def test_a_smooth_field_takes_under_half_a_byte_a_node():
    z, x = np.indices((128, 128))
    assert len(packed(np.sin(z / 7) * np.cos(x / 5), (-1, 1))) < 128**2 / 2


def test_a_large_field_is_reduced():
    assert packed(np.zeros((10, 5 * MOST_NODES)), (0, 1)).split()[:2] == ["10", str(MOST_NODES)]
