"""Running a peer with given settings, and searching for its fastest."""

import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn
from training_timing import race

from wavecast.metrics import relative_error
from wavecast.training.examples import Examples
from wavecast.training.graphs import GraphedStep

PROBE_SAMPLES = 10
# The search for the size of the pieces stops once a move gains less than this.
LEAST_GAIN = 1.04


class Settings(NamedTuple):
    piece: int
    bfloat16: bool = False
    channels_last: bool = False
    compiled: bool = False

    def __str__(self) -> str:
        flags = [name.replace("_", " ") for name in self._fields[1:] if getattr(self, name)]
        return ", ".join([f"pieces of {self.piece}", *flags])


def run_pieces(peer: nn.Module, settings: Settings, job: str, batch: Examples) -> Tensor:
    """The batch's outputs or, for a step, its summed loss, leaving the gradients."""
    options = {"last": settings.channels_last, "compiled": settings.compiled}
    options = options if any(options.values()) else {}
    autocast = torch.autocast(
        batch.targets.device.type, torch.bfloat16, enabled=settings.bfloat16, cache_enabled=False
    )
    results = []
    peer.zero_grad()
    for start in range(0, len(batch), settings.piece):
        piece = batch[start : start + settings.piece]
        with torch.set_grad_enabled(job == "step"), autocast:
            result = peer(piece.inputs["speed"], **options).float()
        if job == "step":
            result = relative_error(result, piece.targets)
            (result.sum() / len(batch)).backward()
        results.append(result.detach())
    return torch.cat(results).sum() if job == "step" else torch.cat(results)


def peer_job(
    peer: nn.Module, settings: Settings, job: str, tuned: bool
) -> Callable[[Examples], Tensor]:
    """A tuned step also has fused AdamW and, on CUDA, is replayed as a graph."""
    if job == "inference":
        return partial(run_pieces, peer, settings, job)

    def real(tensor: Tensor) -> Tensor:  # Fused AdamW takes no complex weights.
        return torch.view_as_real(tensor) if tensor.is_complex() else tensor

    weights = {weight: real(weight.detach()) for weight in peer.parameters()}
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=1e-5, fused=tuned or None)

    def step(batch: Examples) -> Tensor:
        loss = run_pieces(peer, settings, job, batch)
        for weight, view in weights.items():
            view.grad = real(weight.grad)
        optimiser.step()
        optimiser.zero_grad()
        return loss

    device = next(iter(weights)).device
    return GraphedStep(step, optimiser, device) if tuned and device.type == "cuda" else step


def search(peer: nn.Module, job: str, batch: Examples, thorough: bool) -> Settings:
    """Choose the precision and layout, then the size of the pieces, then whether to compile."""
    device = batch.targets.device

    def probe(settings: Settings, samples: int) -> int:
        part = batch[: settings.piece * max(1, samples // settings.piece)]
        run_pieces(peer, settings, job, part)
        return len(part)

    def timed(candidates: Iterable[Settings]) -> dict[Settings, float]:
        works = {settings: partial(probe, settings, PROBE_SAMPLES) for settings in candidates}
        for settings in works:
            probe(settings, 1)
        times, _ = race(works, device, rounds=3, turn=0.05, budget=3)
        for settings, seconds in times.items():
            print(f"  {settings}: {1000 * seconds:.3g} ms a sample", file=sys.stderr, flush=True)
        return times

    def fastest(times: dict[Settings, float]) -> Settings:
        return min(times, key=times.__getitem__)

    sizes = [size for size in range(1, len(batch) + 1) if len(batch) % size == 0]

    def best_piece(best: Settings) -> Settings:
        tried = {best.piece}
        while True:
            at = sizes.index(best.piece)
            if not (new := sorted(set(sizes[max(at - 1, 0) : at + 2]) - tried)):
                return best
            tried.update(new)
            times = timed([best, *(best._replace(piece=size) for size in new)])
            before, best = best, fastest(times)
            if times[before] < LEAST_GAIN * times[best]:
                return best

    first = max(size for size in sizes if size <= 5 or device.type != "cpu")
    kinds = [Settings(first, low, last) for low in (False, True) for last in peer.layouts]
    best = best_piece(fastest(timed(kinds)))
    to_compile = [kind._replace(piece=best.piece) for kind in kinds] if thorough else [best]
    best = fastest(timed([best, *(settings._replace(compiled=True) for settings in to_compile)]))
    return best_piece(best) if thorough else best
