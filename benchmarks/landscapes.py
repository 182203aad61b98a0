"""Time and peak memory of loss landscapes, at a size and at ten times that, on one core.

OMP_NUM_THREADS=1 python benchmarks/landscapes.py [--full]

`--full` adds the paper's largest model with its 100 epochs, and needs 5.5 GB of temporary disk.
"""

import sys
import tempfile
from pathlib import Path
from time import process_time
from types import SimpleNamespace
from typing import Any

import torch
from measuring import in_new_process, peak_megabytes, timed

from wavecast.analysis.landscapes import loss_landscape
from wavecast.metrics import relative_error
from wavecast.models import build_model
from wavecast.training.examples import Examples
from wavecast.training.snapshots import Snapshots, trace
from wavecast.training.steps import mean_loss

TASK: Any = SimpleNamespace(loss=relative_error)


def measure(name: str, epochs: int, points: int, samples: int) -> str:
    """The trajectory is a random walk, which costs what a real one does."""
    model = build_model(name).eval().requires_grad_(False)
    examples = Examples({"speed": torch.rand(samples, 1, 64, 64)}, torch.rand(samples, 2, 64, 64))
    mean_loss(model, TASK, examples)
    before, writing, passes = peak_megabytes(), 0.0, []

    def loss() -> torch.Tensor:
        value, seconds = timed(lambda: mean_loss(model, TASK, examples))
        passes.append((process_time(), seconds))
        return value

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        snapshots = Snapshots(folder, {}, model)
        for epoch in range(1, epochs + 1):
            for weight in model.parameters():
                weight.add_(torch.rand_like(weight) - 0.5, alpha=1e-4)
            writing += timed(lambda epoch=epoch: snapshots.keep(epoch))[1]  # type: ignore[misc]
        stored = sum(file.stat().st_size for file in folder.rglob("*.safetensors"))
        files, checking = timed(lambda: trace(model, epochs, [folder]))
        started = process_time()
        loss_landscape(model, loss, files, points=points, close_up=0.15)
    plane = passes[0][0] - passes[0][1] - started
    grid = passes[: 2 * points**2]
    total = grid[-1][0] - started - plane
    forward = sum(seconds for _, seconds in grid)
    return (
        f"| {name} | {epochs} | {stored / 1e6:,.0f} | {1e3 * writing / epochs:.0f} "
        f"| {checking:.1f} | {plane:.1f} | 2 × {points}² × {samples} | {total:.1f} "
        f"| {forward / total:.0%} | {before:,.0f} | {peak_megabytes():,.0f} |"
    )


def main() -> None:
    sizes = [("fno", 10, 5, 4), ("fno", 100, 11, 8)]
    sizes += [("sfno_eps_v2", 100, 5, 4)] if "--full" in sys.argv else []
    print(
        "| model | epochs | snapshots, MB | writing one, ms | checking, s | plane, s "
        "| forward passes | grids, s | of that, in the model | MB before | peak MB |"
    )
    print("|---" * 11 + "|")
    for size in sizes:
        print(in_new_process(measure, *size), flush=True)


if __name__ == "__main__":
    main()
