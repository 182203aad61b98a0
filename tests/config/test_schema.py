import subprocess
import sys
from dataclasses import asdict
from typing import get_args

import pytest

from wavecast.config import ConfigError, parse_config
from wavecast.config.schema import Solver, Speeds, Training
from wavecast.fields.speeds import LENGTH_FACTORS
from wavecast.grid import REDUCTIONS
from wavecast.solver_options import METHODS
from wavecast.training.recipe import PRECISIONS, Recipe


def test_the_json_schema_is_current(repository):
    generated = subprocess.check_output([sys.executable, "-m", "wavecast.config"], text=True)
    assert (repository / "config/schema.json").read_text() == generated, (
        "Run: python -m wavecast.config > config/schema.json"
    )


def test_the_config_offers_what_the_library_does():
    assert set(get_args(Training.model_fields["reduction"].annotation)) == set(REDUCTIONS)
    assert set(get_args(Speeds.model_fields["convention"].annotation)) == set(LENGTH_FACTORS)
    assert set(get_args(Solver.model_fields["method"].annotation)) == set(METHODS)
    assert get_args(Training.model_fields["precision"].annotation) == PRECISIONS
    assert Training().recipe() | {"seed": 0} == asdict(Recipe())


def test_numbers_that_yaml_reads_as_text_are_numbers(raw_config):
    raw = raw_config(
        "{training: {learning_rate: 1e-4, epochs: '7'}, "
        "models: {sfno_eps_v2: {drop_path: 1e-1, depth: ['1', '2']}}}"
    )
    assert raw["training"]["learning_rate"] == "1e-4"
    config = parse_config(raw)
    assert (config.training.learning_rate, config.training.epochs) == (0.0001, 7)
    assert config.models["sfno_eps_v2"].settings.items() >= {"drop_path": 0.1}.items()
    assert config.models["sfno_eps_v2"].settings["depth"] == [1, 2]


def test_a_model_overrides_only_the_training_keys_that_it_gives(raw_config):
    config = parse_config(
        raw_config("{training: {epochs: 7}, models: {fno: {training: {batch_size: 3}}}}")
    )
    assert (config.training_of("fno").epochs, config.training_of("fno").batch_size) == (7, 3)
    assert config.training_of("sfno").batch_size == 50


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("trainig: {}", "trainig is not a setting. Did you mean training?"),
        ("training: {lr: 1}", "training.lr is not a setting. Choose from epochs, batch_size"),
        ("training: {3: 1}", "training.3 is not a setting"),
        ("datasets: {15hz: {samples: {tarin: 1}}}", "15hz.samples.tarin is not a setting. Did you"),
        ("models: {fno: {training: {epoch: 1}}}", "training.epoch is not a setting. Did you"),
        ("training: {epochs: -1}", "epochs is -1, but must be greater than or equal to 0."),
        ("training: {precision: half}", "precision is 'half', but must be 'auto', 'float32' or"),
        ("timing: {tolerances: [0.5]}", "timing.tolerances[0] is 0.5, but must be less than or"),
        ("training: {epochs: 2.5}", "training.epochs is 2.5, but must be a whole number."),
        ("training: {epochs: yes}", "training.epochs is True, but must be a number."),
        ("training: {learning_rate: .nan}", "learning_rate is nan, but must be a finite number."),
        ("training:", "training is empty, but must be a section"),
        ("solver: {method: fem}", "solver.method is 'fem', but must be 'auto', 'hdg' or 'fd'."),
        ("datasets: {15hz: {frequency: 15 Hz}}", "is '15 Hz', but must be a number, without a"),
        ("datasets: {15hz: {speed_grid: 64}}", "speed_grid is 64, but must be a pair, [nz, nx]."),
        ("datasets: {15hz: {sources: [610, 10]}}", "sources[0] is 610, but must be a pair, [x, z]"),
        ("families: {new: {smoothness: 1}}", "families.new.lengths is missing."),
        ("field_datasets: {ns_1d: {times: [1]}}", "times is [1], but must have 2 or more entries."),
        ("models: {fno: {model: ''}}", "models.fno.model is '', but must not be empty."),
        ("study: ../up", "study is '../up', but cannot name a folder."),
        ("study: 2024", "study is 2024, but must be text."),
        ("models: {a b: {model: fno}}", "models has an entry 'a b', but that cannot name a folder"),
        ("run: helmholtz_15hz", "run is 'helmholtz_15hz', but must be a list"),
        ("experiments: {helmholtz_15hz: {seeds: [1, 1]}}", "seeds is [1, 1], but holds 1 twice."),
    ],
)
def test_a_fault_is_named_with_its_fix(raw_config, change, message):
    with pytest.raises(ConfigError) as caught:
        parse_config(raw_config(change))
    assert message in str(caught.value)
