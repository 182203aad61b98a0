import numpy as np
import pytest

from wavecast.report.figures.wavefields import plot_wavefields

SETTINGS = {
    "frequency": 15,
    "extent": (2000.0, 1000.0),
    "test_set": "family_3",
    "note": "Reduced run",
}


@pytest.fixture
def fields():
    rng = np.random.default_rng(0)
    return rng.uniform(1500, 5000, (2, 8, 12)), rng.normal(size=(2, 5, 11, 2)) @ [1, 1j]


def test_panels_are_in_metres_on_shared_scales(fields, drawn, tmp_path):
    speed, reference = fields
    predictions = {"fno": 1.25 * reference, "mine": np.full_like(reference, np.nan)}
    plot_wavefields(speed, reference, predictions, tmp_path / "p", sources=[(610, 10)], **SETTINGS)

    images = drawn.images
    assert len(images) == 12
    assert len({image.get_clim() for image in images}) == 3
    truth, medium, predicted, error = images[6:10]
    np.testing.assert_array_equal(truth.get_array(), reference[1].real)
    np.testing.assert_array_equal(medium.get_array(), speed[1])
    np.testing.assert_array_equal(predicted.get_array(), 1.25 * reference[1].real)
    np.testing.assert_allclose(error.get_array(), 0.25 * abs(reference[1]))
    assert error.axes.get_title() == "Relative error 0.25"

    # Pixels are centred on the nodes, depth runs down, and a metre is as long along both axes.
    assert list(truth.get_extent()) == [-100, 2100, 1125, -125]
    assert truth.axes.get_ylim() == (1000, 0)
    assert truth.axes.bbox.width / truth.axes.bbox.height == pytest.approx(2)
    assert medium.axes.lines[0].get_xydata().tolist() == [[610, 10]]
    assert {"Family 3, 15 Hz", "Reduced run", "FNO", "mine"} <= drawn.texts


def test_mismatched_shapes_are_refused(fields, tmp_path):
    speed, reference = fields
    with pytest.raises(ValueError, match="same samples"):
        plot_wavefields(speed[:1], reference, {}, tmp_path / "p", **SETTINGS)
    with pytest.raises(ValueError, match="'fno'"):
        plot_wavefields(speed, reference, {"fno": reference[:1]}, tmp_path / "p", **SETTINGS)


def test_imaginary_parts_come_with_the_whole_fields_error(fields, drawn, tmp_path):
    speed, reference = fields
    predictions = {"fno": reference.conj()}
    plot_wavefields(speed, reference, predictions, tmp_path / "p", imaginary=True, **SETTINGS)
    truth, _, predicted, error = drawn.images[:4]
    np.testing.assert_array_equal(truth.get_array(), reference[0].imag)
    np.testing.assert_array_equal(predicted.get_array(), -reference[0].imag)
    np.testing.assert_allclose(error.get_array(), 2 * abs(reference[0].imag))
    assert "Pressure, imaginary part" in drawn.texts
