import pytest

from wavecast.config import ConfigError
from wavecast.planning.checks import checked_config
from wavecast.planning.paper import activation_of


@pytest.mark.parametrize(
    ("change", "fragments"),
    [
        ("run: []", ["run is empty"]),
        ("run: [helmholtz_15h]", ["run names helmholtz_15h", "Did you mean helmholtz_15hz?"]),
        ("experiments: {helmholtz_15hz: {models: [fnoo]}}", ["15hz.models", "Did you mean fno?"]),
        ("experiments: {helmholtz_15hz: {families: [salt]}}", ["families names salt", "family_1"]),
        ("experiments: {helmholtz_15hz: {dataset: 9hz}}", ["dataset names 9hz"]),
        ("experiments: {helmholtz_15hz: {test_table: table_6}}", ["test_table is table_6"]),
        ("experiments: {helmholtz_15hz: {test_table: errors}}", ["must start with table_"]),
        ("datasets: {15hz: {family: family_1}}", ["15hz.family", "not under training_families"]),
        ("datasets: {15hz: {sources: [[1300, 10]]}}", ["datasets.15hz.sources[0]", "outside"]),
        ("datasets: {15hz: {sources: [[610, 0]]}}", ["datasets.15hz.sources[0]", "free surface"]),
        ("datasets: {15hz: {amplitude: [0, 0]}}", ["datasets.15hz.amplitude is zero"]),
        ("families: {family_1: {speed_range: [1.5, 5]}}", ["family_1.speed_range", "km/s"]),
        ("families: {family_1: {speed_range: [5000, 1500]}}", ["family_1.speed_range", "rise"]),
        ("families: {family_1: {lengths: [127, 127]}}", ["family_1.lengths", "not metres"]),
        (
            "families: {test: {lengths: [1, 1], smoothness: 1, speed_range: [300, 400]}}",
            ["families.test has the name of a split"],
        ),
        ("families: {family_1: {speed_range: [1500, 5e5]}}", ["faster than any solid"]),
        ("datasets: {15hz: {frequency: 60}}", ["15hz.frequency", "25 m long", "[103, 103]"]),
        ("datasets: {15hz: {extent: [1.27, 1.27], sources: [[0.6, 0.01]]}}", ["extent", "not km"]),
        ("datasets: {15hz: {samples: {train: 25,000}}}", ["15hz.samples", "comma"]),
        ("solver: {tolerance: 1e-12}", ["solver.tolerance"]),
        ("models: {fno: {modes: 40}}", ["models.fno.modes", "15hz.wavefield_grid", "at most 36"]),
        ("models: {fno: {widht: 8}}", ["models.fno.widht", "Did you mean width?"]),
        ("models: {fno: {width: -1}}", ["models.fno.width", "at least 2"]),
        ("models: {fno: {out_channels: 3}}", ["models.fno.out_channels is not a setting"]),
        ("models: {sfno_eps_v2: {initialisation: identity, activation: relu}}", ["sfno_eps_v2: "]),
        ("models: {fno: {model: bfno}}", ["models.fno does not fit datasets.15hz"]),
        ("models: {wide: {width: 64}}", ["models.wide needs a key `model`", "sfno_eps_v2"]),
        ("models: {wide: {model: sfn}}", ["models.wide.model is sfn", "Did you mean sfno?"]),
    ],
)
def test_settings_that_cannot_work_together_are_refused(raw_config, change, fragments):
    with pytest.raises(ConfigError) as caught:
        checked_config(raw_config(change))
    assert [fragment for fragment in fragments if fragment not in str(caught.value)] == []


@pytest.mark.parametrize(
    ("change", "analysis", "message"),
    [
        ("landscapes: {experiment: other}", "landscapes", "other, which is not in run"),
        ("landscapes: {models: [fnoo]}", "landscapes", "fnoo, which helmholtz_15hz does not train"),
        ("bounds: {experiments: [helmholtz_15]}", "bounds", "helmholtz_15, which is not in run"),
        ("experiments: {survey: {splits: [train]}}", "bounds", "only the training split"),
        ("run: [helmholtz_15hz]", "inversion", "no experiment of run trains on survey"),
        ("inversion: {frequencies: [2]}", "inversion", "lacks the 15 Hz"),
        ("inversion: {data_tolerance: 2e-3}", "inversion", "the data must be finer"),
    ],
)
def test_an_analysis_that_cannot_run_is_refused_until_it_is_left_out(
    plan_of, change, analysis, message
):
    run, every = "run: [helmholtz_15hz, survey]", ["landscapes", "bounds", "inversion"]
    with pytest.raises(ConfigError, match=message) as caught:
        plan_of(run, change, f"analyses: {every}")
    advice, others = str(caught.value).splitlines()[-1].split(", set analyses to ")
    assert advice.strip() == f"To run without {analysis}"
    advised = plan_of(run, change, f"analyses: {others.removesuffix('.')}")
    assert set(every) - set(advised.config.analyses) == {analysis}


def test_a_model_that_does_not_run_need_not_fit_the_grid(raw_config):
    config = checked_config(raw_config("models: {huge: {model: fno, modes: 99}}"))
    assert config.architecture("huge") == "fno"


@pytest.mark.parametrize(
    "setting", ["initialisation: identity", "update: bregman, activation: softplus"]
)
def test_a_bregman_setting_makes_a_model_none_of_the_papers(raw_config, setting):
    config = checked_config(raw_config(f"models: {{fno: {{{setting}}}}}"))
    assert (activation_of(config, "fno"), activation_of(config, "sfno")) == (None, "gelu")
