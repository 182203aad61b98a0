import numpy as np
import pytest

from wavecast.report.figures.dataset import plot_dataset

SETTINGS = {"extent": (300.0, 200.0), "title": "Samples", "note": ""}


@pytest.fixture
def fields():
    rng = np.random.default_rng(0)
    return rng.uniform(1500, 5000, (2, 6, 8)), rng.normal(size=(2, 3, 5, 2)) @ [1, 1j]


def test_a_real_pressure_has_no_imaginary_panel(fields, drawn, tmp_path):
    speed, pressure = fields
    plot_dataset(speed, pressure.real, tmp_path / "p", sources=[(10, 150)], **SETTINGS)
    assert len(drawn.images) == 4
    assert "Imaginary part" not in drawn.texts
    assert drawn.images[0].axes.lines[0].get_xydata().tolist() == [[10, 150]]


@pytest.mark.parametrize(
    ("sources", "label", "rows", "ticks"),
    [
        ([(20, 10), (60, 10), (100, 10)], "Source x (m)", (100, 20), [20, 40, 60, 80, 100]),
        ([(5, 100), (5, 60), (5, 20)], "Source depth (m)", (20, 100), [20, 40, 60, 80, 100]),
        ([(20, 10), (30, 10), (100, 10)], "Source number", (2, 0), [0, 1, 2]),
        ([(20, 10)], "Source number", (0.5, -0.5), [0]),
    ],
)
def test_a_survey_is_sources_against_receivers(
    fields, drawn, tmp_path, sources, label, rows, ticks
):
    speed, pressure = fields[0], fields[1][:, : len(sources)]
    receivers = [(x, 30) for x in range(50, 300, 50)]
    plot_dataset(speed, pressure, tmp_path / "p", sources=sources, receivers=receivers, **SETTINGS)
    *_, real, imaginary = drawn.images
    np.testing.assert_array_equal(real.get_array(), pressure[1].real)
    np.testing.assert_array_equal(imaginary.get_array(), pressure[1].imag)
    assert real.get_clim() == imaginary.get_clim()
    axes = real.axes
    assert (axes.get_ylabel(), axes.get_ylim(), axes.get_xlim()) == (label, rows, (50, 250))
    assert list(axes.get_yticks()) == ticks
