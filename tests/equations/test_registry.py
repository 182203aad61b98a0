import json
import subprocess
import sys

import numpy as np
import pytest

from wavecast.equations import EQUATIONS, equation_layout, equation_settings


def test_the_registry_imports_neither_torch_nor_numba():
    code = "import sys, wavecast.equations as e; e.equation_layout('ns_1d'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "wavecast.equations.registry" in loaded and not {"torch", "numba"} & set(loaded)


@pytest.mark.parametrize("name", EQUATIONS)
def test_settings_come_back_whole_from_json(name):
    settings = equation_settings(name)
    assert equation_settings(name, **json.loads(json.dumps(settings))) == settings


def test_default_coordinates_are_the_published_files():
    t, x = equation_layout("ns_1d").coordinates.values()
    assert (len(t), t[10], len(x), x[0]) == (101, 0.1, 1024, -1 + 1 / 1024)
    t, x, y = equation_layout("ns_2d_nu1e-4").coordinates.values()
    assert (t[9], t[-1], x[1], len(y)) == (10, 30, 1 / 64, 64)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("darcy", {}, "Did you mean darcy_2d"),
        (["darcy_2d"], {}, "no equation named"),
        ("ns_1d", {"time": 1}, "Did you mean times"),
        ("ns_1d", {"points": 100}, "multiple of points"),
        ("ns_1d", {"cells": 256, "points": 256}, "at least 400.*lower points alone"),
        ("ns_1d", {"cells": 1024.0}, "whole number"),
        ("ns_1d", {"times": []}, "list of numbers"),
        ("ns_1d", {"times": 1}, "list of numbers"),
        ("ns_1d", {"times": [0, 1, 1]}, "must rise"),
        ("ns_1d", {"times": [-1, 1]}, "start at 0 or later"),
        ("ns_1d", {"times": [0, np.inf]}, "finite"),
        ("ns_1d", {"domain": [2, 3]}, "takes in 0 to 1"),
        ("advection_1d", {"speed": True}, "finite number"),
        ("advection_1d", {"scheme": "spectral"}, "upwind, exact"),
        ("burgers_1d_nu1e-3", {"viscosity": 0}, "above zero"),
        ("burgers_1d_nu1e-3", {"viscosity": "1e-3"}, "viscosity of burgers"),
        ("ns_2d_nu1e-3", {"tolerance": 1e-9}, "at least 1e-5"),
        ("darcy_2d", {"time": "never"}, "steady"),
    ],
)
def test_bad_settings_are_named(name, settings, message):
    with pytest.raises(ValueError, match=message):
        equation_settings(name, **settings)
