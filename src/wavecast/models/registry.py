"""The models' names, their settings, and the values that each setting takes."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib import import_module
from math import inf, isfinite
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from wavecast.arguments import checked_choice, checked_whole, choices
from wavecast.models.guest_settings import OFFERED, guest_depth, guest_settings, is_guest
from wavecast.survey import checked_positions, checked_positive

if TYPE_CHECKING:
    from wavecast.models.operator import Operator

ACTIVATIONS = (
    *("gelu", "relu", "leaky_relu", "identity", "mish"),
    *("softplus", "isru", "sigmoid", "tanh", "sin", "squareplus"),  # the invertible ones
)
BETA = 1000.0  # SoftPlus's, in the Bregman paper
UPDATES = ("classical", "residual", "bregman")
WAVELETS = tuple(f"db{order}" for order in range(1, 11))


class Model(NamedTuple):
    module: str  # imported on first use; its function of the model's name takes every setting
    defaults: Mapping[str, Any]
    knows_equation: bool = False  # else it has only the examples to go by
    estimates_error: bool = False
    # The kinds of task that it can learn: whole wavefields, surveys on a line of receivers, or
    # any field from another on the same grid.
    tasks: tuple[str, ...] = ("wavefield",)
    updates: tuple[str, ...] = UPDATES  # what its setting `update` may be, if it has one


_FOURIER = {
    "width": 36,
    "modes": 12,
    "depth": 4,
    "padding": 9,
    "activation": "gelu",
    "in_channels": 1,
    "out_channels": 2,
}
_SEQUENTIAL = {**_FOURIER, "expansion": 4, "mlp_activation": "gelu"}
_BORN = {
    "depth": 44,
    "nodes": [64, 56],
    "full_speed": True,
    "extent": [1270.0, 1270.0],
    "frequency": 15.0,
    "sources": [[610.0, 10.0]],
    "amplitude": [1.0, 0.0],
    "output_shape": None,
    "receivers": None,
    "real_part": False,
}
_HYPERNEURAL = {
    **{key: value for key, value in _SEQUENTIAL.items() if not key.endswith("_channels")},
    "depth": (4,),
    "drop_path": 0.0,
    "extent": [1270.0, 1270.0],
    "sources": [[20.0 * index, 10.0] for index in range(64)],
    "receivers": [[10.0 * index, 30.0] for index in range(128)],
    "real_part": False,
}
_CLASSICAL = {"update": "classical", "initialisation": "random", "beta": BETA}
_RESIDUAL = {**_CLASSICAL, "update": "residual"}
# Asking for the Bregman update changes these defaults, to those of its paper.
_BREGMAN = {"update": "bregman", "initialisation": "identity", "activation": "softplus"}
_ON_A_LINE = {
    "dimensions": 1,
    "width": 64,
    "depth": 4,
    "hidden": 128,
    "padding": 0,
    "activation": "relu",
    "in_channels": 1,
    "out_channels": 1,
    "normalise": False,
    "input_noise": 0.0,
    **_CLASSICAL,
}
# Asking for two dimensions changes these.
_ON_A_PLANE = {"width": 32, "modes": 12, "grid": [64, 64]}
_PLAIN = {**_ON_A_LINE, "modes": 16, "batch_norm": False}
_FACTORISED = {**_ON_A_LINE, **_RESIDUAL, "modes": 16, "expansion": 4}
_WAVELET = {**_ON_A_LINE, "activation": "mish", "grid": [1024], "wavelet": "db4", "levels": 4}
# The task gives these their values, so a config cannot.
SET_BY_THE_DATA = (
    "in_channels",
    "out_channels",
    "extent",
    "frequency",
    "sources",
    "amplitude",
    "output_shape",
    "receivers",
    "real_part",
    "dimensions",
    "grid",
    "from_task",
)
# born's kernel takes whole vectors along z, and whole tiles of each half along x.
NODE_STEPS = (16, 8)

_EITHER, _FIELD = ("wavefield", "survey"), ("field",)
_SKIPPING = ("residual", "bregman")
MODELS = {
    "fno": Model("fourier", _FOURIER | _CLASSICAL, updates=("classical", "bregman")),
    "fno_residual": Model("fourier", _FOURIER),
    "sfno": Model("fourier", _SEQUENTIAL),
    "sfno_eps_v1": Model("fourier", _SEQUENTIAL),
    "sfno_eps_v2": Model(
        "fourier",
        {**_SEQUENTIAL, "depth": (3, 3, 9, 3), "drop_path": 0.3, **_RESIDUAL},
        updates=_SKIPPING,
    ),
    "born": Model("born", _BORN, knows_equation=True, estimates_error=True, tasks=_EITHER),
    "mean_field": Model("mean_field", {"in_channels": 1, "out_channels": 2}, tasks=_EITHER),
    "hyperneural": Model("hyperneural", _HYPERNEURAL, tasks=("survey",)),
    "fno_plain": Model("plain", _PLAIN, tasks=_FIELD),
    "bfno": Model("plain", _PLAIN | _BREGMAN, tasks=_FIELD),
    "resfno": Model("plain", _PLAIN | _RESIDUAL, tasks=_FIELD),
    "ffno": Model("factorised", _FACTORISED, tasks=_FIELD, updates=_SKIPPING),
    "bffno": Model("factorised", _FACTORISED | _BREGMAN, tasks=_FIELD, updates=_SKIPPING),
    "wno": Model("wavelet", _WAVELET, tasks=_FIELD),
    "bwno": Model("wavelet", _WAVELET | _BREGMAN, tasks=_FIELD),
}


# Any network of a user's own, named by its import path.
GUEST = Model("guest", {}, tasks=(*_EITHER, *_FIELD))


def model_named(name: str) -> Model:
    if is_guest(name):
        return GUEST
    if not isinstance(name, str) or name not in MODELS:
        raise ValueError(
            f"There is no model named {name!r}. {choices(name, MODELS)} "
            "A network of your own is named like my_net:Net."
        )
    return MODELS[name]


def build_model(name: str, **settings: Any) -> "Operator":
    """A freshly initialised `torch.nn.Module`; settings left out take the paper's values.

    By default it maps speeds in km/s, (batch, 1, nz, nx), to the pressure's real and imaginary
    parts, (batch, 2, nz, nx). `hyperneural` answers (batch, 2 × sources, 1, receivers). The Bregman
    paper's models map (batch, 1, nx) to the same shape, or (batch, 1, nz, nx) with `dimensions=2`.
    A name like "my_net:Net" is imported, and called with the settings.
    """
    settings = model_settings(name, **settings)
    module = import_module(f"wavecast.models.{model_named(name).module}")
    return module.guest(name, **settings) if is_guest(name) else getattr(module, name)(**settings)


def model_settings(name: str, /, **settings: Any) -> dict[str, Any]:
    """Every setting of the model, checked, as values that JSON can hold."""
    if is_guest(name):
        return guest_settings(name, settings)
    defaults = model_named(name).defaults
    for key in settings:
        if key not in defaults:
            raise ValueError(f"{name} has no setting {key!r}. {choices(key, defaults)}")
    if isinstance(update := settings.get("update"), str) and update == "bregman":
        settings = _BREGMAN | settings
    if isinstance(dimensions := settings.get("dimensions"), Real) and dimensions == 2:
        settings = _ON_A_PLANE | settings
    checked, checks = {}, _CHECKS | {"update": partial(checked_choice, known=MODELS[name].updates)}
    for key, default in defaults.items():
        value = settings.get(key, default)
        check = _stages if isinstance(default, tuple) else checks[key]
        checked[key] = check(value, f"{key} of {name}")
    _check_together(name, checked)
    return checked


def _check_together(name: str, settings: Mapping[str, Any]) -> None:
    if "grid" in settings and len(settings["grid"]) != settings["dimensions"]:
        raise ValueError(
            f"grid of {name} is {settings['grid']}, but dimensions is {settings['dimensions']}. "
            "Give one size for each dimension."
        )
    layer = [settings.get(key) for key in ("update", "initialisation", "activation")]
    if layer == ["residual", "identity", "relu"] and MODELS[name].module != "factorised":
        raise ValueError(
            f"{name}'s kernels would never learn: a residual layer that starts as the identity "
            "feeds zero to relu, which passes no gradient there. Use activation softplus."
        )


def model_depth(name: str, /, **settings: Any) -> int:
    """The number of blocks, over all stages; 0 if the model has no such setting."""
    settings = model_settings(name, **settings)
    depth = guest_depth(settings) if is_guest(name) else settings.get("depth", 0)
    return depth if isinstance(depth, int) else sum(depth)


def sees_full_speed(name: str, /, **settings: Any) -> bool:
    """Whether the model takes the speed as it is stored, not reduced to the wavefield's grid."""
    return model_settings(name, **settings).get("full_speed", False)


