import pytest

from wavecast.config import ConfigError
from wavecast.config.repeats import refuse_repeated_keys


def test_a_key_given_twice_in_one_section_is_refused(tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text("models:\n  fno: {width: 8}\n  sfno: {width: 8}\n  fno: {modes: 4}\n")
    with pytest.raises(ConfigError) as caught:
        refuse_repeated_keys([file])
    assert str(caught.value).splitlines()[1:] == [
        f"  {file} gives models.fno twice, on lines 2 and 4. Merge the two."
    ]
