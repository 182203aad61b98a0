import numpy as np
import pytest

from wavecast.datasets.reading import Store
from wavecast.report.csv_files import read_csv

TABLES = "results/tiny/tables"


def test_the_bounds_of_a_trained_network(workflow):
    # A narrow range of fast speeds lies far from the training law.
    change = (
        "{families: {family_2: {speed_range: [5900, 6000]}}, bounds: {points: 2},"
        " datasets: {15hz: {samples: {per_family: 12}}}}"
    )
    workflow.run(f"{TABLES}/lipschitz.csv", f"{TABLES}/ood_bound.csv", change=change)
    lipschitz, distances, risks = (
        read_csv(workflow.folder / TABLES / f"{name}.csv")
        for name in ("lipschitz", "wasserstein", "ood_bound")
    )
    assert 0 < lipschitz["measured"].item() < 10 ** lipschitz["log10_upper"].item()
    assert (risks["risk"] < 10 ** risks["log10_bound_upper"]).all()

    data = workflow.folder / "data/tiny/15hz"
    far, train = Store(data / "family_2.zarr"), Store(data / "train.zarr")
    halved = train["speed"][:].reshape(-1, 8, 2, 8, 2).mean((2, 4)) / 1000
    expected = np.sqrt(((halved - 5.95) ** 2).mean((1, 2))).mean()
    distances = distances.set_index("test_set")
    assert distances.loc["family_2", "w1_matched"] == pytest.approx(expected, abs=0.05)
    assert 1 < distances.loc["family_2", "w1_lower"] < expected
    norms = np.sqrt((np.abs(far["pressure"][:]) ** 2).mean((1, 2, 3)))
    assert risks.set_index("test_set").loc["family_2", "zero_risk"] == pytest.approx(norms.mean())
