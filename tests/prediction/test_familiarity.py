import warnings

import numpy as np
import pytest
import xarray as xr

import wavecast
from wavecast import media
from wavecast.prediction import OutsideTrainingWarning
from wavecast.prediction.familiarity import training_spans


def test_the_measures_of_known_media():
    z, x = np.indices((190, 64))  # the points that are read are nodes
    parabola = 2000 + 10.0 * x**2 + 3 * z
    noise = np.random.default_rng(0).normal(3000, 300, z.shape)
    found = media.measures(np.stack([parabola, noise, 2000 + 3.0 * z]))
    # Second differences: 2 × 10 × 4² along one axis of two; √6 σ; none.
    assert found["variation"] == pytest.approx([320 / 2**0.5, 300 * 6**0.5, 0], rel=0.03, abs=0.01)
    floor = np.hypot(1, 0.01 * parabola.mean() / found["variation"][0])
    assert found["roughness"] == pytest.approx([1 / 16 / floor, 1, 0], rel=0.03, abs=1e-3)


def test_the_training_family_seldom_gives_a_warning(born):
    speeds = wavecast.sample_speeds(300, seed=91)
    assert sum(bool(media.departures(each[None], born.training_spans)) for each in speeds) <= 1


@pytest.mark.parametrize(
    ("law", "message"),
    [
        ({"smoothness": 0.5}, "a rougher medium"),
        ({"smoothness": 3.5}, "a smoother medium"),
        ({"speed_range": (2000, 3500)}, "less variation"),
        ({"speed_range": (2000, 6000)}, "speeds of 6000 m/s, outside training's 1500–5000 m/s"),
        ({"speed_range": (1400, 5000)}, "speeds of 1400 m/s"),
    ],
)
def test_other_families_do(born, law, message):
    for speed in wavecast.sample_speeds(20, seed=92, **law):
        assert message in "".join(media.departures(speed[None], born.training_spans))


def test_predict_warns_and_names_the_sample(born):
    speeds = np.concatenate([wavecast.sample_speeds(1, smoothness=nu) for nu in (1, 0.5)])
    with pytest.warns(OutsideTrainingWarning, match="rougher.*1 of 2 samples, most in sample 1"):
        born.predict(speeds, spacing=10, frequency=7, return_estimate=True)
    with warnings.catch_warnings(action="error"):
        born.predict(speeds[0], spacing=10, frequency=7)


def test_spans_come_from_the_law_or_else_the_record():
    def record(law):
        return {"provenance": {"data": {"train": {"solve": {"speeds": {"law": law}}}}}}

    law = {"shape": [16, 16], "smoothness": 2, "speed_range": [1000, 1200]}
    assert training_spans(record(law))["speed"] == [1000, 1200]
    assert training_spans(record({"shape": [16, 16], "kind": "layers"}))["speed"][0] == 1500
    assert training_spans(record({"cutting": {}}) | {"media": {"speed": [1, 2]}})["speed"] == [1, 2]
    assert training_spans({"provenance": "my notes"}) is None


def test_a_crop_is_predicted_in_its_own_coordinates(born):
    speed, nodes = wavecast.sample_speeds(1)[0], 10 * np.arange(128)
    crop = xr.DataArray(speed, {"z": 200 + nodes, "x": 5000 + nodes})
    job = {"spacing": 10, "frequency": 7}
    expected = born.predict(speed, **job, sources=[(300, 10)], receivers=[(900, 40)])
    moved = born.predict(crop, **job, sources=[(5300, 210)], receivers=[(5900, 240)])
    np.testing.assert_allclose(moved, expected, rtol=1e-5)
    for source, message in (((300, 210), "x from 5000 to 6270 m"), ((5300, 200), "free surface")):
        with pytest.raises(ValueError, match=message):
            born.predict(crop, **job, sources=[source])
