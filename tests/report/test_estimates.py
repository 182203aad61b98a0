import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from wavecast.report.estimates import estimate_quality, write_estimate_table


def test_ranks_are_taken_within_a_run_and_ratios_over_all(sample_errors):
    samples = pd.concat([sample_errors(["born"], seeds=[0, 1])] * 20, ignore_index=True)
    rng = np.random.default_rng(0)
    samples["rel_l2"] = rng.lognormal(size=120) * 100 ** samples["seed"]
    ratio = rng.lognormal(size=120)
    samples["error_estimate"] = ratio * samples["rel_l2"]
    row = estimate_quality(samples).iloc[0]
    ranks = [spearmanr(run.rel_l2, run.error_estimate)[0] for _, run in samples.groupby("seed")]
    assert row.rank_correlation == pytest.approx(np.mean(ranks))
    assert [row.ratio_5, row.ratio_50, row.ratio_95] == pytest.approx(
        np.quantile(ratio, [0.05, 0.5, 0.95])
    )


def test_a_failed_sample_shows_and_a_lone_one_has_no_rank(sample_errors, tmp_path):
    samples = sample_errors(["born"], ["test", "family_1", "family_2"])[:-2]
    samples = samples.assign(error_estimate=2 * samples["rel_l2"])
    samples.loc[3, "error_estimate"] = np.nan
    write_estimate_table(samples, tmp_path / "table", note="")
    assert (tmp_path / "table.md").read_text().splitlines()[-3:] == [
        "| Test split | 1.00 | 2.00 | 2.00 | 2.00 |",
        "| Family 1 | failed | failed | failed | failed |",
        "| Family 2 | – | 2.00 | 2.00 | 2.00 |",
    ]
