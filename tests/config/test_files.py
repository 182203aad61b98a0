import json

import pytest
from snakemake.common.configfile import load_configfile

from wavecast.config import ConfigError, parse_config
from wavecast.config.files import check_files

CLEAN = "study: mine\n# Café\ntraining:\n  epochs: 3\n  learning_rate: 0.002\n"
AS_JSON = {"study": "mine", "training": {"epochs": 3, "learning_rate": 2e-3}}


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "  \n\n").encode(),
        CLEAN.replace("0.002", "2e-3").encode(),
        CLEAN.replace("0.002", "2E-3").rstrip().encode(),
        json.dumps(AS_JSON, indent="\t").encode(),
    ],
)
def test_a_harmless_difference_gives_the_same_config(tmp_path, merged, default_config, saved):
    (file := tmp_path / "mine.yaml").write_bytes(saved)
    check_files([file])
    config = parse_config(merged(default_config, load_configfile(file)))
    assert (config.study, config.training.epochs, config.training.learning_rate) == (
        "mine",
        3,
        2e-3,
    )


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (CLEAN.encode("utf-16"), "is not UTF-8 text, from line 1"),
        (CLEAN.replace("é", "e").encode("utf-16-le"), "as UTF-16 does"),
        (CLEAN.encode("cp1252"), "is not UTF-8 text, from line 2"),
        (CLEAN.replace("  ", "\t").encode(), "has a tab on line 4"),
        (CLEAN.replace(": 3", ": 3\t# few").encode(), "has a tab on line 4"),
        (CLEAN.replace("  learning", " learning").encode(), "is not YAML on line 5"),
        (b"run: [a, b\n\nstudy: mine\n", "flow sequence from line 1"),
        (CLEAN.replace("study: ", "study:\xa0").encode(), "no-break space on line 1"),
        (b"", "holds no settings"),
        (b"# study: mine\n", "holds no settings"),
        (b"study = mine\n", "holds no settings"),
        (
            b"models:\n  fno: {width: 8}\n  sfno: {width: 8}\n  fno: {modes: 4}\n",
            "gives models.fno twice, on lines 2 and 4. Merge the two.",
        ),
        (None, "cannot be read: No such file"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(tmp_path, saved, message):
    file = tmp_path / "mine.yaml"
    if saved is not None:
        file.write_bytes(saved)
    with pytest.raises(ConfigError) as caught:
        check_files([file])
    (line,) = str(caught.value).splitlines()[1:]
    assert line.startswith(f"  {file} ") and message in line
