import numpy as np
import pandas as pd

from wavecast.report.figures.curves import plot_training_curves


def test_each_run_has_a_line_in_both_panels(drawn, tmp_path):
    runs = [("fno", 0, [0.9, 0.5, 0.4]), ("fno", 1, [0.8, 0.6]), ("_mine", 0, [0.7])]
    histories = pd.DataFrame(
        {
            "model": model,
            "seed": seed,
            "epoch": epoch,
            "train_loss": loss,
            "validation_loss": 2 * loss,
        }
        for model, seed, losses in runs
        for epoch, loss in enumerate(losses, 1)
    )
    histories["learning_rate"] = 0.5 ** histories["epoch"]
    plot_training_curves(histories[::-1], tmp_path / "curves", note="Reduced run")

    for factor, axes in enumerate(drawn.figure.axes, 1):
        for line, (_, _, losses) in zip(axes.lines, runs, strict=True):
            np.testing.assert_allclose(line.get_ydata(), factor * np.array(losses))
    assert {"FNO", "_mine", "Reduced run"} <= drawn.texts


def test_models_that_take_no_step_leave_a_figure_that_says_so(drawn, tmp_path):
    row = {"model": "mean_field", "seed": 1, "epoch": 1}
    histories = pd.DataFrame([row | {"train_loss": np.nan, "validation_loss": np.nan}])
    plot_training_curves(histories, tmp_path / "curves", note="")
    assert drawn.texts == {"No model took a step"}


def test_a_line_joins_the_epochs_that_were_validated(drawn, tmp_path):
    losses = {"epoch": [1, 2, 3, 4], "train_loss": 0.5, "validation_loss": [None, 0.8, None, 0.6]}
    histories = pd.DataFrame({"model": "fno", "seed": 1, **losses})
    plot_training_curves(histories, tmp_path / "curves", note="")
    assert drawn.figure.axes[1].lines[0].get_xydata().tolist() == [[2, 0.8], [4, 0.6]]