def check_grid(shape: Sequence[int], *, modes: int, padding: int) -> None:
    """Refuse an (nz, nx) grid that, once padded, has fewer Fourier modes than a model keeps."""
    nz, nx = shape
    most = min((nz + padding) // 2, (nx + padding) // 2 + 1)
    if modes > most:
        raise ValueError(
            f"modes is {modes}, but a {nz} x {nx} grid with padding {padding} holds at most "
            f"{most}. Lower modes, or use a finer grid."
        )


def check_task(name: str, kind: str) -> None:
    """Refuse a kind of task that the model cannot learn."""
    if kind not in model_named(name).tasks:
        able = ", ".join(other for other, model in MODELS.items() if kind in model.tasks)
        raise ValueError(f"{name} cannot learn a {kind}. Choose from {able}.")


def task_settings(name: str, kind: str, fixed: Mapping[str, Any]) -> dict[str, Any]:
    """Of all the values that a kind of task fixes, the settings of this model."""
    check_task(name, kind)
    if not is_guest(name):
        return {key: value for key, value in fixed.items() if key in MODELS[name].defaults}
    from_task = {key: fixed[key] for key in OFFERED if key in fixed}
    from_task["input"] = "field" if kind == "field" else "speed"
    from_task["output_shape"] = [1, len(fixed["receivers"])] if kind == "survey" else None
    return {"from_task": from_task}


def field_settings(name: str, shape: Sequence[int]) -> dict[str, Any]:
    """The settings of a model that mapping one field to another on this grid fixes."""
    fixed = {"dimensions": len(shape), "grid": list(shape), "in_channels": 1, "out_channels": 1}
    return task_settings(name, "field", fixed)


def check_field_grid(name: str, settings: Mapping[str, Any], shape: Sequence[int]) -> None:
    """Refuse a grid that, once padded, has too few points for a field model's modes."""
    modes = settings.get("modes", 0)
    needed = 2 * (modes - 1) if model_named(name).module == "factorised" else modes
    check_points(shape, needed, settings.get("padding", 0))


def check_points(shape: Sequence[int], needed: int, padding: int) -> None:
    if min(shape) + 2 * padding < needed or min(shape) == 0:
        raise ValueError(
            f"The grid is {list(shape)}, but the model's modes need {needed} points "
            "an axis, padding included. Lower modes, or use a finer grid."
        )


def check_lines(sources: ArrayLike, receivers: ArrayLike | None) -> None:
    """Refuse rows of (x, z) that are not the two lines which hyperneural's matrices stand for."""
    if receivers is None:
        raise ValueError("hyperneural needs receivers: evenly spaced, at one depth.")
    (source_x, source_z), (x, z) = np.transpose(sources), np.transpose(receivers)
    if np.ptp(z) or not (x[0] < x[-1] and np.allclose(x, np.linspace(x[0], x[-1], len(x)))):
        raise ValueError("hyperneural's receivers must be at one depth, in even steps along x.")
    if np.ptp(source_z) or source_x.min() < x[0] or source_x.max() > x[-1]:
        raise ValueError(
            "hyperneural's sources must be at one depth, and within its receivers' span of x, "
            f"{x[0]:g} to {x[-1]:g} m."
        )


def _stages(value: Any, name: str) -> list[int]:
    if isinstance(value, list | tuple) and value:
        return [checked_whole(depth, f"each {name}") for depth in value]
    return [checked_whole(value, name)]


def _rate(value: Any, name: str) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < 1:
        raise ValueError(f"{name} is {value!r}, but must be a number, at least 0 and below 1.")
    return float(value)


def _grid(value: Any, name: str) -> list[int]:
    if not isinstance(value, list | tuple):
        raise ValueError(f"{name} is {value!r}, but must be [nx] or [nz, nx].")
    return [checked_whole(size, f"each of {name}") for size in value]


def _flag(value: Any, name: str) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"{name} is {value!r}, but must be true or false.")
    return value


