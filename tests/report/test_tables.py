import numpy as np
import pandas as pd
import pytest

from wavecast.report.errors import mean_errors
from wavecast.report.published import TABLES
from wavecast.report.tables import write_ood_table, write_set_table

NOTE = "Reduced run: 3 samples"


def read(stem):
    return {
        suffix: stem.with_suffix(f".{suffix}").read_text("utf-8") for suffix in ("csv", "md", "tex")
    }


def markdown_rows(stem):
    lines = [line for line in read(stem)["md"].splitlines() if line.startswith("| ")]
    return [line[2:-2].split(" | ") for line in lines]


def test_our_runs_stand_beside_the_published_ones(sample_errors, tmp_path):
    errors = mean_errors(sample_errors(["mine", "sfno"], ["test", "family_3"], seeds=[7, 1]))
    stem = tmp_path / "table_8"
    write_set_table(errors, "family_3", stem, compare=TABLES, note="")

    assert markdown_rows(stem) == [
        ["Run", "sFNO, ours", "sFNO, paper", "mine"],
        ["1", "1.2100", "0.4368", "1.1100"],
        ["2", "1.2700", "0.3490", "1.1700"],
        ["3", "–", "0.4061", "–"],
        ["Mean", "1.2400", "0.3973", "1.1400"],
    ]
    assert "2 & 1.2700 & 0.3490 & 1.1700" in read(stem)["tex"]
    assert "Table 8 of Lara Benitez" in read(stem)["tex"]
    values = pd.read_csv(tmp_path / "table_8.csv").query("model == 'sfno'")
    np.testing.assert_allclose(
        values[["seed", "rel_l2", "published"]],
        [[1, 1.21, 0.4368], [7, 1.27, 0.3490], [np.nan, np.nan, 0.4061]],
    )


def test_summary_takes_any_subset_of_models_and_families(sample_errors, tmp_path):
    samples = sample_errors(["fno", "mine"], ["salt", "family_10", "family_2", "test"], [0, 2])
    samples = samples.query("not (model == 'mine' and test_set == 'family_2')")
    write_ood_table(mean_errors(samples), tmp_path / "ood", compare=["test", "family_2"], note="")

    assert markdown_rows(tmp_path / "ood") == [
        ["Test set", "FNO, ours", "FNO, paper", "mine"],
        ["Test split", "3.1100", "0.1619", "3.2100"],
        ["Family 2", "2.1100", "0.6681", "–"],
        ["Family 10", "1.1100", "–", "1.2100"],
        ["salt", "0.1100", "–", "0.2100"],
    ]
    values = pd.read_csv(tmp_path / "ood.csv")
    assert list(values["runs"]) == [2] * 7
    np.testing.assert_allclose(values["rel_l2_std"], np.std([0, 0.02], ddof=1))


def test_more_seeds_than_the_paper_leave_its_mean_alone(sample_errors, tmp_path):
    errors = mean_errors(sample_errors(test_sets=["family_1"], seeds=range(5)))
    write_set_table(errors, "family_1", tmp_path / "table", compare=TABLES, note="")
    assert markdown_rows(tmp_path / "table")[-2:] == [
        ["5", "0.1400", "–"],
        ["Mean", "0.1200", "0.6783"],
    ]


@pytest.mark.parametrize("note", [NOTE, ""])
def test_a_reduced_run_says_so_in_every_format(note, sample_errors, tmp_path):
    errors = mean_errors(sample_errors())
    write_set_table(errors, "test", tmp_path / "table", compare=TABLES, note=note)
    write_ood_table(errors, tmp_path / "ood", compare=TABLES, note=note)
    for name in ("table", "ood"):
        assert [NOTE in text for text in read(tmp_path / name).values()] == [bool(note)] * 3
        assert set(pd.read_csv(tmp_path / f"{name}.csv")["note"].fillna("")) == {note}


def test_a_table_without_published_values_does_not_cite_the_paper(sample_errors, tmp_path):
    write_set_table(mean_errors(sample_errors()), "test", tmp_path / "table", compare=[], note="")
    assert not any("paper" in text.lower() for text in read(tmp_path / "table").values())


@pytest.mark.parametrize(("seeds", "first"), [([0, 1], "0.1000"), ([1], "failed")])
def test_a_failed_run_shows_and_spoils_the_mean(seeds, first, sample_errors, tmp_path):
    samples = sample_errors(seeds=seeds)
    samples.loc[samples["seed"] == 1, ["sample", "rel_l2"]] = np.nan
    write_set_table(mean_errors(samples), "test", tmp_path / "table", compare=[], note="")
    rows = markdown_rows(tmp_path / "table")
    assert [row[1] for row in (rows[1], *rows[-2:])] == [first, "failed", "failed"]


def test_small_errors_keep_three_figures(sample_errors, tmp_path):
    errors = mean_errors(sample_errors(rel_l2=0.003126))
    write_ood_table(errors, tmp_path / "ood", compare=[], note="")
    assert markdown_rows(tmp_path / "ood")[1] == ["Test split", "0.00313"]


def test_a_wide_latex_table_is_cut_between_models(sample_errors, tmp_path):
    models = ["fno", "fno_residual", "sfno", "sfno_eps_v1", "sfno_eps_v2", "born", "mean_field"]
    write_ood_table(mean_errors(sample_errors(models)), tmp_path / "ood", compare=TABLES, note="")
    first, second = read(tmp_path / "ood")["tex"].split(r"\begin{tabular}")[1:]
    assert r"0.5000 & 0.0439 \\" in first
    assert r"Test split & 0.6000 & 0.7000 \\" in second
    assert ("born" in first, "born" in second) == (False, True)


def test_an_unknown_test_set_is_named(sample_errors, tmp_path):
    with pytest.raises(ValueError, match="'salt'.*'test'"):
        write_set_table(mean_errors(sample_errors()), "salt", tmp_path / "t", compare=[], note="")
