"""The models' names, their settings, and the values that each setting takes."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib import import_module
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

from wavecast.arguments import checked_whole, choices

if TYPE_CHECKING:
    from wavecast.models.operator import Operator

# Each names its class in torch.nn.
ACTIVATIONS = {"gelu": "GELU", "relu": "ReLU", "leaky_relu": "LeakyReLU", "identity": "Identity"}


class Model(NamedTuple):
    module: str  # imported on first use; its function of the model's name takes every setting
    defaults: Mapping[str, Any]


_FOURIER = {
    "width": 36,
    "modes": 12,
    "depth": 4,
    "padding": 9,
    "activation": "gelu",
    "in_channels": 1,
    "out_channels": 2,
}
_SEQUENTIAL = {**_FOURIER, "expansion": 4}

MODELS = {
    "fno": Model("fourier", _FOURIER),
    "fno_residual": Model("fourier", _FOURIER),
    "sfno": Model("fourier", _SEQUENTIAL),
    "sfno_eps_v1": Model("fourier", _SEQUENTIAL),
    "sfno_eps_v2": Model("fourier", {**_SEQUENTIAL, "depth": (3, 3, 9, 3), "drop_path": 0.3}),
}


def build_model(name: str, **settings: Any) -> "Operator":
    """A freshly initialised `torch.nn.Module`; settings left out take the paper's values.

    By default it maps speeds in km/s, (batch, 1, nz, nx), to the pressure's real and imaginary
    parts, (batch, 2, nz, nx).
    """
    settings = model_settings(name, **settings)
    return getattr(import_module(f"wavecast.models.{MODELS[name].module}"), name)(**settings)


def model_settings(name: str, /, **settings: Any) -> dict[str, Any]:
    """Every setting of the model, checked, as values that JSON can hold."""
    if not isinstance(name, str) or name not in MODELS:
        raise ValueError(f"There is no model named {name!r}. {choices(name, MODELS)}")
    defaults = MODELS[name].defaults
    for key in settings:
        if key not in defaults:
            raise ValueError(f"{name} has no setting {key!r}. {choices(key, defaults)}")
    checked = {}
    for key, default in defaults.items():
        value = settings.get(key, default)
        check = _stages if isinstance(default, tuple) else _CHECKS[key]
        checked[key] = check(value, f"{key} of {name}")
    return checked


def model_depth(name: str, /, **settings: Any) -> int:
    """The number of blocks, over all stages."""
    depth = model_settings(name, **settings)["depth"]
    return depth if isinstance(depth, int) else sum(depth)


def check_grid(shape: Sequence[int], *, modes: int, padding: int) -> None:
    """Refuse an (nz, nx) grid that, once padded, has fewer Fourier modes than a model keeps."""
    nz, nx = shape
    most = min((nz + padding) // 2, (nx + padding) // 2 + 1)
    if modes > most:
        raise ValueError(
            f"modes is {modes}, but a {nz} x {nx} grid with padding {padding} holds at most "
            f"{most}. Lower modes, or use a finer grid."
        )


def _stages(value: Any, name: str) -> list[int]:
    if isinstance(value, list | tuple) and value:
        return [checked_whole(depth, f"each {name}") for depth in value]
    return [checked_whole(value, name)]


def _rate(value: Any, name: str) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < 1:
        raise ValueError(f"{name} is {value!r}, but must be a number, at least 0 and below 1.")
    return float(value)


def _activation(value: Any, name: str) -> str:
    if not isinstance(value, str) or value not in ACTIVATIONS:
        raise ValueError(f"{name} is {value!r}, but must be one of {', '.join(ACTIVATIONS)}.")
    return value


_CHECKS: dict[str, Callable[[Any, str], Any]] = {
    "width": partial(checked_whole, least=2),
    "modes": checked_whole,
    "depth": checked_whole,
    "padding": partial(checked_whole, least=0),
    "activation": _activation,
    "in_channels": checked_whole,
    "out_channels": checked_whole,
    "expansion": checked_whole,
    "drop_path": _rate,
}
