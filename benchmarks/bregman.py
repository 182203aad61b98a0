"""A training step of `bfno` and `fno_plain` against `neuraloperator`'s FNO of the same size.

    OMP_NUM_THREADS=1 python benchmarks/bregman.py
    OMP_NUM_THREADS=1 python benchmarks/bregman.py --memory

Both sides take the trainer's step: relative L² loss, gradients, and one fused Adam update.
"""

import argparse
from types import SimpleNamespace
from typing import Any

import torch
from measuring import in_new_process, peak_megabytes
from torch import Tensor, nn
from torch.nn import functional
from training_timing import Work, race

from wavecast.metrics import relative_error
from wavecast.models import build_model, model_settings
from wavecast.models.operator import Operator
from wavecast.training.examples import Examples
from wavecast.training.steps import training_step

# The paper's grids, and its batch for each.
BATCHES = {"1024": 128, "64x64": 32, "128x128": 32}
# Ours, and whether its products are in bfloat16.
OURS = (("fno_plain", False), ("bfno", False), ("bfno", True))


class Peer(Operator):
    """`neuraloperator`'s FNO with the layers of `fno_plain`, run `piece` samples at a time."""

    inputs = ("field",)

    def __init__(self, dimensions: int, depth: int, piece: int):
        from neuralop.models import FNO

        super().__init__()
        settings, self.piece = model_settings("fno_plain", dimensions=dimensions), piece
        self.fno = FNO(
            n_modes=(settings["modes"],) * dimensions,
            in_channels=1,
            out_channels=1,
            hidden_channels=settings["width"],
            n_layers=depth,
            lifting_channel_ratio=settings["hidden"] // settings["width"],
            projection_channel_ratio=settings["hidden"] // settings["width"],
            positional_embedding=None,
            non_linearity=functional.relu,
            use_channel_mlp=False,
        )
        ours = build_model("fno_plain", dimensions=dimensions, depth=depth)
        assert _real_weights(self) == _real_weights(ours)

    def piece_size(self, *inputs: Tensor) -> int:
        return self.piece

    def forward(self, field: Tensor) -> Tensor:
        return self.fno(field)


def _real_weights(model: nn.Module) -> int:
    return sum(weight.numel() * (1 + weight.is_complex()) for weight in model.parameters())


def stepper(model: Operator, grid: str, batch: int, bfloat16: bool = False) -> Work:
    """A step that has run once, which compiles it and fills its buffers."""
    field = torch.randn(batch, 1, *map(int, grid.split("x")))
    examples, task = (
        Examples({"field": field}, field.roll(3, -1)),
        SimpleNamespace(loss=relative_error),
    )
    # Fused Adam takes no complex weights.
    is_real = not any(weight.is_complex() for weight in model.parameters())
    optimiser = torch.optim.Adam(model.parameters(), lr=1e-4, fused=is_real)
    arguments: Any = model, task, optimiser, examples, bfloat16

    def step() -> int:
        training_step(*arguments)
        return batch

    step()
    return step


def compare(grid: str, depth: int, batch: int, rounds: int) -> None:
    dimensions = len(grid.split("x"))
    works = {
        f"{name}{', bfloat16' * rounded}": stepper(
            build_model(name, dimensions=dimensions, depth=depth), grid, batch, rounded
        )
        for name, rounded in OURS
    }
    # Pieces that fit the cache speed the peer too, though it does not take them by itself.
    peers = {"peer": batch, "peer in pieces": 8 // dimensions}
    works |= {
        name: stepper(Peer(dimensions, depth, piece), grid, batch) for name, piece in peers.items()
    }
    seconds, _ = race(works, torch.device("cpu"), rounds, turn=0.3, budget=120)
    print(f"\n{grid} points, depth {depth}, batch {batch}: ms a sample (the peers' over it)")
    for name, own in seconds.items():
        ratios = ", ".join(f"{seconds[peer] / own:.1f}" for peer in peers)
        print(f"  {name:16}{1e3 * own:7.1f}" + f"  ({ratios})" * (name not in peers), flush=True)


def peak_gigabytes(name: str, grid: str, depth: int, batch: int) -> float:
    shape = [int(size) for size in grid.split("x")]
    known = {"grid": shape} if name.endswith("wno") else {}
    stepper(build_model(name, dimensions=len(shape), depth=depth, **known), grid, batch)
    return peak_megabytes() / 1e3


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--grids", nargs="+", choices=BATCHES, default=["1024", "64x64"])
    parser.add_argument("--depths", nargs="+", type=int, default=[4, 64])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--whole", action="store_true", help="the paper's batch at every depth")
    parser.add_argument("--memory", nargs="*", metavar="MODEL", help="peak memory, not time")
    options = parser.parse_args()
    torch.manual_seed(0)
    for grid in options.grids:
        batch, deepest = BATCHES[grid], max(options.depths)
        if options.memory is None:
            for depth in options.depths:
                # A deep peer takes half a minute over the paper's batch, and most of the memory.
                small = 16 // len(grid.split("x"))
                compare(
                    grid, depth, batch if options.whole or depth <= 16 else small, options.rounds
                )
            continue
        for name in options.memory or ["fno_plain", "bfno"]:
            peak = in_new_process(peak_gigabytes, name, grid, deepest, batch)
            print(f"{name}, {grid} points, depth {deepest}, batch {batch}: {peak:.1f} GB")


if __name__ == "__main__":
    main()