def _pair(check: Callable[[Any, str], Any], value: Any, name: str) -> list[Any]:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise ValueError(f"{name} is {value!r}, but must be a pair of numbers.")
    return [check(part, f"each of {name}") for part in value]


def _finite(value: Any, name: str) -> float:
    if not isinstance(value, Real) or not isfinite(value):
        raise ValueError(f"{name} is {value!r}, but must be a finite number.")
    return float(value)


def _nodes(value: Any, name: str) -> list[int]:
    nodes = _pair(checked_whole, value, name)
    if any(count % step for count, step in zip(nodes, NODE_STEPS, strict=True)):
        raise ValueError(
            f"{name} is {value!r}, but must be [nz, nx], multiples of {list(NODE_STEPS)}."
        )
    return nodes


def _shape(value: Any, name: str) -> list[int] | None:
    return None if value is None else _pair(partial(checked_whole, least=2), value, name)


def _positions(value: Any, name: str) -> list[list[float]]:
    return checked_positions(value, name, (inf, inf)).tolist()


_CHECKS: dict[str, Callable[[Any, str], Any]] = {
    "width": partial(checked_whole, least=2),
    "modes": checked_whole,
    "depth": checked_whole,
    "padding": partial(checked_whole, least=0),
    "activation": partial(checked_choice, known=ACTIVATIONS),
    "mlp_activation": partial(checked_choice, known=ACTIVATIONS),
    "in_channels": checked_whole,
    "out_channels": checked_whole,
    "expansion": checked_whole,
    "drop_path": _rate,
    "nodes": _nodes,
    "full_speed": _flag,
    "extent": partial(_pair, checked_positive),
    "frequency": checked_positive,
    "sources": _positions,
    "receivers": lambda value, name: None if value is None else _positions(value, name),
    "real_part": _flag,
    "amplitude": partial(_pair, _finite),
    "output_shape": _shape,
    "initialisation": partial(checked_choice, known=("random", "identity")),
    "beta": checked_positive,
    "dimensions": partial(checked_whole, most=2),
    "hidden": checked_whole,
    "batch_norm": _flag,
    "normalise": _flag,
    "input_noise": _rate,
    "grid": _grid,
    "wavelet": partial(checked_choice, known=WAVELETS),
    "levels": partial(checked_whole, most=16),
}
