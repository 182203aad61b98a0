import pytest
import yaml

from wavecast.config import ConfigError, parse_config
from wavecast.config.presets import (
    check_preset,
    overruled_notices,
    with_capped_epochs,
)

MINE = "experiments: {mine: {dataset: 15hz, models: [fno], seeds: [1]}}"


@pytest.mark.parametrize(
    ("preset", "message"),
    [
        ("training: {epochs: 1}", "overwrite those of paper"),
        (f"study: a\n{MINE}", "would not run"),
        ("{study: a, run_sweeps: [bregman_control], training: {epochs: 1}}", "protocol.training"),
    ],
)
def test_a_preset_that_would_run_something_else_is_refused(raw_config, preset, message):
    with pytest.raises(ConfigError, match=message):
        check_preset(yaml.safe_load(preset), parse_config(raw_config(preset)))


OWN_RECIPE = "models: {born: {training: {epochs: 4, learning_rate: 0.02}}}"


@pytest.mark.parametrize(
    ("preset", "epochs", "notice"),
    [
        ("study: mine", 4, None),
        ("training: {epochs: 2}", 2, None),
        ("training: {epochs: 50}", 4, "epochs: 4"),
        ("{training: {epochs: 2}, models: {born: {training: {epochs: 9}}}}", 9, None),
        ("training: {epochs: 2, learning_rate: 0.5, reduction: l2}", 2, "learning_rate: 0.02"),
    ],
)
def test_a_presets_training_caps_a_default_recipe_or_is_said_not_to_reach_it(
    raw_config, preset, epochs, notice
):
    given = yaml.safe_load(preset)
    config = with_capped_epochs(given, parse_config(raw_config(OWN_RECIPE, preset)))
    assert config.training_of("born").epochs == epochs
    assert config.training_of("born").learning_rate == 0.02
    assert config.training_of("born_untrained").epochs == 0
    assert config.training_of("fno") == config.training
    lines = [line for line in overruled_notices(given, config) if line.startswith("born ")]
    said = f"born keeps its own {notice}. Change that in models.born.training."
    assert lines == ([said] if notice else [])


@pytest.mark.parametrize(
    ("preset", "run", "analyses"),
    [
        ("study: mine", ["helmholtz_15hz"], []),
        ("run: [helmholtz_7hz]", ["helmholtz_7hz"], []),
        ("analyses: [bounds]", ["helmholtz_15hz"], ["bounds"]),
    ],
)
def test_a_preset_does_not_grow_with_the_default_config(raw_config, preset, run, analyses):
    config = parse_config(raw_config(preset))
    assert (config.run, config.analyses) == (run, analyses)


WHOLE = (
    "{family: training, samples: {train: 2, validation: 2, test: 2}, extent: [900, 900], "
    "speed_grid: [32, 32], wavefield_grid: [32, 32], frequency: 7, sources: [[450, 10]]}"
)


def test_a_data_set_given_in_full_inherits_nothing_unless_it_is_the_main_one(raw_config):
    def datasets(entry):
        return parse_config(raw_config(f"datasets: {{7hz: {entry}, 15hz: {entry}}}")).datasets

    assert datasets("{frequency: 6}")["7hz"].real_part
    assert not datasets(WHOLE)["7hz"].real_part
    assert datasets(WHOLE)["15hz"].amplitude == (1.27, -1.27)


def test_an_experiment_given_in_full_inherits_nothing_from_its_namesake(raw_config):
    def experiment(entry):
        change = f"experiments: {{helmholtz_12hz: {entry}}}"
        return parse_config(raw_config(change)).experiments["helmholtz_12hz"]

    assert experiment("{seeds: [1]}").families == []
    assert experiment("{dataset: 12hz, models: [fno], seeds: [1]}").families is None


def test_a_protocol_that_does_not_reach_a_model_or_a_data_set_is_said_not_to(raw_config):
    preset = """
    run_sweeps: [mine]
    sweeps: {mine: {datasets: [darcy_2d, ns_1d], models: [bfno, bwno, wno], depths: [4]}}
    models: {wno: {learning_rates: [0.5]}}
    protocol: {learning_rates: [0.1], training: {batch_size: 4, epochs: 3}}
    """
    data, model = overruled_notices(yaml.safe_load(preset), parse_config(raw_config(preset)))
    assert data.startswith("darcy_2d keeps its own training.batch_size: 32. Change that in field_")
    assert model.startswith("bwno keeps its own learning_rates: [1e-05, ")
