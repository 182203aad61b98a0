"""The models' names, their settings, and the values that each setting takes."""

from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from importlib import import_module
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, NamedTuple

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
        raise ValueError(f"There is no model named {name!r}. {_choices(name, MODELS)}")
    defaults = MODELS[name].defaults
    for key in settings:
        if key not in defaults:
            raise ValueError(f"{name} has no setting {key!r}. {_choices(key, defaults)}")
    checked = {}
    for key, default in defaults.items():
        value = settings.get(key, default)
        check = _stages if isinstance(default, tuple) else _CHECKS[key]
        try:
            checked[key] = check(value)
        except ValueError as wanted:
            raise ValueError(f"{key} of {name} is {value!r}, but must be {wanted}.") from None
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


def _choices(wrong: object, known: Mapping[str, Any]) -> str:
    guess = "".join(f"Did you mean {key!r}? " for key in get_close_matches(str(wrong), known, 1))
    return f"{guess}Choose from {', '.join(known)}."


def _whole(value: Any, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"a whole number, at least {least}")
    return int(value)


def _stages(value: Any) -> list[int]:
    depths = value if isinstance(value, list | tuple) and value else [value]
    try:
        return [_whole(depth) for depth in depths]
    except ValueError as wanted:
        raise ValueError(f"{wanted}, or a list of them, one a stage") from None


def _rate(value: Any) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < 1:
        raise ValueError("a number, at least 0 and below 1")
    return float(value)


def _activation(value: Any) -> str:
    if not isinstance(value, str) or value not in ACTIVATIONS:
        raise ValueError(f"one of {', '.join(ACTIVATIONS)}")
    return value


_CHECKS: dict[str, Callable[[Any], Any]] = {
    "width": lambda value: _whole(value, least=2),
    "modes": _whole,
    "depth": _whole,
    "padding": lambda value: _whole(value, least=0),
    "activation": _activation,
    "in_channels": _whole,
    "out_channels": _whole,
    "expansion": _whole,
    "drop_path": _rate,
}
