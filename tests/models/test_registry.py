import json
import subprocess
import sys

import numpy as np
import pytest

from wavecast.models import MODELS, build_model, model_depth, model_settings


def test_names_and_settings_are_known_without_torch():
    code = (
        "import sys, wavecast.models as m, wavecast.grid, wavecast.training.recipe;"
        "[m.model_settings(name) for name in m.MODELS]; sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("name", MODELS)
def test_settings_survive_json(name):
    given = {key: np.int64(8) for key in ("width", "depth") if key in MODELS[name].defaults}
    settings = model_settings(name, **given)
    assert model_settings(name, **json.loads(json.dumps(settings))) == settings


def test_the_update_and_the_dimensions_bring_the_papers_defaults_unless_told_otherwise():
    assert model_settings("fno_plain", update="bregman") == model_settings("bfno")
    control = model_settings("fno", update="bregman", initialisation="random")
    assert (control["initialisation"], control["activation"]) == ("random", "softplus")
    plane = model_settings("bfno", dimensions=2, modes=8)
    assert (plane["width"], plane["modes"]) == (32, 8)


def test_depth_counts_the_blocks_of_all_stages():
    assert [model_depth("fno"), model_depth("sfno_eps_v2")] == [4, 18]
    assert model_depth("sfno_eps_v2", depth=5) == 5


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("sfno_eps", {}, "no model named 'sfno_eps'. Did you mean sfno_eps_v"),
        (None, {}, "Choose from fno, fno_residual"),
        ("fno", {"widht": 8}, "no setting 'widht'. Did you mean width"),
        ("fno", {"drop_path": 0.1}, "fno has no setting 'drop_path'"),
        ("fno", {"modes": 0}, "modes of fno is 0, but must be a whole number, at least 1"),
        ("fno", {"width": 8.5}, "width of fno is 8.5"),
        ("fno", {"depth": True}, "depth of fno is True"),
        ("fno", {"depth": [1, 2]}, "must be a whole number"),
        ("fno", {"padding": -1}, "at least 0"),
        ("sfno", {"activation": "swish"}, "one of gelu, relu, leaky_relu, identity"),
        ("sfno_eps_v2", {"depth": []}, "depth of sfno_eps_v2 is .*must be a whole number"),
        ("sfno_eps_v2", {"depth": [3, 0]}, "depth of sfno_eps_v2 is .*must be a whole number"),
        ("sfno_eps_v2", {"drop_path": 1}, "below 1"),
        ("sfno_eps_v2", {"drop_path": float("nan")}, "below 1"),
        ("fno", {"update": "residual"}, "must be one of classical, bregman"),
        ("bfno", {"initialisation": "zero"}, "must be one of random, identity"),
        ("bfno", {"dimensions": 3}, "from 1 to 2"),
        ("bfno", {"beta": 0}, "above zero"),
        ("wno", {"wavelet": "haar"}, "one of db1, db2"),
        ("wno", {"grid": [64, 64]}, "but dimensions is 1"),
        ("resfno", {"initialisation": "identity"}, "would never learn"),
    ],
)
def test_a_bad_name_or_setting_is_named_with_its_fix(name, settings, message):
    with pytest.raises(ValueError, match=message):
        build_model(name, **settings)
