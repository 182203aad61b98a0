"""Time a training step and inference against the plain `torch.fft` version of each model.

OMP_NUM_THREADS=1 python benchmarks/training.py [MODEL ...] [--batch 50] [--repeats 3]

Both sides have the paper's shapes, the same weights and float32. On the CPU the times are CPU
time, summed over threads. The plain `sfno_eps_v2` needs about 12 GB at a batch of 50.
"""

import argparse
import time
from collections.abc import Callable

import torch

from wavecast.models import MODELS, build_model
from wavecast.models.reference import plain_forward
from wavecast.training.examples import Examples
from wavecast.training.runs import choose_device
from wavecast.training.steps import model_outputs, training_step
from wavecast.training.tasks import WavefieldTask

TASK = WavefieldTask(
    extent=(1270, 1270),
    frequency=15,
    sources=((610, 10),),
    amplitude=1,
    speed_shape=(128, 128),
    receiver_shape=(64, 64),
)


def seconds(work: Callable[[], object], device: torch.device) -> float:
    clock = time.process_time if device.type == "cpu" else time.perf_counter
    start = clock()
    work()
    torch.get_device_module(device).synchronize()
    return clock() - start


def compare(name: str, batch: int, repeats: int, device: torch.device) -> None:
    speed = 1.5 + 3.5 * torch.rand(batch, 1, 64, 64, device=device)
    examples = Examples({"speed": speed}, torch.randn(batch, 2, 64, 64, device=device))
    model = build_model(name).to(device)
    weights = {key: value.clone().requires_grad_() for key, value in model.state_dict().items()}
    optimiser = torch.optim.AdamW(model.parameters(), fused=True)
    plain_optimiser = torch.optim.AdamW(weights.values())

    def plain_step() -> None:
        plain_optimiser.zero_grad()
        TASK.loss(plain_forward(name, weights, speed), examples.targets).mean().backward()
        plain_optimiser.step()

    pairs = {
        "step": (plain_step, lambda: training_step(model.train(), TASK, optimiser, examples)),
        "inference": (
            torch.no_grad()(lambda: plain_forward(name, weights, speed)),
            lambda: model_outputs(model.eval(), examples),
        ),
    }
    for job, pair in pairs.items():
        # The two take turns, so that a change in the machine's load reaches both.
        rounds = [[seconds(work, device) for work in pair] for _ in range(1 + repeats)]
        plain, ours = (1000 * min(times) / batch for times in zip(*rounds[1:], strict=True))
        print(f"| `{name}` | {job} | {plain:.1f} | {ours:.1f} | {plain / ours:.1f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=list(MODELS))
    parser.add_argument("--batch", type=int, default=50)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()
    print("| model | job | plain, ms a sample | wavecast | ratio |\n|---|---|---|---|---|")
    for model_name in options.models:
        compare(model_name, options.batch, options.repeats, choose_device(options.device))
