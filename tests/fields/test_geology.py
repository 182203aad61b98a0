import numpy as np
import pytest

from wavecast.fields.geology import KINDS, sample_geology
from wavecast.fields.structures import unfaulted


@pytest.mark.parametrize("kind", KINDS)
def test_a_sample_depends_on_its_name_alone(kind):
    def draw(count=1, **changes):
        return sample_geology(count, kind, **{"shape": (17, 13), "stream": ["a"]} | changes)

    three = draw(3)
    np.testing.assert_array_equal(draw(start=2)[0], three[2])
    np.testing.assert_allclose(draw(3, shape=(65, 37))[:, ::4, ::3], three, rtol=1e-6)
    for other in (three[1], draw(seed=1)[0], draw(stream=["b"])[0]):
        assert abs(other - three[0]).max() > 100


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("extent", [(1270, 1270), (16000, 3500), (300, 900)])
def test_water_lies_on_rock_that_hardens_with_depth(kind, extent):
    speeds = sample_geology(20, kind, shape=(64, 48), extent=extent)
    assert speeds.dtype == np.float32 and speeds.max() <= 5000
    assert (speeds[:, :3] == 1500).all() and (speeds[:, 24:] >= 1550).all()
    assert (np.diff((speeds > 1500).astype(int), axis=1) >= 0).all()  # no water under rock
    assert (np.diff(speeds.mean(axis=(0, 2))[:32:8]) > 0).all()
    assert (speeds[:, 48:].mean(axis=(1, 2)) > speeds[:, 16:28].mean(axis=(1, 2))).mean() >= 0.9


def test_salt_is_one_fast_body_that_overhangs_sediment():
    for speed in sample_geology(20, "salt"):
        values, counts = np.unique(speed[speed > 3000], return_counts=True)
        salt = speed == values[counts.argmax()]
        assert 4400 <= values[counts.argmax()] <= 4600 and 0.04 < salt.mean() < 0.45
        beneath = np.maximum.accumulate(salt, axis=0) & (speed < 4000)
        assert beneath.mean() > 0.02


@pytest.mark.parametrize("seed", range(10))
def test_faults_break_beds_without_sinking_a_wide_section(seed):
    x, z = np.linspace(0, 8, 801)[None], np.full((1, 1), 0.55)
    depth = unfaulted(np.random.default_rng(seed), x, z, 8)[1][0]
    assert (abs(np.diff(depth)) > 0.01).sum() >= 10
    assert abs(depth - 0.55).max() < 0.3


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"kind": "dome"}, "layers, faults, salt"),
        ({"count": -1}, "count"),
        ({"shape": (1, 4)}, "shape"),
        ({"extent": (1270, 1.27)}, "both sides in m"),
        ({"extent": 1270}, "pair"),
        ({"stream": "train"}, "tuple of names"),
    ],
)
def test_a_bad_argument_is_named(changes, message):
    with pytest.raises(ValueError, match=message):
        sample_geology(**{"count": 1, "kind": "salt"} | changes)
