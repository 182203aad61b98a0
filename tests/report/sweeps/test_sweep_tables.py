import subprocess
import sys

import numpy as np
import pytest

from wavecast.planning.sweep_reports import SweepReport, with_sweep_notes
from wavecast.report.csv_files import read_csv
from wavecast.report.sweeps.headline import sweep_headline
from wavecast.report.sweeps.published import published_values
from wavecast.stages import errors

TABLE_5 = "sweeps: {mine: {published: 5, depths: [4], metrics: [brmse, frmse_low, frmse_high]}}"


def deep_fno_on_one_split(trial):
    return (trial.model, trial.depth, trial.seed) == ("fno_plain", 16, 2)


def study_errors(results):
    file = results.folder / "errors.csv"
    samples = results.files("errors.csv", results.plan.datasets)
    errors.run(with_sweep_notes({"notes": {}}, results.plan), samples=samples, table=file)
    return read_csv(file)


def headline_of(results):
    return sweep_headline(study_errors(results), SweepReport(results.plan, "mine").scope)


def test_a_table_averages_splits_whose_rates_differ_and_holds_only_its_own_sweep(made_up):
    (table, values), _ = made_up().tables()
    assert table.groups == [("Plain FNO", ["ours", "paper"]), ("BFNO", ["ours", "paper"])]
    # The two seeds add 0.01 and 0.02, whose deviation is 0.01 / √2.
    assert table.rows == [
        ["depth 4", "* 0.0950 ± 0.0071", "0.055 ± 0.001", "0.1150 ± 0.0071", "0.054 ± 0.001"],
        ["depth 16", "0.3350 ± 0.0071", "0.065 ± 0.001", "* 0.0400 ± 0.0071", "0.035 ± 0.002"],
    ]
    assert list(values["mean"]) == pytest.approx([0.095, 0.115, 0.335, 0.04])
    assert "Table 3 of “A Bregman proximal" in table.caption
    assert "2 of 4 random splits" in table.note and set(values["note"]) == {table.note}


def test_a_diverged_split_leaves_no_mean_and_cannot_win(made_up):
    (table, values), _ = made_up(diverged=lambda t: (t.model, t.seed) == ("bfno", 2)).tables()
    assert table.rows[1][1:4:2] == ["* 0.3350 ± 0.0071", "diverged, 1 of 2"]
    assert values.query("model == 'bfno'")["mean"].isna().all()


def test_a_sweep_in_which_everything_diverged_has_its_tables(made_up):
    results = made_up(TABLE_5, diverged=lambda trial: True)
    (table, _), (rates, trials) = results.tables()
    assert {row[1] for row in table.rows} == {"diverged, 2 of 2"}
    assert rates.rows[0][1:] == ["diverged"] * 3 + ["–"] * 4 and not trials["chosen"].any()
    assert "none is ranked" in headline_of(results).finding


def test_table_5_stands_both_as_printed_and_rescaled(made_up):
    (table, _), _ = made_up(TABLE_5).tables()
    assert table.groups[0] == ("Plain FNO", ["ours", "paper", "printed"])
    assert [row[:4] for row in table.rows] == [
        ["bRMSE", "* 0.0475 ± 0.0035", f"{0.438 / 32:.4f}", "4.38e-01"],
        ["fRMSE low", "* 0.00950 ± 0.00071", f"{5.7e-5 * 125:.5f}", "5.70e-05"],
        ["fRMSE high", "–", "1.5e-04", "1.20e-06"],  # the made-up grid lacks this band
    ]
    assert "32 times too large" in table.caption


def test_the_highest_band_of_another_grid_has_no_published_value(made_up):
    coarse = "field_datasets: {burgers_1d_nu1e-3: {settings: {points: 128}}}"
    (_, values), _ = made_up(TABLE_5, coarse).tables()
    assert set(values.dropna(subset="published")["metric"]) == {"brmse", "frmse_low"}


def test_splits_come_in_the_order_given(made_up):
    (table, _), _ = made_up("sweeps: {mine: {splits: [train, test], depths: [4]}}").tables()
    assert [row[:3] for row in table.rows] == [
        ["Training split", "* 0.1425 ± 0.0106", "–"],
        ["Test split", "* 0.0950 ± 0.0071", "0.055 ± 0.001"],
    ]


def test_many_models_go_down_and_the_depths_across(made_up):
    models = "[bfno, resfno, bfno-relu, fno_plain]"
    (table, _), _ = made_up(f"sweeps: {{mine: {{models: {models}}}}}").tables()
    assert table.groups == [("depth 4", ["ours", "paper"]), ("depth 16", ["ours", "paper"])]
    assert [row[0] for row in table.rows] == ["BFNO", "ResFNO", "BFNO (relu)", "Plain FNO"]
    assert table.rows[0][3:] == ["* 0.0400 ± 0.0071", "0.035 ± 0.002"]
    assert table.rows[2][3:] == ["0.3350 ± 0.0071", "–"]


def test_the_papers_tables_agree_where_they_overlap():
    seen, apart = {}, set()
    for value in (value for table in range(2, 9) for value in published_values(table)):
        if abs(seen.setdefault(value[:5], value.published) - value.published) > 5.1e-4:
            apart.add(value[:3])
    assert apart == {("advection_1d", model, 4) for model in ("FNO", "BFNO")}  # swapped in Table 5


def test_rates_show_each_splits_choice_and_flag_the_edge(made_up):
    _, (table, trials) = made_up().tables()
    assert table.groups[0] == ("Validation loss", ["0.0001", "0.001", "0.01"])
    losses = [f"{(a * 0.09 + b * 0.1) / 2:.4f}" for a, b in [(2, 2), (1.5, 2), (2, 1.5)]]
    choice = ["0.001 ×1, 0.01 ×1", "highest ×1", "10 to 20", "early ×2"]
    assert table.rows[0] == ["Plain FNO, depth 4", *losses, *choice]
    assert len(trials) == 2 * 2 * 2 * 3 and "4 of 8" in table.caption


def test_the_studys_table_keeps_variants_rates_and_diverged_runs(made_up):
    table = study_errors(made_up(diverged=deep_fno_on_one_split))
    assert len(table) == 7 * 2 * 2  # set-ups, seeds and scored splits
    assert set(table["variant"]) == {"", "bfno-relu"}
    assert set(zip(table["seed"], table["learning_rate"], strict=True)) == {(1, 1e-3), (2, 1e-2)}
    diverged = table[table["status"] == "diverged"]
    assert list(diverged["samples"]) == [0, 0] and np.isnan(diverged["rel_l2"]).all()
    assert table["note"].str.contains("6 of 8,000 training.*generated by wavecast").all()


def test_the_headline_counts_wins_and_says_what_depth_does(made_up):
    headline = headline_of(made_up("sweeps: {mine: {depths: [4, 8, 16]}}"))
    assert headline.finding == (
        "BFNO errs least in 2 of 3 ranked cases (paper: 3). "
        "From depth 4 to 16, the error falls for BFNO; it rises for Plain FNO."
    )
    assert headline.table.rows[1][:3] == ["BFNO", "0.1150", "0.054"]


def test_tables_need_neither_matplotlib_nor_torch_and_figures_no_torch():
    script = (
        "import sys, wavecast.stages.sweep_tables; assert 'matplotlib' not in sys.modules;"
        "import wavecast.stages.sweep_figures; assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
