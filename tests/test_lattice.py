import numpy as np

from wavecast.lattice import lattice_of


def test_points_on_few_lines_are_found_among_their_crossings():
    random = np.random.default_rng(0)
    points = random.integers(0, 9, (40, 2)) * [10.0, 7.0]
    x, z, places = lattice_of(points)
    crossings = np.stack(np.meshgrid(x, z), axis=-1).reshape(-1, 2)
    assert np.array_equal(crossings[places], points)
    assert lattice_of(random.uniform(size=(40, 2))) is None
