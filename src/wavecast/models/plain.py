"""The Bregman paper's Fourier operators. They differ only in the defaults of their settings."""

from typing import Any

from torch import nn

from wavecast.models.field_operator import FieldOperator, frame_and_layers
from wavecast.models.layers import kernel_layers
from wavecast.models.operator import Operator
from wavecast.models.spectral import FourierMap


def fno_plain(*, modes: int, **settings: Any) -> Operator:
    """`modes` counts both signs, as `neuraloperator` does: 16 keeps wavenumbers 0 … 8 along x."""
    frame, layers = frame_and_layers(settings)
    width, dimensions = frame["width"], frame["dimensions"]

    def new_map() -> FourierMap:
        linear = FourierMap(width, modes // 2 + 1, modes if dimensions == 2 else 0)
        # The complex weights and the bias each have variance 1 / width.
        for part in (linear.K_real, linear.K_imag):
            nn.init.normal_(part, std=(2 * width) ** -0.5)
        nn.init.normal_(linear.W.bias, std=width**-0.5)
        return linear

    return FieldOperator(kernel_layers(new_map, **layers), least_points=modes, **frame)


bfno = resfno = fno_plain
