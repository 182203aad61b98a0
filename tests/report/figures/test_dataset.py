import numpy as np
import pytest

from wavecast.report.figures.dataset import plot_dataset

SETTINGS = {"extent": (300.0, 200.0), "title": "Samples", "note": ""}


@pytest.fixture
def fields():
    rng = np.random.default_rng(0)
    return rng.uniform(1500, 5000, (2, 6, 8)), rng.normal(size=(2, 3, 5, 2)) @ [1, 1j]


def images(drawn):
    return [image for axes in drawn.figure.axes for image in axes.images]


def test_a_real_pressure_has_no_imaginary_panel(fields, drawn, tmp_path):
    speed, pressure = fields
    plot_dataset(speed, pressure.real, tmp_path / "p", sources=[(10, 150)], **SETTINGS)
    assert len(images(drawn)) == 4
    assert "Imaginary part" not in drawn.texts
    assert images(drawn)[0].axes.lines[0].get_xydata().tolist() == [[10, 150]]


@pytest.mark.parametrize(
    ("source_x", "label", "rows"),
    [([20, 60, 100], "Source x (m)", (100, 20)), ([20, 30, 100], "Source number", (2, 0))],
)
def test_a_survey_is_sources_against_receivers(fields, drawn, tmp_path, source_x, label, rows):
    speed, pressure = fields
    sources, receivers = [(x, 10) for x in source_x], [(x, 30) for x in range(50, 300, 50)]
    plot_dataset(speed, pressure, tmp_path / "p", sources=sources, receivers=receivers, **SETTINGS)
    *_, real, imaginary = images(drawn)
    np.testing.assert_array_equal(real.get_array(), pressure[1].real)
    np.testing.assert_array_equal(imaginary.get_array(), pressure[1].imag)
    assert real.get_clim() == imaginary.get_clim()
    axes = real.axes
    assert (axes.get_ylabel(), axes.get_ylim(), axes.get_xlim()) == (label, rows, (50, 250))
