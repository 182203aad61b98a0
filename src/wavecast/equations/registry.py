"""The data sets' names, settings and shapes. Light to import, so that a config can be checked."""

from collections.abc import Callable, Mapping
from importlib import import_module
from math import pi
from typing import Any, NamedTuple

import numpy as np

from wavecast.arguments import choices
from wavecast.equations.grids import Array, centres, stored_cells
from wavecast.equations.settings import CHECKS, check_grid


class Equation(NamedTuple):
    # A module and its function, imported on first use. Given one random generator a sample and
    # every setting, the function yields each sample's arrays in the order of `variables`.
    sampler: str
    variables: tuple[str, ...]
    axes: tuple[str, ...]  # in space
    periodic: bool
    defaults: Mapping[str, Any]
    on_nodes: bool = False  # values sit at i / points, not at the centres of cells
    uses_gpu: bool = False
    bytes_per_cell: int = 200  # roughly what the solver holds


class Layout(NamedTuple):
    variables: tuple[str, ...]
    coordinates: dict[str, Array]  # of every variable's axes after the first, in order


def _line(frames: int, domain: tuple[float, float]) -> dict[str, Any]:
    times = tuple(frame / 100 for frame in range(frames))
    return {"cells": 1024, "points": 1024, "times": times, "domain": domain}


def _torus(viscosity: float, frames: int) -> Equation:
    defaults = {
        "cells": 512,
        "points": 64,
        "times": tuple(range(1, frames + 1)),
        "viscosity": viscosity,
        "field": "vorticity",
        "longest_step": 0.05,
        "tolerance": 1e-4,
    }
    return Equation(
        "vorticity.navier_stokes",
        ("vorticity",),
        ("x", "y"),
        periodic=True,
        defaults=defaults,
        on_nodes=True,
        uses_gpu=True,
    )


EQUATIONS = {
    "advection_1d": Equation(
        "scalar_laws.advection",
        ("u",),
        ("x",),
        periodic=True,
        defaults={**_line(201, (0.0, 1.0)), "speed": 0.4, "scheme": "upwind"},
    ),
    "burgers_1d_nu1e-3": Equation(
        "scalar_laws.burgers",
        ("u",),
        ("x",),
        periodic=True,
        defaults={**_line(201, (0.0, 1.0)), "viscosity": 1e-3 / pi},
    ),
    "burgers_1d_nu1e-1": Equation(
        "cole_hopf.burgers",
        ("u",),
        ("x",),
        periodic=True,
        defaults={"cells": 8192, "points": 1024, "times": (0.0, 1.0), "viscosity": 0.1},
        on_nodes=True,
    ),
    "ns_1d": Equation(
        "euler.compressible_flow",
        ("density", "velocity", "pressure"),
        ("x",),
        periodic=False,
        defaults=_line(101, (-1.0, 1.0)),
    ),
    "ns_2d_nu1e-3": _torus(1e-3, frames=50),
    "ns_2d_nu1e-4": _torus(1e-4, frames=30),
    "darcy_2d": Equation(
        "darcy.darcy",
        ("a", "u"),
        ("x", "y"),
        periodic=False,
        defaults={"cells": 128, "points": 128, "source": 0.1, "time": 1.75, "boundary": "ghost"},
        bytes_per_cell=2000,
    ),
}


def equation_settings(name: str, /, **settings: Any) -> dict[str, Any]:
    """Every setting of the data set, checked, as values that JSON can hold."""
    if not isinstance(name, str) or name not in EQUATIONS:
        raise ValueError(f"There is no equation named {name!r}. {choices(name, EQUATIONS)}")
    equation = EQUATIONS[name]
    for key in settings:
        if key not in equation.defaults:
            raise ValueError(f"{name} has no setting {key!r}. {choices(key, equation.defaults)}")
    checked = {
        key: CHECKS[key](settings.get(key, default), f"{key} of {name}")
        for key, default in equation.defaults.items()
    }
    check_grid(name, checked)
    return checked


def equation_layout(name: str, /, **settings: Any) -> Layout:
    """The names and coordinates of what `sample_solutions` returns, without solving."""
    settings = equation_settings(name, **settings)
    equation, cells, points = EQUATIONS[name], settings["cells"], settings["points"]
    if equation.on_nodes:
        positions = np.arange(points) / points
    else:
        positions = centres(cells, settings.get("domain", (0.0, 1.0)))[stored_cells(cells, points)]
    coordinates = {"t": np.array(settings["times"])} if "times" in settings else {}
    coordinates |= {axis: positions.copy() for axis in equation.axes}
    return Layout(equation_variables(name, settings), coordinates)


def equation_variables(name: str, settings: Mapping[str, Any]) -> tuple[str, ...]:
    is_velocity = settings.get("field") == "velocity"
    return ("velocity_x", "velocity_y") if is_velocity else EQUATIONS[name].variables


def solver_module(name: str) -> str:
    return f"wavecast.equations.{EQUATIONS[name].sampler.partition('.')[0]}"


def sampler_of(name: str) -> Callable[..., Any]:
    return getattr(import_module(solver_module(name)), EQUATIONS[name].sampler.partition(".")[2])
