import numpy as np

from wavecast.inversion.estimate import Estimate
from wavecast.report.inversions import write_inversion_table


def test_the_table_has_each_heading_once_and_a_dash_for_no_spread(tmp_path):
    truth = np.full((3, 3), 2000.0)
    estimate = Estimate(
        speed=truth + 50,
        start=truth + 200,
        truth=truth,
        spacing=(10, 10),
        frequencies=np.array([3.0, 7.0]),
        misfits=np.array([0.01, 0.02]),
        noise=0.01,
        history=np.empty((0, 3)),
        seconds=4.0,
        method="lbfgs",
        forward="solver",
    )
    write_inversion_table({"L-BFGS": [estimate]}, tmp_path / "table", depth=20, note="")
    latex = (tmp_path / "table.tex").read_text()
    assert r"L-BFGS & 3, 7 & 200 & 50 & 0.25 & \textendash{} & 0.0200 & 4.0 & 1 of 1" in latex
    assert latex.count("Ratio") == 1
