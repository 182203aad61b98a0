"""Time a whole training step, and inference, against peers at the paper's shapes.

OMP_NUM_THREADS=1 python benchmarks/training.py [MODEL ...] [--jobs step inference] [--peers ...]

A step loads a shuffled batch, takes the loss and its gradient, and runs AdamW. Each peer runs
as it comes ("eager") and with the fastest settings that a search finds ("tuned"); the search
reports on stderr. Times are medians over rounds in which all take turns: CPU time with one
thread, otherwise wall time. The eager `sfno_eps_v2` needs about 12 GB. Tuning needs a C++ compiler.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import torch
from training_peers import NeuralOperator, Plain, Tunable
from training_timing import Work, race
from training_tuning import Settings, peer_job, search

from wavecast.devices import choose_device
from wavecast.models import MODELS, build_model
from wavecast.training.examples import Batches, Examples
from wavecast.training.graphs import WARM_UP_STEPS
from wavecast.training.loop import Loop
from wavecast.training.precision import autocast
from wavecast.training.progress import Progress
from wavecast.training.recipe import Recipe
from wavecast.training.records import CHECKPOINT
from wavecast.training.steps import model_outputs
from wavecast.training.streaming import StreamedExamples
from wavecast.training.tasks import WavefieldTask

TASK = WavefieldTask(
    extent=(1270, 1270),
    frequency=15,
    sources=((610, 10),),
    amplitude=1,
    speed_shape=(128, 128),
    receiver_shape=(64, 64),
)
PAPER_MODELS = [name for name in MODELS if MODELS[name].module == "fourier"]
PRECISIONS = ("float32", "bfloat16")
# How each is built to run eagerly, and to be tuned. Only the first has all five models.
PEERS: dict[str, Any] = {
    "torch.fft": (Plain, Tunable),
    "neuraloperator": (NeuralOperator,) * 2,
    "neuraloperator_72": (partial(NeuralOperator, own_padding=True),) * 2,
}
BATCHES_HELD = 40

type Job = Callable[[Examples], object]


class Benchmark:
    def __init__(self, options: argparse.Namespace, scope: ExitStack):
        self.options, self.device = options, choose_device(options.device)
        self.folder = Path(scope.enter_context(tempfile.TemporaryDirectory()))
        self.settings = {"width": 4, "modes": 2, "depth": 2} if options.tiny else {}
        self.found: dict[tuple[str, str, str], Settings] = {}
        shape = (BATCHES_HELD * options.batch, 1, 64, 64)
        speed, targets = 1.5 + 3.5 * torch.rand(shape), torch.randn(shape[0], 2, *shape[2:])
        examples = Examples({"speed": speed}, targets)
        self.examples = examples.map(lambda tensor: tensor.to(self.device))
        if options.streamed:
            self.streamed = StreamedExamples([examples], self.device, self.folder, scope)

    def compare(self, name: str, job: str) -> None:
        works = {}
        for precision in PRECISIONS:
            ours = self.ours(name, job, precision)
            works[f"wavecast, {precision}"] = self.fed(ours, self.examples)
            if self.options.streamed:
                works[f"wavecast, {precision}, streamed"] = self.fed(ours, self.streamed)
        for peer in self.options.peers:
            if name != "fno" and peer != "torch.fft":
                continue
            eager, tunable = (build(name, self.settings).to(self.device) for build in PEERS[peer])
            if "eager" in self.options.kinds:
                run = peer_job(eager, Settings(self.options.batch), job, tuned=False)
                works[f"{peer}, eager"] = self.fed(run, self.examples, 2)
            if "tuned" in self.options.kinds:
                best = self.best_settings(peer, name, job)
                run = peer_job(tunable, best, job, tuned=True)
                works[f"{peer}, tuned: {best}"] = self.fed(run, self.examples, best.piece)
        turn = 0.01 if self.options.tiny else 0.5
        times, rounds = race(works, self.device, self.options.rounds, turn, self.options.seconds)
        for label, seconds in times.items():
            ratios = " | ".join(f"{seconds / times[f'wavecast, {p}']:.2f}" for p in PRECISIONS)
            print(
                f"| `{name}` | {job} | {label} | {1000 * seconds:.3g} | {ratios} | {rounds} |",
                flush=True,
            )

    def ours(self, name: str, job: str, precision: str) -> Job:
        model = build_model(name, **self.settings).to(self.device)
        if job == "inference":
            reduced = autocast(self.device, precision == "bfloat16")
            return reduced(partial(model_outputs, model.eval()))
        recipe, progress = Recipe(precision=precision), Progress(name, 1, 1)
        return Loop(model, TASK, recipe, progress, self.folder / CHECKPOINT, {}, 0).step

    def best_settings(self, peer: str, name: str, job: str) -> Settings:
        # The deepest model is made of this one's blocks, and would take five times as long.
        name = "sfno_eps_v1" if name == "sfno_eps_v2" else name
        if (peer, name, job) not in self.found:
            print(f"{name}, {job}: tuning {peer}", file=sys.stderr)
            network = PEERS[peer][1](name, self.settings).to(self.device)
            batch = self.examples[: self.options.batch]
            self.found[peer, name, job] = search(network, job, batch, self.options.thorough)
        return self.found[peer, name, job]

    def fed(self, job: Job, examples: Batches, warm_up_samples: int | None = None) -> Work:
        """The job, warmed up, with the loading of its batch. A CPU can warm up on fewer samples."""

        def shuffled() -> Iterator[Examples]:
            while True:
                yield from examples.batches(torch.randperm(len(examples)), self.options.batch)

        def work() -> int:
            job(batch := next(batches))
            return len(batch)

        batches = shuffled()
        if self.device.type == "cpu":
            job(next(batches)[:warm_up_samples])
        else:
            for _ in range(WARM_UP_STEPS + 2):
                work()
        return work


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("models", nargs="*", choices=PAPER_MODELS)
    for flag, names in {"--jobs": ["step", "inference"], "--kinds": ["eager", "tuned"]}.items():
        parser.add_argument(flag, nargs="+", choices=names, default=names)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--batch", type=int, default=50)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=30, help="start no round after this")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--thorough", action="store_true", help="compile more of the settings")
    parser.add_argument("--streamed", action="store_true", help="also read batches from disk")
    parser.add_argument("--tiny", action="store_true", help="tiny models, to check this script")
    return parser.parse_args()


if __name__ == "__main__":
    options = parse_options()
    torch.manual_seed(0)
    print("| model | job | contender | ms a sample | ÷ our float32 | ÷ our bfloat16 | rounds |")
    print("|---|---|---|---|---|---|---|")
    with ExitStack() as scope:
        benchmark = Benchmark(options, scope)
        for model_name in options.models or PAPER_MODELS:
            for job_name in options.jobs:
                benchmark.compare(model_name, job_name)
