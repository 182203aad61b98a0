import pytest
import yaml

from wavecast.config import ConfigError, parse_config
from wavecast.config.presets import check_preset, refuse_repeated_keys


def test_a_key_given_twice_in_one_section_is_refused(tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text("models:\n  fno: {width: 8}\n  sfno: {width: 8}\n  fno: {modes: 4}\n")
    with pytest.raises(ConfigError) as caught:
        refuse_repeated_keys([file])
    assert str(caught.value).splitlines()[1:] == [
        f"  {file} gives models.fno twice, on lines 2 and 4. Merge the two."
    ]


MINE = "experiments: {mine: {dataset: 15hz, models: [fno], seeds: [1]}}"


@pytest.mark.parametrize(
    ("preset", "message"),
    [("training: {epochs: 1}", "overwrite those of paper"), (f"study: a\n{MINE}", "would not run")],
)
def test_a_preset_that_would_run_something_else_is_refused(raw_config, preset, message):
    with pytest.raises(ConfigError, match=message):
        check_preset(yaml.safe_load(preset), parse_config(raw_config(preset)))
