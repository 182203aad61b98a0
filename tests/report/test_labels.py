import pandas as pd
import pytest

from wavecast.report.labels import labelled, ordered_sets


def test_test_sets_go_from_splits_to_families_to_own():
    names = ["salt", "family_10", "family_2", "test", "basalt", "train", "salt"]
    assert ordered_sets(names) == ["train", "test", "family_2", "family_10", "salt", "basalt"]


def test_labels_say_only_what_tells_runs_apart(sample_errors):
    runs = pd.concat(
        [
            sample_errors(["mine", "sfno_eps_v2"], seeds=[0, 1], depth=18),
            sample_errors(["fno", "sfno"]),
            sample_errors(["fno"], variant="deep", depth=8),
            sample_errors(["sfno"], learning_rate=0.01),
        ]
    )
    result = labelled(runs)
    assert list(result["label"].cat.categories) == [
        *["FNO", "FNO (deep)", "sFNO (lr 0.001)", "sFNO (lr 0.01)", "sFNO+εI v2", "mine"]
    ]
    assert list(result["rel_l2"]) == list(runs["rel_l2"])
    assert set(result.loc[result["depth"] == 8, "label"]) == {"FNO (deep)"}


def test_a_variant_is_named_even_alone(sample_errors):
    assert set(labelled(sample_errors(variant="wide"))["label"]) == {"FNO (wide)"}


def test_a_variant_that_names_its_model_stands_alone(sample_errors):
    runs = pd.concat(
        [sample_errors(["born"], variant=name) for name in ("", "born_coarse", "coarse")]
    )
    assert list(labelled(runs)["label"].cat.categories) == ["born", "born_coarse", "born (coarse)"]


def test_no_results_is_an_error(sample_errors):
    with pytest.raises(ValueError, match="no results"):
        labelled(sample_errors()[:0])


@pytest.mark.parametrize(
    ("variants", "labels"),
    [(["", "fno-relu"], ["FNO", "FNO (relu)"]), (["fno-a", "a"], ["FNO (fno-a)", "FNO (a)"])],
)
def test_a_hyphenated_variant_drops_its_model_if_that_is_safe(sample_errors, variants, labels):
    runs = pd.concat([sample_errors(variant=name) for name in variants])
    assert list(labelled(runs)["label"].cat.categories) == labels


def test_a_users_own_network_goes_by_its_entry(sample_errors):
    runs = pd.concat([sample_errors(["my_net:Net"], variant=name) for name in ("wide", "deep")])
    assert list(labelled(runs)["label"].cat.categories) == ["wide", "deep"]


def test_a_users_network_named_like_one_of_ours_is_not_pooled_with_it(sample_errors):
    runs = pd.concat([sample_errors(["fno"]), sample_errors(["my_net:Net"], variant="FNO")])
    assert list(labelled(runs)["label"].cat.categories) == ["FNO", "FNO (my_net:Net)"]
