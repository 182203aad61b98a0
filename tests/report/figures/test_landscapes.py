from dataclasses import replace

import numpy as np
import pytest

from wavecast.analysis.landscape_file import Landscape, write_landscape
from wavecast.digests import settings_digest
from wavecast.report.figures.landscapes import plot_contours
from wavecast.stages import landscape_figures


def bowl(epochs=30):
    """The loss exp(x² + y²) / 10."""
    axes = np.array([[np.linspace(-side, side, 21)] * 2 for side in (2, 0.5)])
    path = np.linspace([-1.5, 1], [0, 0], epochs + 1)
    on_plane = np.exp((path**2).sum(1)) / 10
    losses = np.exp(axes[:, 0, None] ** 2 + axes[:, 1, :, None] ** 2) / 10
    return Landscape(axes, losses, np.array([0.8, 0.1]), path, path[:, 1], 2 * on_plane, on_plane)


def test_contours_are_labelled_with_the_loss_and_every_tenth_epoch_is_marked(tmp_path, drawn):
    plot_contours({"FNO": bowl()}, tmp_path / "figure", loss="Loss", note="")
    whole = drawn["figure"].axes[0]
    assert "90.0% of the variance" in whole.get_title()
    assert whole.lines[0].get_markevery() == [0, 10, 20, 30]
    labels = whole.collections[1].labelTexts
    assert len(labels) >= 5
    for label in labels:
        x, y = label.get_position()
        # Straight lines between nodes 0.2 apart miss x² + y² by up to 0.02.
        assert float(label.get_text()) == pytest.approx(np.exp(x**2 + y**2) / 10, rel=0.03)


def test_what_cannot_be_drawn_is_said(tmp_path, drawn):
    holed = bowl(2)
    holed.losses[0, 0, :3] = np.nan, np.inf, 0
    holed.losses[1] = np.nan
    flat = replace(bowl(), losses=np.ones((2, 21, 21)))
    files = [tmp_path / f"{name}.npz" for name in "abc"]
    made = {"settings": {"samples": 8}}
    write_landscape(files[0], holed, made | {"exact": True})
    write_landscape(files[1], flat, made | {"exact": False})
    write_landscape(files[2], None, made | {"reason": "It has no weights."})
    runs = [{"model": model} for model in ("fno", "sfno", "mean_field")]
    outputs = {name: [tmp_path / f"{name}.png"] for name in ("contours", "surfaces")}

    def draw(first, samples=8):
        digests = [settings_digest({"samples": samples})] * len(runs[first:])
        settings = {"runs": runs[first:], "made_with": digests, "note": ""}
        landscape_figures.run(settings, losses=files[first:], **outputs)

    with pytest.raises(ValueError, match=r"a\.npz is out of date"):
        draw(0, samples=9)
    draw(0)
    for figure in (drawn["contours"], drawn["surfaces"]):
        text = " ".join(line.get_text() for line in figure.texts)
        assert "sFNO shows a second training" in text
        assert "Mean field is not drawn. It has no weights." in text
        assert "3 losses are not finite" in figure.axes[0].get_title()
    draw(2)
    assert drawn["contours"].texts[0].get_text() == "No model has a loss landscape"
