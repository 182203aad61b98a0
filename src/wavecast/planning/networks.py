"""What a network costs, from its settings alone. docs/installing.md says what was measured."""

from collections.abc import Mapping, Sequence
from math import nan, prod
from typing import Any, NamedTuple

from wavecast.models import MODELS, is_guest, model_settings
from wavecast.planning.plan import Plan
from wavecast.planning.sweeps import SweepPlan

# A float32 training step, for one channel of one layer at one point; and its rise with the width.
CHANNEL_SECONDS, CHANNEL_SECONDS_A_WIDTH = 5.3e-9, 4.5e-11
# Against a Fourier layer's channel: an MLP's hidden one, and any outside the fused kernels.
MLP_SHARE, UNFUSED_FACTOR = 0.8, 2
# Against a float32 training step.
FORWARD_SHARE, BFLOAT16_SHARE = 1 / 3, 0.75
PROJECTION_CHANNELS = 128
# One source through born's usual stages: compiled, and with autograd's gradient.
BORN_FORWARD_SECONDS, BORN_STEP_SECONDS = 2.2e-3, 45e-3
BORN_TRAINED_SOURCES = 4


class Network(NamedTuple):
    """Times are core-seconds a sample. All are NaN for a network of the user's own."""

    step: float
    forward: float
    weight_bytes: float


UNKNOWN = Network(nan, nan, nan)


def run_network(plan: Plan, dataset: str, model: str) -> Network:
    config = plan.config
    if is_guest(name := config.architecture(model)):
        return UNKNOWN
    entry = config.datasets[dataset]
    settings = model_settings(name, **config.models[model].settings)
    if name == "born":
        return _born(settings, len(entry.sources))
    if "width" not in settings:
        return Network(0, 0, 0)
    padded = [side + settings["padding"] for side in entry.wavefield_grid]
    one = _layered(
        name, settings, entry.wavefield_grid, padded, config.training_of(model).precision
    )
    return Network(*(2 * each for each in one)) if name == "hyperneural" else one


def trial_network(sweeps: SweepPlan, fields: str, model: str, depth: int) -> Network:
    if is_guest(name := sweeps.config.architecture(model)):
        return UNKNOWN
    settings, shape = sweeps.network(fields, model, depth), sweeps.data(fields).shape
    padded = [side + 2 * settings["padding"] for side in shape]
    return _layered(name, settings, shape, padded, sweeps.training(fields, model, depth).precision)


def _born(settings: Mapping[str, Any], sources: int) -> Network:
    def work(given: Mapping[str, Any]) -> int:
        return given["depth"] * prod(given["nodes"]) * sum(given["nodes"])

    scale = work(settings) / work(MODELS["born"].defaults)
    forward = BORN_FORWARD_SECONDS * scale * min(sources, settings["nodes"][1])
    step = BORN_STEP_SECONDS * scale * min(sources, BORN_TRAINED_SOURCES)
    return Network(step + forward * (sources > BORN_TRAINED_SOURCES), forward, 0)


def _layered(
    name: str,
    settings: Mapping[str, Any],
    shape: Sequence[int],
    padded: Sequence[int],
    precision: str,
) -> Network:
    width, depth, module = settings["width"], settings["depth"], MODELS[name].module
    blocks = depth if isinstance(depth, int) else sum(depth)
    layers = prod(padded) * blocks * width * (1 + MLP_SHARE * settings.get("expansion", 0))
    projection = prod(shape) * settings.get("hidden", PROJECTION_CHANNELS)
    channel = CHANNEL_SECONDS + CHANNEL_SECONDS_A_WIDTH * width
    if module in ("wavelet", "factorised") or settings.get("batch_norm"):
        channel *= UNFUSED_FACTOR
    trained = layers * (1 - settings.get("drop_path", 0) / 2) + projection
    return Network(
        step=channel * trained * (1 if precision == "float32" else BFLOAT16_SHARE),
        forward=channel * (layers + projection) * FORWARD_SHARE,
        weight_bytes=4 * width**2 * _matrices(module, settings, padded, blocks),
    )


def _matrices(module: str, settings: Mapping[str, Any], shape: Sequence[int], blocks: int) -> int:
    """How many real matrices of width × width the layers hold: nearly all of the weights."""
    modes, others = settings.get("modes", 0), len(shape) - 1
    pointwise = 2 * settings.get("expansion", 0) + 1
    if module == "factorised":  # its layers share their modes' weights
        return 2 * modes * len(shape) + blocks * pointwise
    if module == "wavelet":
        overlap = 2 * int(settings["wavelet"].removeprefix("db")) - 2
        return blocks * prod(2 * (side // 2 ** settings["levels"] + overlap) for side in shape)
    if module == "plain":
        return blocks * (2 * modes**others * (modes // 2 + 1) + pointwise)
    return blocks * (4 * modes**2 + pointwise)
