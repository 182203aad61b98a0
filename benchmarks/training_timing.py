"""Timing on a machine whose speed drifts: the contenders take turns."""

import time
from collections.abc import Callable, Mapping
from statistics import median

import torch

# Does some work, and returns how many samples that took in.
type Work = Callable[[], int]


def seconds_a_sample(work: Work, device: torch.device, least: float) -> float:
    """Repeat the work for at least `least` seconds."""
    alone = device.type == "cpu" and torch.get_num_threads() == 1
    clock = time.process_time if alone else time.perf_counter
    synchronise = torch.get_device_module(device).synchronize
    synchronise(device)
    start, samples = clock(), 0
    while not samples or clock() - start < least:
        samples += work()
    synchronise(device)
    return (clock() - start) / samples


def race[Name](
    works: Mapping[Name, Work], device: torch.device, rounds: int, turn: float, budget: float
) -> tuple[dict[Name, float], int]:
    """Each one's median seconds a sample, and the rounds run. None starts after `budget`."""
    times: list[list[float]] = []
    end = time.perf_counter() + budget
    while not times or (len(times) < rounds and time.perf_counter() < end):
        times.append([seconds_a_sample(work, device, turn) for work in works.values()])
    return dict(zip(works, map(median, zip(*times, strict=True)), strict=True)), len(times)
