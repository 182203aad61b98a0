import numpy as np
import pytest

from wavecast.report.errors import mean_errors


def test_a_row_for_each_run_and_test_set(sample_errors):
    errors = mean_errors(sample_errors(["fno", "sfno"], ["test", "family_1"], rel_max=2.0))
    assert " ".join(errors) == (
        "dataset model variant depth learning_rate seed status test_set samples rel_l2 rel_max"
    )
    assert list(errors["samples"]) == [3] * 4
    np.testing.assert_allclose(errors["rel_l2"], [0.1, 1.1, 0.2, 1.2])


def test_a_failed_sample_is_not_averaged_away(sample_errors):
    samples = sample_errors(seeds=[0, 1])
    samples.loc[0, "rel_l2"] = np.nan
    np.testing.assert_allclose(mean_errors(samples)["rel_l2"], [np.nan, 0.11])


def test_a_run_without_predictions_keeps_its_row(sample_errors):
    samples = sample_errors(status="diverged", variant=None, sample=np.nan, rel_l2=[np.nan] * 3)
    errors = mean_errors(samples[:1])
    assert errors[["status", "samples"]].to_numpy().tolist() == [["diverged", 0]]


def test_missing_columns_are_named(sample_errors):
    with pytest.raises(ValueError, match="seed"):
        mean_errors(sample_errors().drop(columns="seed"))
