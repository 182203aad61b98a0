"""A network in one file: dilated convolutions. See docs/own-network.md."""

import torch
from torch import Tensor, nn


class Net(nn.Module):
    """From speeds in km/s, (batch, 1, nz, nx), to pressures, (batch, out_channels, nz, nx).

    The task gives the two counts of channels. The config gives the rest.
    """

    def __init__(self, in_channels: int, out_channels: int, width: int = 32, depth: int = 6):
        super().__init__()
        self.lift = nn.Conv2d(in_channels + 2, width, 1)
        # Doubling the dilation lets six layers see across 64 nodes.
        dilations = [2 ** (layer % 6) for layer in range(depth)]
        self.layers = nn.ModuleList(nn.Conv2d(width, width, 3, 1, d, d) for d in dilations)
        self.project = nn.Conv2d(width, out_channels, 1)

    def forward(self, speed: Tensor) -> Tensor:
        # Convolutions cannot tell where they are, and so where the source is.
        axes = [torch.linspace(0, 1, nodes, device=speed.device) for nodes in speed.shape[2:]]
        position = torch.stack(torch.meshgrid(*axes, indexing="ij")).expand(len(speed), -1, -1, -1)
        hidden = self.lift(torch.cat([speed - 3, position], dim=1))
        for layer in self.layers:
            hidden = hidden + nn.functional.gelu(layer(hidden))
        return self.project(hidden)
